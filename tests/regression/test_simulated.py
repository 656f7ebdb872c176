"""Small versions of the simulations in benchmarks/checks.py."""

from statistics import fmean

import pytest

from benchmarks.checks import alarm_rate, nights, suite_alarms


@pytest.mark.parametrize("stop_early", [False, True])
def test_an_unchanged_noisy_model_rarely_raises_an_alarm(stop_early):
    assert alarm_rate(nights((0.93, 0.85), (0.93, 0.85), 200, spread=1, stop_early=stop_early)) <= 0.01


@pytest.mark.parametrize("stop_early", [False, True])
def test_a_fall_from_93_to_88_percent_is_caught(stop_early):
    assert alarm_rate(nights((0.99, 0.93), (0.99, 0.88), 100, spread=1, stop_early=stop_early)) >= 0.85


@pytest.mark.parametrize(("model", "most"), [((0.99, 0.93), 0.4), ((0.93, 0.85), 0.55)])
def test_stopping_early_saves_requests(model, most):
    assert fmean(night.asked for night in nights(model, model, 50, spread=1, stop_early=True)) <= most


@pytest.mark.parametrize("stop_early", [False, True])
def test_the_stated_sensitivity_is_true(stop_early):
    quiet = nights((1, 0.93), (1, 0.93), 20, spread=1, stop_early=stop_early)
    stated = fmean(night.changes[1].detectable for night in quiet)
    assert (
        0.78 < alarm_rate(nights((1, 0.93), (1, 0.93 - stated), 100, spread=1, stop_early=stop_early)) < 0.97
    )


def test_a_suites_parts_and_variations_add_no_false_alarms():
    assert fmean(map(bool, suite_alarms("quick", 300))) <= 0.01
