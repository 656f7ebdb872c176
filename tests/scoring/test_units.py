"""The scoring's edges, which a whole run would seldom reach."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from scipy.stats import pearsonr

from syllobench import UsageError, make_items
from syllobench.items.spec import ItemSpec
from syllobench.runs.manifest import Manifest
from syllobench.runs.store import Run
from syllobench.runs.writer import Writer
from syllobench.scoring import changes, comparison, measures
from syllobench.scoring.judge import OUTCOMES, judge, unanswered
from syllobench.scoring.scorecard import Scorecard
from syllobench.scoring.statistics import detectable_loss
from syllobench.subjects.protocol import Reply
from syllobench.subjects.sampling import Sampling
from syllobench.tasks import Claim
from tests.server import write_reply

ITEMS = make_items(surface="symbols")
BY_FORM = {item.form: item for item in ITEMS}


def verdicts(*outcomes, items=ITEMS):
    return [
        unanswered(item)._replace(outcome=outcome, claim=Claim("") if "_" in outcome else None)
        for item, outcome in zip(items, outcomes, strict=False)
    ]


def card_of(items, replies, feedback=0):
    folder = Path(f"run-{len(list(Path().iterdir()))}")
    manifest = Manifest.describe("m", None, ItemSpec(), Sampling(feedback=feedback), items)
    with closing(Writer(folder, manifest, items)) as writer:
        for reply in replies:
            writer.append(reply)
    return Scorecard(Run(folder))


def right(item, **fields):
    return Reply(id=item.id, text=item.correct_reply(), **fields)


def junk(item, **fields):
    return Reply(id=item.id, **fields)


def refused(item, **fields):
    return Reply(id=item.id, error="No.", rejected=True, **fields)


def test_what_each_outcome_means():
    flags = [
        (v.answered, v.decision_correct, v.explanation_correct, v.explained) for v in verdicts(*OUTCOMES)
    ]
    assert flags == [(1, 1, 1, 1), (1, 1, 0, 0), (1, 0, 1, 0), (1, 0, 0, 0), (1, 0, 0, 0), (0, 0, 0, 0)]
    assert unanswered(ITEMS[0])[2:5] == ("missing", "no_reply", "No reply yet.")


def test_reasons():
    item = BY_FORM["AAA-1"]
    for answer, reason in [
        (
            {"diagram": [{"a": "S", "b": "M", "relation": "inside"}, {"a": "S"}]},
            'In "diagram", entry 2, "b": Field required.',
        ),
        ({"diagram": 3}, 'In "diagram": Input should be a valid list.'),
        (
            {"decision": "unsatisfiable"},
            'The decision "unsatisfiable" is wrong. The decision calls for "trace", and',
        ),
    ]:
        assert judge(item, json.dumps({"decision": "satisfiable"} | answer)).reason.startswith(reason)
    bad_step = '{"trace": [{"term": "S", "member": true, "by": 0.5}], "decision": "unsatisfiable"}'
    assert judge(BY_FORM["AAE-1"], bad_step).reason.startswith('In "trace", entry 1, "by": Input')
    (empty,) = [item for item in make_items(surface="symbols", empty_terms=True) if item.form == "AAO-1"]
    assert '"trace", and the reply gives none' in judge(empty, write_reply(empty, False)).reason


def test_gap_and_baselines():
    assert (
        measures.score(
            verdicts("right_explained", "right_unexplained", "right_unexplained", "unreadable")
        ).gap.value
        == 0.5
    )
    for forms, expected in (
        ("AAA-1 AAI-1 AAA-4 AAE-1", (0.75, 0.75, 0.25)),
        ("AAA-1 AAE-1 AAO-1 EAA-1", (0.75, 0.25, 0.25)),
    ):
        constant, copy, _ = measures.baselines([unanswered(BY_FORM[form]) for form in forms.split()])
        assert (constant.simple, copy.simple, copy.explained) == expected


def test_one_unreadable_reply_is_no_consistency_and_no_belief_no_content_effect():
    pair = [item for item in make_items() if item.form == "AAA-1"]
    assert measures.consistency(verdicts("wrong_unexplained", "unreadable", items=pair)).value == 0
    believable = [item for item in make_items(surface="meaningful") if item.form == "AAA-1"][:1]
    assert measures.content_effect(verdicts("right_explained", "unreadable", items=believable + pair)) is None


def test_resemblance_is_the_correlation_of_errors():
    marked = verdicts(
        *["right_explained", "wrong_explained", "right_unexplained", "unreadable", "missing"] * 50
    )
    read = [verdict for verdict in marked if verdict.outcome not in ("unreadable", "missing")]
    found = measures.resemblances(marked)
    for one in found:
        misled = [v.item.task.heuristics(v.problem)[one.heuristic] not in v.truth.decisions for v in read]
        assert one.correlation == pytest.approx(
            pearsonr(misled, [float(not v.decision_correct) for v in read]).statistic
        )
    assert found == sorted(found, key=lambda one: -one.correlation)

    # Conversion decides both of these rightly, so it has no correlation, and comes after the worst one.
    few = verdicts("wrong_unexplained", "right_explained", items=[BY_FORM["AAA-1"], BY_FORM["IIE-1"]])
    assert [one.correlation for one in measures.resemblances(few)] == [-1, -1, None]


def test_a_round_of_feedback_has_no_score_until_all_its_replies_are_in():
    a, b, c, d, e, f = items = ITEMS[:6]
    replies = [right(a), *map(junk, (b, c, d, e)), right(b, round=1), junk(c, round=1), junk(d, round=1)]
    replies += [
        right(c, round=2),
        Reply(id=d.id, round=2, error="Busy."),
        junk(b, round=2),
        right(e, round=2),
    ]
    card = card_of(items, replies, feedback=2)
    assert measures.after_feedback(card, card.verdicts) == [None, None]
    first, second = measures.after_feedback(card, card.verdicts[:4])
    assert (first.value, second) == (2 / 4, None)
    assert [one.value for one in measures.after_feedback(card, card.verdicts[:3])] == [2 / 3, 3 / 3]
    assert card.agenda.awaiting_feedback == {d.id: 2, e.id: 1}
    assert {(ask.item, ask.round) for ask in card.agenda.questions()} == {(f, 0), (d, 2), (e, 1)}
    assert card.agenda.questions()[-1].history[0][0] == "(no reply)"
    assert card_of([a], [junk(a, text="Hmm.")], feedback=1).agenda.questions()[0].history[0][0] == "Hmm."
    assert (card.answered, card.right, card.explained, card.verdicts[3].outcome) == (5, 1, 1, "unreadable")

    card = card_of([a], [junk(a), junk(a, round=1)], feedback=1)
    assert card.agenda.finished and measures.after_feedback(card, card.verdicts)[0].value == 0


def test_a_rejection_closes_an_item_only_once_the_model_has_answered():
    a, b = items = ITEMS[:2]
    assert len(card_of(items, map(refused, items)).agenda.questions()) == 2
    card = card_of(items, [refused(a), right(b)])
    assert card.agenda.finished and card.verdicts[0][2:5] == ("missing", "rejected", "No.")
    card = card_of(items, [refused(a), right(b), Reply(id=a.id, error="Busy.")])
    assert not card.agenda.finished and card.verdicts[0][2:5] == ("missing", "no_reply", "Busy.")
    assert card_of(items, [refused(a), right(b), right(a)]).explained == 2


def test_usage():
    a, b, c = items = ITEMS[:3]
    card = card_of(items, [])
    assert (
        card.spending.replies,
        card.spending.cost,
        card.spending.dearest,
    ) == (
        0,
        0,
        0,
    )
    card.add(right(a, input_tokens=5, output_tokens=2, cost=0.5, at=100, model="v"))
    card.add(Reply(id=b.id, error="Busy.", at=200))
    assert (card.spending.replies, card.spending.cost, card.versions) == (
        1,
        0.5,
        {"v": 1},
    )
    card.add(Reply(id=b.id, error="Overran.", output_tokens=9, cost=0.25))
    card.add(right(c))
    assert (
        card.spending.replies,
        card.spending.input_tokens,
        card.spending.output_tokens,
    ) == (3, 5, 11)
    assert (
        card.spending.spent,
        card.spending.dearest,
        card.spending.cost,
        card.spending.unpriced,
        card.versions,
    ) == (
        0.75,
        0.5,
        None,
        1,
        {"v": 1},
    )
    card = card_of([a], [right(a)])
    assert (card.spending.spent, card.spending.dearest) == (0, 0)
    with pytest.raises(UsageError, match="not an item"):
        card_of([a], [right(b)])


def test_what_stands_in_the_way_of_a_verdict():
    items = ITEMS[:100]
    for rejected, expected in ((1, None), (2, "rejected 2 of the 100")):
        found = comparison.obstacle(
            card_of(items, [*map(refused, items[:rejected]), *map(right, items[rejected:])])
        )
        assert expected in found if expected else found is None
    a, b = items = ITEMS[:2]
    assert "mixes" in comparison.obstacle(card_of(items, [right(a, model="1"), right(b, model="2")]))
    apart = comparison.compare(card_of(items, [right(a)]), card_of(items, [right(b)]))
    assert (apart.status, apart.paired, apart.changes, len(apart.obstacles)) == ("incomplete", 0, (), 2)
    lone = comparison.compare(
        card_of(ITEMS[:100], [refused(a), *map(right, ITEMS[1:100])]), card_of([a], [right(a)])
    )
    assert lone.status == "incomplete"


def test_the_threshold_and_the_stated_sensitivity():
    change = changes.changes_in(list(zip(verdicts("right_explained"), verdicts("unreadable"), strict=True)))[
        0
    ]
    assert [change._replace(p_drop=p).regressed for p in (0.0048, 0.00481)] == [True, False]
    items = make_items(surface="symbols", repeats=2)
    card = card_of(items, [*map(right, items[:400]), *map(junk, items[400:500])])
    expected = detectable_loss(2 * 500 * 0.8 * 0.2, 0.0048, 0.8) / 500
    assert changes.expected_sensitivity(card.accuracies, card.answered) == {
        "simple": expected,
        "explained": expected,
    }
