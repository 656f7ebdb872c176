"""A quick version of benchmarks/horizon.py, which gives the published figures."""

from random import Random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.horizon import SIZES, SUBJECTS, grid_needs, search, simulate
from syllobench.horizon.estimate import Threshold, Trial


def found(chance, seed=0):
    return Threshold(search(chance, Random(seed)), SIZES)


def test_the_horizon_is_close_and_its_interval_covers():
    subjects = ("gradual", "moderate, slips 10%", "sharp", "Weibull")
    summaries = [simulate(subject, horizon, 20) for subject in subjects for horizon in (10, 40, 150)]
    assert fmean(one.within for one in summaries) >= 0.9
    assert fmean(one.covered for one in summaries) >= 0.93
    assert max(one.items for one in summaries) <= 168


def test_an_even_grid_needs_twice_the_tokens():
    assert grid_needs("moderate", 40, simulate("moderate", 40, 40), 40, np.linspace) >= 2


@pytest.mark.parametrize(("chance", "bound"), [(0, (None, None, 6)), (1, (None, 200, None))])
def test_past_either_end_there_is_soon_a_bound(chance, bound):
    trials = search(lambda _: chance, Random(0))
    assert Threshold(trials, SIZES).estimate() == bound and len(trials) <= 12


def test_nothing_is_claimed_past_the_sizes_that_were_tried():
    value, low, high = Threshold([Trial(size, True) for size in (6, 11, 19, 35)], SIZES).estimate()
    assert value is high is None and low <= 35


def test_a_ratio_covers_the_true_one():
    ratios = [
        found(SUBJECTS["moderate"](60), seed).over(found(SUBJECTS["moderate"](30), -seed)).bracket
        for seed in range(1, 21)
    ]
    assert sum(1 < low <= 2 <= high < 4 for _, low, high in ratios) >= 18


def test_a_ratio_with_a_bound_is_a_bound():
    top, middle, bottom = found(lambda _: 1), found(SUBJECTS["sharp"](50)), found(lambda _: 0)
    value, low, high = top.over(middle).bracket
    assert value is high is None and 3.5 < low <= 200 / 50
    value, low, high = bottom.over(middle).bracket
    assert value is low is None and 6 / 51 <= high < 0.14
    for same in (top, bottom):
        assert same.over(same).bracket == (None, None, None) and same.over(same).at_least_one > 0.5
