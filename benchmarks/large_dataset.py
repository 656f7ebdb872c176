"""CPU seconds to read a dataset at the limit of 100,000 rows, and to refuse one with a row more."""

import tempfile
import time
from pathlib import Path
from random import Random

from syllobench.errors import UsageError
from syllobench.intake.dataset import read_dataset
from syllobench.logic import FORMS
from syllobench.resources import DATASETS

ROWS = 100_000


def write(path, rows, terms, label):
    random, forms = Random(0), list(FORMS.values())
    with path.open("w") as file:
        print("premise1,premise2,conclusion,label", file=file)
        for _ in range(rows):
            name = dict(zip("SMP", terms(random), strict=True))
            said = [str(statement.renamed(name)) for statement in random.choice(forms).statements()]
            print(*said, label, sep=",", file=file)


def main():
    import logging

    logging.disable()
    nouns = (DATASETS / "nouns.txt").read_text().lower().split()
    kinds = {
        "nouns": lambda random: random.sample(nouns, 3),
        "no term twice": lambda random: ["".join(random.choices("bdgklmpraeo", k=12)) for _ in range(3)],
    }
    cases = [(ROWS, "nouns", ""), (ROWS, "nouns", "invalid"), (ROWS, "no term twice", "invalid")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dataset.csv")
        for rows, kind, label in [*cases, (ROWS + 1, "nouns", "invalid")]:
            write(path, rows, kinds[kind], label)
            began = time.process_time()
            try:
                outcome = f"{len(read_dataset(path, [], empty_terms=False, skip=False)):,} read"
            except UsageError:
                outcome = "refused"
            print(
                f"{kind}, {'labelled' if label else 'no labels'}: {outcome} in {time.process_time() - began:.2f} s"
            )


if __name__ == "__main__":
    main()
