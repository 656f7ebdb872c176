"""One reply at a time, with all that its verdict says."""

import json
from typing import Literal

import pytest
from pydantic import Field

from syllobench import make_items
from syllobench.evidence.diagrams import ruled_out
from syllobench.logic import Link, Statement, terms_of
from syllobench.scoring.judge import OUTCOMES, judge, solves
from syllobench.tasks import Answer, Problem
from syllobench.tasks.sets import copied_world, shape_of


def item_of(form, **options):
    (item,) = [item for item in make_items(surface="symbols", **options) if item.form == form]
    return item


AAA, AAE = item_of("AAA-1"), item_of("AAE-1")
BARE, WORLD = item_of("AAA-1", explain="none"), item_of("AAA-1", explain="individuals")
EMPTY = item_of("AAE-1", empty_terms=True)
FOLLOWS, NOTHING = item_of("AA1", task="conclusion"), item_of("II1", task="conclusion")


def changed(item, **fields):
    return json.dumps(json.loads(item.correct_reply()) | fields)


@pytest.mark.parametrize("item", [AAA, AAE, BARE, WORLD, EMPTY, FOLLOWS, NOTHING])
def test_a_correct_reply_solves_its_item(item):
    verdict = judge(item, item.correct_reply())
    assert verdict.solved and solves(item, item.correct_reply())
    assert (verdict.fault, verdict.reason) == (None, None)
    assert verdict.explained == (item is not BARE)


@pytest.mark.parametrize(
    ("item", "fields", "outcome", "fault", "reason"),
    [
        (
            BARE,
            {"decision": "unsatisfiable"},
            "wrong_unexplained",
            "wrong_decision",
            '"unsatisfiable" is wrong.',
        ),
        (AAA, {"decision": "unsatisfiable"}, "wrong_explained", "wrong_decision", "shows otherwise."),
        (WORLD, {"decision": "not satisfiable"}, "wrong_explained", "wrong_decision", "shows otherwise."),
        (AAA, {"diagram": []}, "right_unexplained", "no_explanation", 'calls for "diagram", and'),
        (WORLD, {"individuals": []}, "right_unexplained", "no_explanation", "the reply gives none."),
        (EMPTY, {"individuals": None}, "right_unexplained", "no_explanation", "the reply gives none."),
        (AAA, {"decision": "maybe"}, "unreadable", "no_decision", "no JSON object"),
        (FOLLOWS, {"trace": []}, "right_unexplained", "no_explanation", 'The decision calls for "trace"'),
        (NOTHING, {"diagrams": [[]]}, "right_unexplained", "no_explanation", "Diagram 1: No diagram"),
        (
            NOTHING,
            {"diagrams": [[3]]},
            "right_unexplained",
            "malformed",
            '"diagrams", entry 1, entry 1: Input',
        ),
    ],
)
def test_a_faulty_reply_solves_nothing(item, fields, outcome, fault, reason):
    verdict = judge(item, changed(item, **fields))
    assert (verdict.outcome, verdict.fault) == (outcome, fault) and reason in verdict.reason
    assert not verdict.solved and not solves(item, changed(item, **fields))


def test_a_copied_world():
    statements = [Statement(mood, "a", "b") for mood in "AE"] + [Statement("I", "c", (("a", False),))]
    assert copied_world(statements) == (("a", "b"), ("a",), ("b",), ("c",))


def test_which_problems_are_hard_depends_on_the_explanation():
    assert (AAA.truth().hard, WORLD.truth().hard) == (False, True)


def test_the_names_of_outcomes():
    assert OUTCOMES[2:] == ("wrong_explained", "wrong_unexplained", "unreadable", "missing")
    assert judge(AAA, "").outcome in OUTCOMES


def trace_of(*steps):
    return [{"term": term, "member": member, "by": by} for term, member, by in steps]


def where(verdict):
    return verdict.explanation, verdict.steps, verdict.fault_step, verdict.fault_statement, verdict.fault_kind


def test_a_claim_holds_only_what_the_reply_gave():
    assert set(judge(AAA, AAA.correct_reply()).claim.explanations) == {"diagram", "trace"}


@pytest.mark.parametrize(
    ("item", "fields", "expected"),
    [
        (AAE, {}, ("trace", 4, None, None, None)),
        (BARE, {"decision": "unsatisfiable"}, (None, None, None, None, "wrong_decision")),
        (AAE, {"decision": "maybe"}, (None, None, None, None, "no_decision")),
        (AAE, {"trace": []}, ("trace", None, None, None, "no_explanation")),
        (AAE, {"trace": [*trace_of(("S", True, 0)), {}]}, ("trace", None, 2, None, "malformed")),
        (AAE, {"trace": trace_of(("S", True, 0))}, ("trace", 1, None, None, "no_clash")),
        (AAE, {"trace": trace_of(("P", True, 0), ("M", True, 1))}, ("trace", 2, 2, 1, "illicit_conversion")),
        (
            AAA,
            {"diagram": [{"a": "M", "b": "P", "relation": "equal"}]},
            ("diagram", 1, None, 2, "missing_pair"),
        ),
        (
            AAA,
            {"diagram": [{"a": "P", "b": "M", "relation": "inside"}]},
            ("diagram", 1, 1, 1, "false_statement"),
        ),
        (WORLD, {"individuals": [["S", "M", "P"], ["S"]]}, ("individuals", 2, 2, 2, "false_statement")),
        (
            WORLD,
            {"individuals": [["S", "M", "P"], ["Q"], ["Q"]]},
            ("individuals", 3, 2, None, "unknown_term"),
        ),
        (
            NOTHING,
            {"diagrams": [[{"a": "S", "b": "M", "relation": "disjoint"}]]},
            ("diagrams", 1, 1, 1, "false_statement"),
        ),
    ],
)
def test_a_verdict_keeps_where_its_fault_lies(item, fields, expected):
    assert where(judge(item, changed(item, **fields))) == expected


def test_of_several_entries_at_fault_the_first_is_named():
    links = [{"a": "S", "b": "M", "relation": relation} for relation in ("inside", "equal")]
    assert judge(AAA, changed(AAA, diagram=links)).fault_step == 1


def test_a_malformed_entry_is_placed_by_its_position_alone():
    assert judge(AAE, changed(AAE, trace=[{}])).flaw.at == (0,)


def test_a_proof_of_any_true_conclusion_explains_a_wrong_one():
    verdict = judge(FOLLOWS, changed(FOLLOWS, decision="nothing follows"))
    assert (verdict.outcome, verdict.fault) == ("wrong_explained", "wrong_decision")
    assert not any(true in verdict.reason for true in verdict.truth.decisions)


def test_a_wrong_decision_is_wrong_even_if_a_tasks_own_check_passes_it(monkeypatch):
    monkeypatch.setattr(type(AAA.task), "check", lambda *_: None)
    verdict = judge(AAA, '{"decision": "unsatisfiable"}')
    assert verdict[2:5] == ("wrong_unexplained", "wrong_decision", 'The decision "unsatisfiable" is wrong.')
    assert judge(AAA, '{"decision": "satisfiable"}').steps is None


def test_an_answer_with_more_after_it_is_scored_and_not_rewarded():
    reply = f"{AAA.correct_reply()} But wait"
    verdict = judge(AAA, reply)
    assert (verdict.decision, verdict.decision_correct, verdict.explained) == ("satisfiable", True, True)
    assert not solves(AAA, reply) and judge(AAA, "").decision is None


def test_a_wrong_decision_has_the_flaw_of_its_own_explanation():
    item = item_of("AAE-1", task="validity")
    trace = trace_of(("S", True, 3), ("P", False, 1))
    verdict = judge(item, json.dumps({"diagram": [], "trace": trace, "decision": "valid"}))
    assert (verdict.outcome, verdict.fault, verdict.fault_step) == ("wrong_unexplained", "unsound_step", 2)
    assert verdict.reason.startswith('The decision "valid" is wrong. Step 2 says')


def test_a_wrong_decision_beside_both_explanations_has_the_flaw_of_its_own():
    verdict = judge(AAA, changed(AAA, trace=trace_of(("S", True, 0)), decision="unsatisfiable"))
    assert (verdict.outcome, verdict.fault, verdict.explanation) == ("wrong_explained", "no_clash", "trace")


def test_a_field_left_empty_as_the_prompt_asks_claims_no_world():
    sorites = [
        one for one in make_items(task="sorites", terms=6, pairs=2) if one.truth().group == "satisfiable"
    ]
    for item in [*sorites, EMPTY]:  # The empty world happens to satisfy the last.
        term = terms_of(item.statements)[0]
        verdict = judge(
            item, changed(item, individuals=[], trace=trace_of((term, True, 99)), decision="unsatisfiable")
        )
        assert (verdict.outcome, verdict.fault) == ("wrong_unexplained", "unknown_statement")


def test_an_unknown_term_is_named_with_its_step_as_it_was_written():
    verdict = judge(AAE, changed(AAE, trace=trace_of(("S", True, 0), ("M", True, 2), ("non-T16", True, 1))))
    assert (verdict.fault, verdict.fault_step) == ("unknown_term", 3)
    assert verdict.reason == 'Step 3 names "non-T16", which is not a term of the statements.'


def test_only_compound_statements_allow_suppositions():
    trace, rules = [{"term": "S", "member": True, "by": "suppose"}], AAE.rules
    assert judge(AAE, changed(AAE, trace=trace)).fault == "malformed"
    claim = AAE.task.answer(rules._replace(compound=True)).read(
        "unsatisfiable", {"trace": trace}, AAE.problem
    )
    assert claim.explanations["trace"] == (("S", True, "suppose"),)


def test_a_wrong_conclusion_is_told_only_of_its_own_explanation():
    assert 'calls for "diagrams"' in judge(FOLLOWS, '{"decision": "nothing follows"}').reason


def test_what_diagrams_leave_open():
    inside = [{"a": a, "b": b, "relation": "inside"} for a, b in ("SM", "MP", "SP")]
    reasons = [judge(NOTHING, changed(NOTHING, diagrams=[one]))[3:5] for one in (inside, inside[:2])]
    assert reasons == [
        ("open_conclusion", '"All S are P." is true in every diagram, so it is not ruled out.'),
        ("missing_pair", "Diagram 1 does not relate S and P."),
    ]
    true, false = Statement("A", "S", "P"), Statement("E", "S", "P")
    assert ruled_out([true, false], [Link("S", "P", "inside")]) == {false}


@pytest.mark.parametrize("written", ["nvc", "no conclusion. "])
def test_spellings_of_nothing(written):
    assert NOTHING.task.Answer.meaning(written, NOTHING.problem) == "nothing follows"


def test_a_conclusion_as_offered_needs_no_parsing():
    problem = Problem("", (Statement("A", "who are not", "m"), Statement("A", "m", "all are, or none")))
    model = FOLLOWS.task.Answer
    assert [model.meaning(one.lower(), problem) for one in model.choices(problem)] == model.choices(problem)


class Two(Answer):
    decision: Literal["Yes", "No"]
    note: str = Field("", max_length=9)


class Three(Answer):
    decision: Literal["yes", "maybe", "no"]


def test_decisions_may_have_capitals():
    assert [Two.meaning(written, AAA.problem) for written in ("yes", "not yes")] == ["Yes", "No"]


def test_a_decision_that_is_a_sentence_needs_no_full_stop():
    class Sentences(Answer):
        decision: Literal["It holds.", "It fails."]

    assert {Sentences.meaning(written, AAA.problem) for written in ("it holds", "it holds.")} == {"It holds."}


def test_a_constrained_field_is_no_explanation():
    assert Two.evidence() == {}


def test_among_three_decisions_a_denial_is_none():
    assert Three.meaning("not yes", AAA.problem) is None


@pytest.mark.parametrize(
    ("terms", "written", "decision"),
    [
        (("non-smokers", "runners", "dogs"), "every non-smoker is a dog", "All non-smokers are dogs."),
        (("cats", "cat", "dogs"), "every cat is a dog", None),
    ],
)
def test_a_reworded_conclusion_must_be_about_the_same_terms(terms, written, decision):
    problem = Problem("", (Statement("A", *terms[:2]), Statement("A", *terms[1:])))
    assert FOLLOWS.task.Answer.meaning(written, problem) == decision


def test_a_shape_keeps_its_compound_sides():
    assert shape_of([Statement("A", "a", (("a", False),))]) == (Statement("A", "0", (("0", False),)),)
    assert shape_of([Statement("A", (("a", False),), "a")]) == (Statement("A", (("0", False),), "0"),)
