from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from syllobench import make_items
from syllobench.scoring.comparison import changes_in
from syllobench.scoring.judge import unanswered
from syllobench.scoring.statistics import (
    Cluster,
    average,
    chance_of_drop,
    clustered,
    detectable_drop,
    difference,
    noise_of,
    proportion,
)


def independent(right, count):
    return proportion(clustered((str(item), item < right) for item in range(count)))


def robust_error(values, forms):
    options = {"groups": np.array(forms), "use_correction": False}
    return (
        sm.OLS(np.array(values, float), np.ones(len(values))).fit(cov_type="cluster", cov_kwds=options).bse[0]
    )


@pytest.mark.parametrize(("right", "count"), [(0, 46), (1, 3), (1, 2), (2, 2), (232, 256), (256, 256)])
def test_one_item_a_form_gives_wilsons_interval(right, count):
    expected = (right / count, *proportion_confint(right, count, method="wilson"))
    assert independent(right, count) == pytest.approx(expected)
    assert proportion([Cluster(right, count)]) == pytest.approx(expected)


@pytest.mark.parametrize("right", [0, 200, 256])
def test_identical_surfaces_add_no_certainty(right):
    assert proportion([Cluster(4 * (form < right), 4) for form in range(256)]) == pytest.approx(
        independent(right, 256)
    )


def test_no_bound_or_chance_leaves_0_to_1_by_rounding():
    for count in range(1, 200):
        assert independent(0, count).low == 0 and independent(count, count).high == 1
        assert chance_of_drop([Cluster(1, 1)] * count) <= 1


def test_clustering_never_narrows_the_interval():
    assert proportion([Cluster(2, 4)] * 50) == pytest.approx(independent(100, 200))
    assert proportion([]) is None


def test_clustered_interval_agrees_with_statsmodels():
    random = Random(0)
    ease = [random.betavariate(2, 1) for _ in range(100)]
    forms = [random.randrange(100) for _ in range(600)]
    values = [random.random() < ease[form] for form in forms]
    share = np.mean(values)
    size = share * (1 - share) / robust_error(values, forms) ** 2
    expected = (share, *proportion_confint(share * size, size, method="wilson"))
    assert size < 500 and proportion(clustered(zip(forms, values, strict=True))) == pytest.approx(expected)


def test_balanced_interval_agrees_with_newcombes():
    low, high = confint_proportions_2indep(200, 232, 24 - 15, 24, method="newcomb")
    expected = ((200 / 232 + 15 / 24) / 2, (low + 1) / 2, (high + 1) / 2)
    assert average(independent(200, 232), independent(15, 24)) == pytest.approx(expected)
    assert average(independent(1, 2), None) is average(None, independent(1, 2)) is None


def test_difference_agrees_with_statsmodels():
    random = Random(1)
    forms = [random.randrange(80) for _ in range(400)]
    values = [random.choice([-1, -1, 0, 0, 0, 1]) for _ in forms]
    padded = [*values, 1, -1]
    interval = stats.norm.interval(0.95, np.mean(padded), robust_error(padded, [*forms, 80, 81]))
    assert difference(clustered(zip(forms, values, strict=True))) == pytest.approx(
        (np.mean(values), *interval)
    )
    assert difference([Cluster(1, 1)] * 3).high == 1 and difference([Cluster(-1, 1)] * 3).low == -1


@pytest.mark.parametrize(("broke", "fixed"), [(0, 0), (8, 0), (30, 12), (5, 9), (700, 600)])
def test_one_item_a_form_gives_mcnemars_exact_test(broke, fixed):
    changes = [Cluster(-1, 1)] * broke + [Cluster(1, 1)] * fixed + [Cluster(0, 1)] * 9
    assert chance_of_drop(changes) == pytest.approx(stats.binom.cdf(fixed, broke + fixed, 0.5))


@pytest.mark.parametrize("seed", range(5))
def test_the_exact_test_agrees_with_scipys_permutation_test(seed):
    totals = Random(seed).choices(range(-4, 4), k=11)
    expected = stats.permutation_test([totals], np.sum, permutation_type="samples", alternative="less").pvalue
    assert chance_of_drop([Cluster(total, 4) for total in totals]) == pytest.approx(expected)


def test_noise_leaves_out_the_change_itself():
    assert noise_of([Cluster(2, 4), Cluster(-2, 4)] * 5) == pytest.approx(40)
    assert noise_of([Cluster(-3, 4), Cluster(1, 4)] * 5) == pytest.approx(30)
    assert noise_of([Cluster(-1, 1)] * 10 + [Cluster(0, 1)] * 90) == 0


def test_the_detectable_drop_is_the_first_that_meets_the_power():
    def power(lost, noise, forms):
        threshold = stats.norm.isf(0.005) * np.sqrt(noise + lost + lost**2 / forms)
        return stats.norm.sf(threshold, lost - 1, np.sqrt(noise + lost))

    for noise, forms in ((0, 256), (133, 256), (40, 20)):
        lost = round(1024 * detectable_drop(noise, 1024, forms, 0.005, 0.8))
        assert power(lost - 1, noise, forms) < 0.8 <= power(lost, noise, forms)
    assert detectable_drop(0, 5, 5, 0.005, 0.8) is None
    assert detectable_drop(0, 14, 256, 0.005, 0.8) is None
    assert detectable_drop(0, 10, 10, 0.5, 0.5) == 0.1
    assert detectable_drop(0, 15, 256, 0.005, 0.8) == 1


VERDICTS = [unanswered(item) for item in make_items()]
OUTCOMES = [
    [
        verdict._replace(outcome=outcome)
        for outcome in ("right_explained", "right_unexplained", "wrong_unexplained")
    ]
    for verdict in VERDICTS
]


def noisy_run(random, simple, explained, mood=0.0):
    """`mood` is the chance that a form's items share one draw, as if they stood or fell together."""
    shared = [random.random() if random.random() < mood else None for _ in range(256)]
    draws = (shared[place % 256] or random.random() for place in range(1024))
    return [
        options[(draw > explained) + (draw > simple)] for options, draw in zip(OUTCOMES, draws, strict=True)
    ]


def checks(old, new, trials, mood=0.0):
    random = Random(7)
    return [
        changes_in(list(zip(noisy_run(random, *old, mood), noisy_run(random, *new, mood), strict=True)))
        for _ in range(trials)
    ]


def alarm_rate(trials):
    return sum(any(change.regressed for change in changes) for changes in trials) / len(trials)


@pytest.mark.parametrize("mood", [0, 0.8])
def test_an_unchanged_noisy_model_rarely_raises_an_alarm(mood):
    assert alarm_rate(checks((0.93, 0.85), (0.93, 0.85), 1500, mood)) <= 0.01


@pytest.mark.parametrize(("old", "new"), [((0.93, 0), (0.88, 0)), ((1, 0.93), (1, 0.88))])
def test_a_fall_from_93_to_88_percent_is_caught_in_decisions_or_explanations(old, new):
    assert alarm_rate(checks(old, new, 1000)) >= 0.85


def test_the_stated_sensitivity_is_true():
    stated = sum(changes[1].detectable for changes in checks((1, 0.93), (1, 0.93), 30)) / 30
    assert 0.72 < alarm_rate(checks((1, 0.93), (1, 0.93 - stated), 400)) < 0.88
