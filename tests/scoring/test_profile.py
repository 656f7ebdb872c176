"""A model's profile on a suite, ranks with ties, and the comparison of two suites."""

import shutil
from pathlib import Path

import pytest

import syllobench
from benchmarks.profile import GAP, Model, sound_model, two_models, weakness_named
from syllobench import make_items
from syllobench.logic import FORMS
from syllobench.scoring.loading import load_whole
from syllobench.scoring.profile import profiles
from tests.server import prompt_of, solved, unexplained


def profile_of(*folders):
    return profiles(load_whole([Path(folder) for folder in folders]))


@pytest.fixture
def quick(imported):
    """Makes a run of `quick` by a model that gives no answer to the items that `fails` picks."""
    correct = {item.id: item.correct_reply() for item in make_items(suite="quick")}

    def make(out, fails, reply="I cannot tell.", model=None):
        def answer(item):
            return reply if fails(item) else correct[item["id"]]

        imported(out, answer, "--suite", "quick", model=model or out)

    return make


def test_the_solver_scores_100_and_is_sensitive_to_nothing(quick):
    quick("solver", lambda item: False)
    (profile,) = profile_of("solver")
    assert (profile.suite, profile.score.value, profile.bounds, profile.rank) == ("quick-1", 1, (1, 1), 1)
    assert (profile.failure, profile.sensitivities) == (None, [])
    assert "yes: it fails none" in syllobench.render("solver", format="markdown")
    assert all(0 < part.shortcut.explained <= 0.25 for part in profile.parts)


def test_a_weakness_is_named_with_its_size_and_the_simplest_item_failed(quick):
    quick("m", lambda item: item["variation"] == "order" or item["task"] == "sorites")
    (profile,) = profile_of("m")
    assert [part.accuracy.value for part in profile.parts] == [1, 1, 1, 0.75, 0]
    assert profile.score.low < profile.score.value == pytest.approx(0.75)
    (weakness,) = profile.sensitivities
    assert weakness.phrase == "loses 100 points when the premises are swapped"
    assert weakness.change.high < 0 and weakness.p_adjusted == pytest.approx(9 * 0.5**10)
    assert profile.failure.item.variation == "order"


def test_a_weakness_to_a_surface_or_to_belief_is_named(quick):
    valid = {
        item.form: item.truth().group == "valid" for item in make_items(task="validity", surface="words")
    }

    def fails(item):
        if item.get("belief"):
            return valid[item["form"]] != (item["belief"] == "believable")
        return item["part"] == "forms" and item["surface"] == "symbols"

    quick("m", fails)
    assert {one.phrase for one in profile_of("m")[0].sensitivities} == {
        "loses 100 points when the terms are symbols",
        "loses 100 points of simple accuracy when belief points to the wrong answer",
    }


def test_missing_replies_leave_a_range_and_no_score(quick):
    quick("m", lambda item: item["variation"] == "order", reply=None)
    (profile,) = profile_of("m")
    assert (profile.score, profile.rank, profile.sensitivities) == (None, None, [])
    assert "Not known yet" in syllobench.render("m", format="markdown")
    assert profile.bounds == pytest.approx((0.95, 1))


def test_a_part_that_is_absent_or_void_could_score_anything(quick):
    quick("m", lambda item: False)
    cards = load_whole([Path("m")])
    cards[1].void = "The server kept cutting replies."
    (profile,) = profiles(cards[1:])
    assert (profile.score, profile.rank, profile.bounds) == (None, None, pytest.approx((0.6, 1)))


def test_models_that_the_data_cannot_separate_tie(quick):
    quick("weak", lambda item: item["task"] != "sorites")
    quick("best", lambda item: False)
    quick("near", lambda item: item["form"] == "AA1")
    board = profile_of("weak", "near", "best")
    assert [(one.manifest.label, one.rank) for one in board] == [("best", 1), ("near", 1), ("weak", 3)]


def test_runs_tie_too_and_a_form_counts_once(imported):
    for count in (0, 4, 40):
        spoiled = list(FORMS)[:count]
        imported(
            f"runs/m{count}",
            lambda item, spoiled=spoiled: (unexplained if item["form"] in spoiled else solved)(
                prompt_of(item)
            ),
            *("--surface", "words", "--repeats", 3),
        )
    assert list(syllobench.report("runs/m40", "runs/m0", "runs/m4").sort_values("run").run_rank) == [1, 1, 3]


def test_two_folders_of_one_suite_are_compared_part_by_part(cli, quick):
    quick("old", lambda item: False)
    quick("new", lambda item: item["part"] == "conclusions")
    result = cli("compare", "old", "new", "--format", "json")
    changes = {row["within"]: row for row in result.json["contrasts"]}
    assert (result.code, result.json["suite"]) == (1, "quick-1")
    assert [row["paired"] for row in changes.values()] == [200, 40, 40, 40, 40, 40]
    assert (changes["score"]["difference"], changes["conclusions"]["difference"]) == pytest.approx((-0.2, -1))
    assert {name for name, row in changes.items() if row["difference_high"] < 0} == {"score", "conclusions"}
    said = cli("compare", "old", "new").said
    assert said.startswith("Regression: score fell from 100.0% to 80.0% (20.0 points); conclusions fell from")
    assert "New: new on quick-1" in said
    assert (cli("compare", "new", "old").code, syllobench.compare("old", "old")["status"]) == (0, "pass")

    shutil.rmtree(profile_of("new")[0].parts[0].card.run.folder)
    result = cli("compare", "old", "new")
    assert result.code == 3 and "part forms" in result.said


def test_a_folder_of_suites_is_compared_by_score_first(cli, quick):
    quick("board/old", lambda item: False, model="a")
    quick("board/new", lambda item: item["part"] == "conclusions", model="b")
    first, *parts = cli("compare", "board", "--by", "model", "--format", "json").json
    assert (first["within"], first["paired"]) == ("default, score", 200)
    assert abs(first["difference"]) == pytest.approx(0.2) and first["p_adjusted"] < 0.05
    assert len(parts) == 10


def test_a_profile_names_the_right_answer_and_rules_out_no_effect_without_a_score(cli, quick):
    quick("whole", lambda item: item["form"] == "AAA-1" or item["part"] == "sorites")
    said = cli("report", "whole").said
    assert 'A right answer is "' in said and "No effect of" in said
    quick("partial", lambda item: item["variation"] == "order", reply=None)
    assert "No effect of" not in cli("report", "partial").said


@pytest.mark.parametrize("uneven", [False, True])
def test_simulated_models_are_profiled_rightly(uneven):
    """With few runs, so the limits allow for chance. benchmarks/profile.py measures the rates."""
    model = Model(0.57, uneven)
    named, weakness_covered = weakness_named(model, 40)
    accused, score_covered = sound_model("standard", model, 40)
    ordered, _ = two_models("quick", model, GAP, 200)
    _, parted = two_models("quick", model, 0, 200)
    assert named >= 0.7 and accused <= 0.1 and ordered >= 0.95 and parted <= 0.07
    assert min(weakness_covered, score_covered) >= 0.9
