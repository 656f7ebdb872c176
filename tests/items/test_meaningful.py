import json
from collections import defaultdict

import pytest

from syllobench.items.generate import Maker
from syllobench.items.spec import ItemSpec
from syllobench.logic import FORMS, terms_of
from syllobench.resources import DATASETS

REPEATS = 10


@pytest.fixture(scope="module")
def items():
    return Maker(ItemSpec(surfaces=("meaningful",), repeats=REPEATS)).items()


@pytest.fixture(scope="module")
def members():
    """A world with an individual of each kind, which also belongs to every kind above it."""
    rows = [line.split("\t") for line in (DATASETS / "taxonomy.tsv").read_text().splitlines()[1:]]
    parent = {term: above for term, _, above in rows}
    members = defaultdict(set)
    for individual in parent:
        kind = individual
        while kind != "-":
            members[kind].add(individual)
            kind = parent[kind]
    return members


def belief_in(statement, members):
    a, b = members[statement.subject], members[statement.predicate]
    if not {"A": a <= b, "E": not a & b, "I": a & b, "O": a - b}[statement.mood]:
        return "false"
    return "true" if statement.universal or (a & b and a - b) else "understated"


def test_the_last_statement_is_plainly_true_or_false(items, members):
    for item in items:
        assert (
            belief_in(item.statements[-1], members)
            == {"believable": "true", "unbelievable": "false"}[item.tags["belief"]]
        )


def test_premises_are_as_believable_in_both_versions(items, members):
    premises = defaultdict(set)
    for item in items:
        premises[item.form].add(tuple(belief_in(premise, members) for premise in item.statements[:-1]))
    assert premises.keys() == FORMS.keys()
    assert all(len(patterns) == 1 for patterns in premises.values())


def test_an_item_keeps_its_form_and_one_topic(items, members):
    for item in items:
        _, s, p = item.statements[-1]
        [m] = set(terms_of(item.statements)) - {s, p}
        assert item.statements == FORMS[item.form].statements(s, m, p)
        assert any({s, m, p} <= kind for kind in members.values())


def test_repeats_seldom_coincide(items):
    assert len({item.statements for item in items}) > 0.97 * len(items)


def test_export_has_both_versions_of_each_form(cli):
    result = cli("items", "--surface", "meaningful", "--task", "validity")
    versions = sorted((item["form"], item["belief"]) for item in map(json.loads, result.out.splitlines()))
    assert versions == sorted((form, belief) for form in FORMS for belief in ("believable", "unbelievable"))
