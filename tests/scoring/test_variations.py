"""The measures of a run that asks each problem in several ways."""

from collections import defaultdict
from random import Random

import pytest

from syllobench import make_items
from syllobench.scoring.judge import judge, unanswered
from syllobench.scoring.measures import consistency, content_effect, held_accuracy, sampled


def judged(fails, **settings):
    return [judge(item, "Hmm." if fails(item) else item.correct_reply()) for item in make_items(**settings)]


def test_each_variation_is_compared_with_plain(cli, imported):
    settings = {"surface": ["symbols", "random"], "limit": 40, "vary": ["again", "order", "distractors"]}
    correct = {item.id: item.correct_reply() for item in make_items(**settings)}
    imported(
        "run",
        lambda item: "Hmm." if item["variation"] == "order" else correct[item["id"]],
        *("--surface", "symbols", "--surface", "random", "--limit", 40),
        *("--vary", "again", "--vary", "order", "--vary", "distractors"),
    )
    rows = cli("compare", "run", "--by", "variation", "--format", "json").json
    assert [(row["old"], row["new"], row["paired"], row["difference"]) for row in rows[1::2]] == [
        ("plain", "again", 40, 0),
        ("plain", "order", 40, -1),
        ("plain", "distractors", 40, 0),
    ]


def test_surfaces_are_compared_within_each_variation(cli):
    cli("run", "--model", "builtin/solver", "--form", "AAA-1", "--vary", "order", "--out", "run")
    assert {row["paired"] for row in cli("compare", "run", "--by", "surface", "--format", "json").json} == {2}


def test_a_problem_is_held_only_if_it_is_explained_in_every_variation():
    failed = {("AAA-1", "order"), ("AAA-2", "plain"), ("AAA-2", "order")}
    settings = {"surface": "words", "form": ["AAA-1", "AAA-2", "AAA-3", "AAA-4"]}
    verdicts = judged(lambda item: (item.form, item.variation) in failed, **settings, vary="order")
    held = held_accuracy(verdicts)
    assert (held.accuracy.value, held.noise) == (2 / 4, None)
    partly = [
        unanswered(one.item) if (one.item.form, one.solved) == ("AAA-1", False) else one for one in verdicts
    ]
    assert held_accuracy(partly).accuracy.value == 2 / 3
    assert held_accuracy(judged(lambda item: False, **settings)) is None


@pytest.mark.parametrize("chances", [(0.8,), (0.0, 1.0), (0.3, 0.7, 0.9, 1.0)])
def test_a_model_with_no_weakness_holds_what_noise_alone_would_leave(chances):
    random, items = Random(0), make_items(surface="symbols", repeats=4, vary=["again", "order", "de", "fr"])
    ease = defaultdict(lambda: random.choice(chances))
    verdicts = [unanswered(item) for item in items]
    outcomes = ["right_explained" if random.random() < ease[item.form] else "unreadable" for item in items]
    held = held_accuracy(
        [one._replace(outcome=outcome) for one, outcome in zip(verdicts, outcomes, strict=True)]
    )
    assert held.noise == pytest.approx(held.accuracy.value, abs=0.06)


def test_a_variation_is_not_taken_for_a_surface_a_belief_or_a_sample():
    def swapped(item):
        return item.variation == "order"

    forms = {"form": ["AAA-1", "EAE-1"], "vary": "order"}
    assert consistency(judged(swapped, **forms)).value == 0.5
    assert sampled(judged(swapped, **forms, surface="words", samples=2), 2).pass_at[2].value == 0.5
    biased = judged(
        lambda item: swapped(item) and item.tags["belief"] != "believable",
        **forms,
        task="validity",
        surface="meaningful",
    )
    assert content_effect(biased).value == 0.5


@pytest.mark.parametrize("by", ["decision", "heuristic"])
def test_the_tallies_take_every_variation_of_a_conclusion(cli, by):
    cli("run", "--model", "builtin/matching", "--task", "conclusion", "--surface", "symbols", "--vary", "all")
    rows = cli("report", "--by", by, "--format", "json").json
    if by == "decision":
        assert len(rows) == 64
    else:
        assert (rows[0]["heuristic"], rows[0]["correlation"]) == ("matching", pytest.approx(1))
