"""Fills in the `parent` column of taxonomy.tsv from WordNet 3.0.

Usage: python datasets/build_taxonomy.py FOLDER, where FOLDER holds WordNet's index.noun and data.noun.
"""

import sys
from pathlib import Path

TAXONOMY = Path(__file__).with_name("taxonomy.tsv")


class WordNet:
    """The nouns. A synset is known by its offset."""

    def __init__(self, folder: Path) -> None:
        self.senses = {fields[0]: fields[-int(fields[2]) :] for fields in _entries(folder / "index.noun")}
        self._hypernyms = {
            fields[0]: [fields[index + 1] for index, field in enumerate(fields) if field in ("@", "@i")]
            for fields in _entries(folder / "data.noun")
        }

    def above(self, synset: str) -> set[str]:
        """All its hypernyms, however far up."""
        return {higher for parent in self._hypernyms[synset] for higher in (parent, *self.above(parent))}


def _entries(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def build(wordnet: WordNet) -> str:
    header, *lines = TAXONOMY.read_text(encoding="utf-8").splitlines()
    senses = {term: sense for term, sense, *_ in (line.split("\t") for line in lines)}
    synset = {}
    for term, sense in senses.items():
        lemma, number = sense.split(".")
        synset[term] = wordnet.senses[lemma][int(number) - 1]
    if len(set(synset.values())) < len(lines):
        raise SystemExit("Two terms are synonyms.")

    hypernyms = {term: wordnet.above(synset[term]) for term in senses}
    above = {term: {other for other in senses if synset[other] in hypernyms[term]} for term in senses}
    rows = [header]
    for term, sense in senses.items():
        parent = max(above[term], key=lambda other: len(above[other]), default="")
        # Terms on different branches are taken to be disjoint, which holds only in a tree.
        if parent and above[term] != {parent, *above[parent]}:
            raise SystemExit(f"{term} is on two branches: {', '.join(sorted(above[term]))}.")
        rows.append(f"{term}\t{sense}\t{parent or '-'}")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    TAXONOMY.write_text(build(WordNet(Path(sys.argv[1]))), encoding="utf-8")
