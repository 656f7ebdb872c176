"""Small cases that the searches over whole forms reach late, or never."""

from itertools import product

import pytest

from syllobench.logic import (
    MOODS,
    Link,
    Statement,
    Step,
    check_diagram,
    check_individuals,
    check_trace,
    makes_true,
    side_of,
)
from syllobench.logic.meaning import grounds_for
from tests.logic.sets import WORLDS, inhabited, relation, true_of

A, B, NON_B, C = ("a", True), ("b", True), ("b", False), ("c", True)


def test_relations_mean_what_sets_do():
    for world in filter(inhabited, WORLDS):
        link = Link("S", "P", relation(world, "S", "P"))
        assert all(true_of(world, one) for one in link.statements())
        for mood in MOODS:
            said = Statement(mood, "P", "S")
            assert makes_true(link.relation, mood) == true_of(world, (mood, "S", "P"))
            assert (check_diagram([said], [link]) is None) == true_of(world, said)


def test_clashing_links_are_named_in_order():
    links = [Link("a", "a", "equal")] * 7 + [Link(a, b, "inside") for a, b in ("ab", "bc", "ca")]
    assert check_diagram([Statement("A", *pair) for pair in ("ab", "bc")], links).at == (7, 8, 9)


def test_the_latest_open_supposition_is_named():
    trace = [Step("a", True, 1), Step("a", True, 1), Step("b", True, "suppose"), Step("b", True, "suppose")]
    assert check_trace([Statement("I", "a", "b")], trace, empty_terms=True).at == (3,)


def test_a_bad_closing_is_named_by_its_number():
    fault = check_trace([Statement("I", "a", "b")], [Step("a", True, "otherwise")], empty_terms=True)
    assert fault.reason == 'Step 1 says the individual is in a by "otherwise", but no supposition is open.'


@pytest.mark.parametrize(("member", "code"), [(False, None), (True, "unsound_step")])
def test_a_statement_about_one_term(member, code):
    statements = [Statement("I", "a", "a"), Statement("E", "a", "a")]
    fault = check_trace(statements, [Step("a", True, 1), Step("a", member, 2)], empty_terms=True)
    assert (fault and fault.code) == code


def test_the_grounds_of_a_step():
    assert grounds_for(C, Statement("A", (A, B), "c"), {A, B}) == [A, B]


def test_a_missing_witness_is_worded():
    fault = check_individuals([Statement("I", "a", "b")], (("a",), ("b",)), empty_terms=False)
    assert fault.reason.endswith("no individual is in both a and b.")


@pytest.mark.parametrize(
    ("statement", "wording"),
    [
        (("A", (A, NON_B, C), "d"), "All a that are non-b and c are d."),
        (("E", (("red ant", False),), (A, B)), "No non-(red ant) are a or b."),
        (("O", "a", (B, C)), "Some a are neither b nor c."),
        (("O", "a", (NON_B,)), "Some a are not non-b."),
    ],
)
def test_compound_wording(statement, wording):
    assert str(Statement(*statement)) == wording


def test_affirmative_moods():
    assert [mood for mood in MOODS if Statement(mood, "a", "b").affirmative] == ["A", "I"]


def test_either_side_makes_a_statement_compound():
    for subject, predicate in list(product(("a", (A, B)), ("b", (NON_B,))))[1:]:
        statement = Statement("A", subject, predicate)
        assert statement.compound
        assert str(statement.renamed({"a": "x", "b": "y"})) == str(statement).replace(" a ", " x ").replace(
            "b", "y"
        )
        with pytest.raises(ValueError, match="not about two plain terms"):
            _ = statement.pair


def test_only_a_lone_plain_term_is_its_name():
    assert [side_of(A), side_of(NON_B), side_of(A, B)] == ["a", (NON_B,), (A, B)]
