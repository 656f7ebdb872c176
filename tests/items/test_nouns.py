"""The shipped word lists, against WordNet where it is installed."""

import runpy
from pathlib import Path

import pytest

from syllobench.intake.words import read_words
from syllobench.resources import DATASETS

WORDNET = Path("/usr/share/wordnet")


@pytest.fixture(scope="module")
def script():
    if not (WORDNET / "data.noun").exists():
        pytest.skip("WordNet is not installed")
    return runpy.run_path(str(DATASETS / "build_taxonomy.py"))


@pytest.fixture(scope="module")
def wordnet(script):
    return script["WordNet"](WORDNET)


def test_the_word_list_is_read_whole():
    nouns = read_words(DATASETS / "nouns.txt")
    assert nouns == (DATASETS / "nouns.txt").read_text().split()
    assert len(nouns) == 357


def test_no_noun_is_a_synonym_or_a_kind_of_another(wordnet):
    senses = {}
    for noun in (DATASETS / "nouns.txt").read_text().lower().split():
        singulars = [noun[:-1], noun.removesuffix("es"), noun.removesuffix("ies") + "y"]
        senses[noun] = set(next(wordnet.senses[word] for word in singulars if word in wordnet.senses))
    for noun, own in senses.items():
        above = own.union(*map(wordnet.above, own))
        assert [other for other in senses if senses[other] & above] == [noun]


def test_the_taxonomy_is_wordnets(script, wordnet):
    assert script["build"](wordnet) == (DATASETS / "taxonomy.tsv").read_text()
