import pytest

from syllobench.logic import FORMS
from tests.server import prompt_of, solved, unexplained

OPTIONS = ("--surface", "random")
FALLEN = list(FORMS)[:5]


def spoiling(count, how=unexplained):
    spoiled = list(FORMS)[:count]
    return lambda item: (how if item["form"] in spoiled else solved)(prompt_of(item))


@pytest.mark.parametrize(("count", "code"), [(0, 0), (7, 0), (8, 1)])
def test_only_a_real_drop_is_a_regression(cli, imported, count, code):
    imported("old", spoiling(0), *OPTIONS)
    imported("new", spoiling(count), *OPTIONS)
    result = cli("compare", "old", "new", "--format", "json")
    simple, explained = (result.json["accuracies"][name] for name in ("simple", "explained"))
    assert (result.code, result.json["paired"], simple["regressed"], simple["difference"]) == (
        code,
        256,
        False,
        0,
    )
    assert (explained["old"], explained["new"], explained["difference"]) == (1, 1 - count / 256, -count / 256)
    assert explained["p_drop"] == pytest.approx(0.5**count)
    assert (len(explained["broke"]), explained["fixed"]) == (count, [])

    backwards = cli("compare", "new", "old", "--format", "json")
    assert backwards.code == 0 and backwards.json["accuracies"]["explained"]["fixed"] == explained["broke"]
    text = cli("compare", "old", "new").out
    assert all(key in text for key in explained["broke"]) and "Smallest drop" in text


@pytest.mark.parametrize(("limit", "words"), [(7, "too few items to tell"), (256, "more than chance")])
def test_a_pass_claims_no_more_than_the_items_can_show(cli, limit, words):
    for model in ("solver", "majority"):
        cli("run", "--model", f"builtin/{model}", "--limit", limit, "--out", model, *OPTIONS)
    result = cli("compare", "solver", "majority" if limit == 7 else "solver")
    assert result.code == 0 and words in result.out


def test_runs_that_do_not_pair_are_refused(cli, imported):
    imported("old", spoiling(0))
    imported("other", spoiling(0), "--seed", 1)
    imported("part", spoiling(20), *OPTIONS)
    result = cli("compare", "old", "other")
    assert result.code == 2 and "--seed" in result.err
    assert (cli("compare", "old", "part").code, cli("compare", "part", "old").code) == (1, 0)


@pytest.mark.parametrize("missing", [1, 255])
def test_a_missing_reply_leaves_no_verdict(cli, imported, missing):
    imported("old", spoiling(0), *OPTIONS)
    imported("new", spoiling(missing, lambda prompt: None), *OPTIONS)
    for runs in (("old", "new"), ("new", "old")):
        result = cli("compare", *runs)
        assert result.code == 3 and f"no reply to {missing} of" in result.said
        assert f"{256 - missing} paired items" in result.said


def test_a_gain_is_reported_as_one_with_a_two_sided_test(cli, imported):
    imported("old", spoiling(20), *OPTIONS)
    imported("new", spoiling(0), *OPTIONS)
    result = cli("compare", "old", "new")
    assert result.code == 0
    assert result.said.startswith("Improvement: explained accuracy rose from 92.2% to 100.0% (7.8 points).")
    explained = cli("compare", "old", "new", "--format", "json").json["accuracies"]["explained"]
    assert explained["improved"] and explained["p_value"] == pytest.approx(2 * 0.5**20)


def test_two_forms_that_collapse_are_a_regression(cli, imported):
    imported("old", spoiling(0))
    imported("new", spoiling(2))
    assert cli("compare", "old", "new").code == 1


def test_a_collapse_is_not_lost_in_the_noise_of_other_forms(cli, imported):
    def noisy(surface, fallen):
        def reply(item):
            wrong = item["form"] in fallen if item["form"] in FALLEN else item["surface"] == surface
            return (unexplained if wrong else solved)(prompt_of(item))

        return reply

    imported("old", noisy("words", ()))
    imported("new", noisy("random", FALLEN))
    result = cli("compare", "old", "new", "--format", "json")
    explained = result.json["accuracies"]["explained"]
    assert result.code == 1 and explained["p_drop"] > 0.005
    assert sorted(explained["collapsed_forms"]) == sorted(FALLEN)


@pytest.mark.parametrize("count", [7, 8])
def test_the_interval_leaves_out_zero_only_if_the_drop_is_real(cli, imported, count):
    imported("old", spoiling(0), *OPTIONS)
    imported("new", spoiling(count), *OPTIONS)
    explained = cli("compare", "old", "new", "--format", "json").json["accuracies"]["explained"]
    assert (explained["difference_high"] < 0) == explained["regressed"] == (count == 8)
