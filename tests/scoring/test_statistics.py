from itertools import product
from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from benchmarks.checks import POPULATIONS, coverage
from syllobench.scoring.statistics import (
    Cluster,
    agreeing_difference,
    average,
    chance_by_form,
    chance_of_drop,
    chance_of_first,
    chance_of_sum,
    clustered,
    collapse,
    detectable_loss,
    difference,
    proportion,
)


def independent(right, count):
    return proportion(clustered((str(item), item < right) for item in range(count)))


def robust_error(values, forms):
    options = {"groups": np.array(forms), "use_correction": False}
    return (
        sm.OLS(np.array(values, float), np.ones(len(values))).fit(cov_type="cluster", cov_kwds=options).bse[0]
    )


@pytest.mark.parametrize(("right", "count"), [(0, 46), (24, 48), (24, 24), (232, 256), (256, 256)])
def test_one_item_a_form_gives_wilsons_interval(right, count):
    expected = (right / count, *proportion_confint(right, count, method="wilson"))
    assert independent(right, count) == pytest.approx(expected)
    assert proportion([Cluster(right, count)]) == pytest.approx(expected)


@pytest.mark.parametrize("forms", [2, 3, 5, 8, 12, 20, 30, 40, 64, 256])
def test_forms_that_are_all_right_or_all_wrong_are_covered_at_every_accuracy(forms):
    truths = np.linspace(0.001, 0.999, 999)
    _, low, high = np.array([independent(right, forms) for right in range(forms + 1)]).T[:, :, None]
    chances = stats.binom.pmf(np.arange(forms + 1)[:, None], forms, truths)
    assert (chances * ((low <= truths) & (truths <= high))).sum(axis=0).min() >= 0.93


@pytest.mark.parametrize("population", POPULATIONS)
@pytest.mark.parametrize("forms", [2, 3, 7, 20])
def test_intervals_cover_with_few_forms_and_many_repeats(population, forms):
    assert min(coverage(population, forms, 30, 300)) >= 0.93


@pytest.mark.parametrize("right", [0, 200, 256])
def test_identical_surfaces_add_no_certainty(right):
    assert proportion([Cluster(4 * (form < right), 4) for form in range(256)]) == pytest.approx(
        independent(right, 256)
    )


def test_no_bound_or_chance_leaves_0_to_1_by_rounding():
    for count in range(1, 200):
        assert independent(0, count).low == 0 and independent(count, count).high == 1
        assert chance_of_drop(0, count) <= 1


def test_clustering_never_narrows_the_interval():
    even, apart = proportion([Cluster(2, 4)] * 50), independent(100, 200)
    assert even.low <= apart.low and even.high >= apart.high
    assert proportion([]) is None


@pytest.mark.parametrize(("estimate", "steps"), [(proportion, (0, 1)), (difference, (-1, 1))])
def test_with_many_forms_an_interval_nears_the_cluster_robust_one_of_statsmodels(estimate, steps):
    random = Random(0)
    ease = [random.betavariate(2, 1) for _ in range(3000)]
    forms = [random.randrange(3000) for _ in range(18_000)]
    values = [steps[random.random() < ease[form]] for form in forms]
    value, low, high = estimate(clustered(zip(forms, values, strict=True)))
    assert value == pytest.approx(np.mean(values))
    assert (high - low) / 2 == pytest.approx(1.96 * robust_error(values, forms), rel=0.05)


def test_balanced_interval_agrees_with_newcombes():
    low, high = confint_proportions_2indep(200, 232, 64 - 35, 64, method="newcomb")
    expected = ((200 / 232 + 35 / 64) / 2, (low + 1) / 2, (high + 1) / 2)
    assert average(independent(200, 232), independent(35, 64)) == pytest.approx(expected)
    assert average(independent(1, 2), None) is average(None, independent(1, 2)) is None


def test_a_difference_stays_on_its_scale_and_has_width():
    assert difference([Cluster(1, 1)] * 3).high == 1 and difference([Cluster(-1, 1)] * 3).low == -1
    assert difference([Cluster(0, 4)] * 256).high == pytest.approx(independent(0, 256).high)


@pytest.mark.parametrize(("broke", "fixed"), [(0, 0), (8, 0), (30, 12), (5, 9), (700, 600)])
def test_the_chance_of_a_drop_is_mcnemars_exact_test(broke, fixed):
    assert chance_of_drop(broke, fixed) == pytest.approx(stats.binom.cdf(fixed, broke + fixed, 0.5))


def test_a_collapse_is_found_among_noise_and_named():
    noise = [str(form) for form in range(19) for _ in range(7)]
    found = collapse([*noise, *["fallen"] * 30], noise)
    assert found.forms == ["fallen"] and found.chance == pytest.approx(2 * 0.5**30)
    assert collapse([], []) == (1, []) and collapse(noise, noise).chance > 0.5


def test_the_chance_of_a_collapse_is_no_smaller_than_it_should_be():
    random, small = Random(2), 0
    for _ in range(1000):
        changes = [(str(form), random.random() < 0.5) for form in range(12) for _ in range(form)]
        broke, fixed = ([form for form, fell in changes if fell == way] for way in (True, False))
        small += collapse(broke, fixed).chance <= 0.1
    assert 0 < small <= 100


@pytest.mark.parametrize("noise", [0, 20, 133, 500])
def test_the_detectable_loss_has_its_power_and_little_to_spare(noise):
    def power(lost):
        draws = np.random.default_rng(0).poisson([noise / 2 + lost, noise / 2], (20_000, 2))
        return np.mean(stats.binom.cdf(draws[:, 1], draws.sum(axis=1), 0.5) <= 0.005)

    lost = detectable_loss(noise, 0.005, 0.8)
    assert power(lost) >= 0.8 > power(lost - 5)


def test_an_interval_leaves_out_zero_exactly_when_its_test_passes():
    random, passed = Random(4), 0
    for _ in range(600):
        size, level = random.choice([1, 4]), random.choice([0.05, 0.0096, 0.001])
        shares = [random.random() ** 4, random.choice([0.1, 1, 10]), random.random() ** 4]
        forms = range(random.choice([3, 12, 60, 256]))
        moves = [Cluster(sum(random.choices((-1, 0, 1), shares, k=size)), size) for _ in forms]
        mirrored = [Cluster(-total, size) for total, _ in moves]
        p_value = min(1, 2 * chance_by_form(moves), 2 * chance_by_form(mirrored))
        value, low, high = agreeing_difference(moves, p_value, level)
        assert -1 <= low <= value <= high <= 1 and (low > 0 or high < 0) == (p_value <= level)
        passed += p_value <= level
    assert 100 < passed < 500


@pytest.mark.parametrize(
    ("items", "breaks", "mends"), [(30, 0.2, 0), (256, 0.03, 0), (256, 0.1, 0.05), (1024, 0.01, 0.002)]
)
def test_such_an_interval_still_covers(items, breaks, mends):
    covered = 0
    for broke, fixed, same in np.random.default_rng(0).multinomial(items, [breaks, mends, 0], 400):
        moves = [Cluster(-1, 1)] * broke + [Cluster(1, 1)] * fixed + [Cluster(0, 1)] * same
        p_value = min(1, 2 * chance_of_drop(broke, fixed), 2 * chance_of_drop(fixed, broke))
        _, low, high = agreeing_difference(moves, p_value, 0.05)
        covered += low <= mends - breaks <= high
    assert covered >= 0.93 * 400


def test_the_quick_chance_is_a_little_more_cautious_than_the_exact_one():
    totals = [-3] * 14 + [-1] * 20 + [2] * 9 + [1] * 8
    assert 1 <= chance_of_sum(totals) / chance_by_form([Cluster(total, 4) for total in totals]) < 1.5
    assert chance_of_sum([-4] * 5) > 0.025 > chance_of_sum([-4] * 6) and chance_of_sum([0, 0]) == 1


def test_the_chance_of_the_first_totals_agrees_with_enumeration():
    forms = [[0, 2, 3], [1, 1, 0], [0, -1], [2, 5, 5, 4], [1, 1]]
    sums = list(map(sum, product(*forms)))
    assert chance_of_first(forms) == pytest.approx(np.mean([total <= sums[0] for total in sums]))
