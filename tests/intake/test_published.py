"""Published datasets, which are kept outside the repository."""

import csv
import json
import re

from syllobench.intake.dataset import read_dataset
from tests.published import PUBLISHED, needs_published
from tests.z3_oracle import satisfiable

pytestmark = needs_published

# Model-labelled, by reading each disagreement; docs/own-data.md gives the reasons.
MISLABELLED = {"608", "609", "617", "618", "625", "660", "693", "768", "770"}


def test_every_neubaroco_row_agrees_is_mislabelled_or_is_refused_by_name(caplog):
    path = PUBLISHED / "NeuBAROCO_NLI.tsv"
    columns = ["premises=premises_en", "conclusion=hypothesis_en", "label=gold"]
    rows = {
        row.id: row.content.statements for row in read_dataset(path, columns, empty_terms=False, skip=True)
    }
    published = {
        row["ID"]: row for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    }

    refused = set(re.findall(r"Skipped .*?, line \d+ \(id (\d+)\)", caplog.text))
    assert refused == published.keys() - rows.keys()
    assert refused >= {name for name, row in published.items() if row["inference-type"] == "propositional"}
    assert set(re.findall(r"\(id (\d+)\): the file says", caplog.text)) == MISLABELLED
    for name, statements in rows.items():
        valid = not satisfiable([*statements[:-1], statements[-1].negated()])
        answer = "entailment" if valid else "neutral" if satisfiable(statements) else "contradiction"
        assert (answer != published[name]["gold"]) == (name in MISLABELLED), name
    assert (len(rows) - len(MISLABELLED), len(refused)) == (448, 333)


def test_every_believable_syllogism_agrees(tmp_path, caplog):
    arguments = []
    for line in (PUBLISHED / "syllogisms_believable.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        premises = re.findall(r"Premise \d: .*", row["text"])
        valid = row["answer"].lower().rstrip(".").split(" or ")
        for option in re.findall(r"^(?:All|No|Some) .*(?=\.$)", row["text"], re.M):
            arguments.append({"premises": premises, "conclusion": option, "label": option.lower() in valid})
    (tmp_path / "arguments.json").write_text(json.dumps(arguments))

    read_dataset(tmp_path / "arguments.json", [], empty_terms=False, skip=False)
    assert "5,120 rows: 5,120 agree" in caplog.text
