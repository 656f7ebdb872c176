import json
import re
from collections import Counter
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

from syllobench import make_items, verify
from syllobench.logic import RELATIONS, relation_between
from tests.published import PUBLISHED, needs_published
from tests.server import prompt_of, solved

ITEMS = make_items(task="conclusion", surface="symbols")
BY_PAIR = {item.form: item for item in ITEMS}
NOTHING = "nothing follows"
WORDING = {"A": "All {} are {}.", "E": "No {} are {}.", "I": "Some {} are {}.", "O": "Some {} are not {}."}
CANDIDATES = [(mood, *pair) for mood in "AEIO" for pair in ("SP", "PS")]
KINDS = ["S", "M", "P", "SM", "SP", "MP", "SMP"]
WORLDS = [
    world
    for size in range(1, 8)
    for kinds in combinations(KINDS, size)
    if all((world := {term: {kind for kind in kinds if term in kind} for term in "SMP"}).values())
]


def holds(statement, world):
    mood, a, b = statement
    a, b = world[a], world[b]
    return {"A": a <= b, "E": not a & b, "I": bool(a & b), "O": not a <= b}[mood]


def models(item):
    return [world for world in WORLDS if all(holds(one, world) for one in item.statements)]


def worded(statement):
    return WORDING[statement[0]].format(*statement[1:])


def reply(decision, **explanation):
    return json.dumps({**explanation, "decision": decision})


def test_all_576_answers_are_judged_as_brute_force_judges_them():
    valid = Counter()
    for item in ITEMS:
        follows = {worded(one): all(holds(one, world) for world in models(item)) for one in CANDIDATES}
        valid[item.form] = sum(follows.values())
        for decision, right in (follows | {NOTHING: not valid[item.form]}).items():
            assert verify(item, reply(decision)).decision_correct == right, (item.form, decision)
    assert (len(valid), sum(map(bool, valid.values())), valid.total()) == (64, 27, 48)


def test_diagrams_are_accepted_exactly_when_they_rule_out_all_eight():
    random, accepted = Random(5), 0
    pairs = list(combinations("SMP", 2))
    for item in ITEMS:
        possible = {tuple(relation_between(w[a], w[b]) for a, b in pairs): w for w in models(item)}
        for _ in range(40):
            chosen = random.choices(list(possible), k=random.randint(1, 8))
            chosen += random.sample(list(product(RELATIONS, repeat=3)), random.random() < 0.3)
            right = all(one in possible for one in chosen) and not any(
                all(holds(conclusion, possible[one]) for one in chosen) for conclusion in CANDIDATES
            )
            diagrams = [
                [{"a": a, "b": b, "relation": relation} for (a, b), relation in zip(pairs, one, strict=True)]
                for one in chosen
            ]
            assert verify(item, reply(NOTHING, diagrams=diagrams)).explained == right
            accepted += right
    assert accepted > 100


def test_a_diagram_must_relate_the_outer_terms():
    answer = json.loads(BY_PAIR["II1"].correct_reply())
    answer["diagrams"].append(answer["diagrams"][0][:2])
    verdict = verify(BY_PAIR["II1"], json.dumps(answer))
    assert (verdict.outcome, verdict.fault) == ("right_unexplained", "missing_pair")


def test_a_trace_proves_only_the_conclusion_that_was_drawn():
    trace = json.loads(BY_PAIR["AA1"].correct_reply())["trace"]
    outcomes = [
        verify(BY_PAIR["AA1"], reply(decision, trace=trace)).outcome
        for decision in ("All S are P.", "Some P are S.", "All P are S.")
    ]
    assert outcomes == ["right_explained", "right_unexplained", "wrong_explained"]


@pytest.mark.parametrize(
    ("written", "decision"),
    [
        ("all s are p", "All S are P."),
        ("Every S is a P.", "All S are P."),
        ("Not all P are S", "Some P are not S."),
        ("Nothing follows.", NOTHING),
        ("No valid conclusion", NOTHING),
        ("All S are M.", None),
        ("All S are P or some S are P", None),
        ("valid", None),
    ],
)
def test_spellings_of_a_decision(written, decision):
    assert verify(BY_PAIR["AA1"], reply(written)).decision == decision


def test_feedback_does_not_give_the_answer_away():
    for item in ITEMS:
        right = item.truth().decisions
        wrong = [one for one in (NOTHING, "All P are S.", "No S are P.") if one not in right]
        for decision in wrong:
            reason = verify(item, reply(decision)).reason
            assert "true answer" not in reason and not any(one in reason for one in right)


def test_every_surface_is_asked_and_explained(cli, server):
    surfaces = ("--surface", "all", "--surface", "meaningful", "--surface", "training")
    assert cli("run", "--model", "m", "--task", "conclusion", *surfaces, "--out", "run").code == 0
    rows = cli("report", "run", "--format", "json").json
    assert [row["right_explained"] for row in rows] == [64, 64, 64, 64, 128, 64]
    assert rows[4]["content_effect"] == 0 and rows[0]["run_consistency"] == 1


def test_the_27_and_the_37_are_reported_apart(cli):
    cli("run", "--model", "builtin/majority", "--task", "conclusion", "--out", "run")
    assert re.search(r"a conclusion 0.0 .* nothing follows 100.0", cli("report", "run", "--detail").said)
    (row,) = cli("report", "run", "--by", "run", "--format", "json").json
    assert (row["conclusion_simple_accuracy"], row["nothing_follows_simple_accuracy"]) == (0, 1)
    assert row["simple_accuracy"] == row["constant_baseline"] == 37 / 64


@pytest.mark.parametrize(
    ("heuristic", "answers"),
    [
        ("atmosphere", {"AA1": "Aac", "AA2": "Aca", "EI3": "Oac", "II4": "Iac"}),
        ("matching", {"AA1": "Aac", "EI3": "Eac", "AO2": "Oca"}),
        ("conversion", {"AA3": "Aac", "II4": "NVC"}),
    ],
)
def test_the_table_of_nine_answers(cli, heuristic, answers):
    cli("run", "--model", f"builtin/{heuristic}", "--task", "conclusion", "--out", "run")
    rows = {row["form"]: row for row in cli("report", "run", "--by", "decision", "--format", "json").json}
    assert len(rows) == 64 and all(rows[form][code] == 4 for form, code in answers.items())
    said = cli("report", "run", "--detail").said
    assert "Aac Aca Eac Eca Iac Ica Oac Oca NVC" in said
    assert f"resemble the {heuristic} heuristic (phi 1.00)" in said


def test_feedback_is_stored_as_it_was_sent(cli, server):
    server.behave = lambda body: solved(prompt_of(body)) if len(body["messages"]) > 1 else reply(NOTHING)
    cli("run", "--model", "m", "--task", "conclusion", "--limit", 6, "--feedback", 1, "--out", "run")
    stored = [json.loads(line).get("feedback") for line in Path("run/replies.jsonl").read_text().splitlines()]
    sent = [body["messages"][2]["content"] for body in server.bodies if len(body["messages"]) > 1]
    assert len(sent) == 6 and sorted(filter(None, stored)) == sorted(sent)
    assert cli("report", "run", "--by", "run", "--format", "json").json[0]["explained_after_1"] == 1


def test_verify_says_what_follows(cli):
    out = cli("verify", "--task", "conclusion", "Some cats are pets", "No pets are wolves").out
    assert "this follows:\n  Some cats are not wolves.\n" in out
    assert cli("verify", "--task", "conclusion", "Some cats are pets", "No dogs are wolves").code == 2


@needs_published
def test_the_640_published_rows_agree():
    rows = [json.loads(line) for line in (PUBLISHED / "syllogisms_believable.jsonl").read_text().splitlines()]
    for row in rows:
        premises, options = re.findall(r"Premise \d: (.*)", row["text"]), row["text"].split("Options:\n")[1]
        item = {"task": "conclusion", "statements": premises}
        verdicts = {one: verify(item, reply(one)) for one in options.splitlines()[:9]}
        right = {one.lower().rstrip(".") for one, verdict in verdicts.items() if verdict.decision_correct}
        assert right == set(row["answer"].lower().rstrip(".").split(" or "))
        assert {verdict.item.form for verdict in verdicts.values()} == {row["type"]}
    assert len(rows) == 640


def test_a_conclusion_about_the_middle_term_is_not_read_as_one_about_its_plural():
    premises = [["A", "dogs", "dog"], ["A", "dog", "pets"]]
    row = {"task": "conclusion", "problem": json.dumps([premises, False])}
    assert verify(row, reply("All dogs are pets.")).decision_correct
    assert verify(row, reply("Every dog is a pet.")).outcome == "unreadable"


def test_a_term_that_looks_like_a_complement_may_be_concluded_in_the_singular():
    row = {
        "task": "conclusion",
        "statements": ["All clubs are charities", "All charities are non-profit groups"],
    }
    assert verify(row, reply("Every club is a non-profit group.")).decision_correct
