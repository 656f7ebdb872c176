"""The size at which a subject passes half the time, from passes and failures at any sizes.

The chance of a pass is a logistic curve in the logarithm of the size, under a ceiling that allows for slips.
Neither its steepness nor its ceiling is known, so the estimate is a posterior over all three, on a grid.
How the sizes were chosen does not enter a posterior, so they may depend on earlier answers.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TAIL = 0.025
_CELLS = 256
_OVERHANG = 3
"""The grid runs this many times past each end of the sizes, so that a threshold out there is seen as one."""
_STEEPNESS = np.geomspace(1.5, 24, 7)[:, None, None]
_CEILINGS = np.array([0.995, 0.97, 0.9, 0.8, 0.65])[:, None]
_CEILING_ODDS = np.array([4, 3, 2, 1, 0.5])[:, None]
_FLUKE = 0.002
"""No pass is impossible, or one easy problem would outweigh all the others."""


class Trial(NamedTuple):
    size: int
    passed: bool


class Bracket(NamedTuple):
    """An estimate with its 95% interval. A bound has no value, and only one end."""

    value: float | None
    low: float | None
    high: float | None


class Ratio(NamedTuple):
    bracket: Bracket
    at_least_one: float
    """The chance that it is."""
    at_most_one: float


class Threshold:
    """What some trials, at least one, say of a subject. `sizes` are those that can be asked."""

    def __init__(self, trials: Iterable[Trial], sizes: range) -> None:
        counts = Counter(trials)
        self.sizes = sizes
        self.tried = min(counts).size, max(counts).size
        evidence = np.log(_CEILING_ODDS)
        for trial, count in sorted(counts.items()):
            evidence = evidence + count * _log_chance(trial, sizes)
        weights = np.exp(evidence - evidence.max()).sum(axis=(0, 1))
        self._weights: Floats = weights / weights.sum()

    def quantile(self, share: float) -> float:
        return _quantile(_grid(self.sizes), self._weights, share)

    def estimate(self) -> Bracket:
        """Past the sizes that were tried there is only the curve's shape to go by, so that gives a bound."""
        low, value, high = map(self.quantile, (TAIL, 0.5, 1 - TAIL))
        least, most = self.tried
        if value > most:
            return Bracket(None, min(floor(low), most), None)
        if value < least:
            return Bracket(None, None, max(ceil(high), least))
        # Rounded outwards: no trial can place a sharp threshold between two whole sizes.
        return Bracket(round(value, 1), floor(low), ceil(high))

    def over(self, other: "Threshold") -> Ratio:
        """The ratio of this to another. Where one is a bound so is the ratio, if it is anything."""
        ours, theirs = self.estimate(), other.estimate()
        weights = np.convolve(self._weights_within_bound(), other._weights_within_bound()[::-1])
        grid = _grid(self.sizes)
        ratios = np.arange(1 - _CELLS, _CELLS) * (grid[1] - grid[0])
        low, value, high = (round(_quantile(ratios, weights, share), 3) for share in (TAIL, 0.5, 1 - TAIL))
        bracket = Bracket(
            value if ours.value and theirs.value else None,
            None if ours.low is None or theirs.high is None else low,
            None if ours.high is None or theirs.low is None else high,
        )
        return Ratio(bracket, float(weights[ratios >= 0].sum()), float(weights[ratios <= 0].sum()))

    def _weights_within_bound(self) -> Floats:
        """What lies past a bound is moved onto it, which makes the least of any difference."""
        if self.estimate().value:
            return self._weights
        least, most = np.searchsorted(_grid(self.sizes), np.log(self.tried))
        return np.bincount(np.arange(_CELLS).clip(least, most), self._weights, _CELLS).astype(np.float64)


def _grid(sizes: range) -> Floats:
    return np.linspace(np.log(sizes[0] / _OVERHANG), np.log(sizes[-1] * _OVERHANG), _CELLS)


@lru_cache(maxsize=512)
def _log_chance(trial: Trial, sizes: range) -> Floats:
    """By steepness, ceiling and threshold. Under any ceiling, the curve is at one half at its threshold."""
    odds_against = (2 * _CEILINGS - 1) * np.exp(_STEEPNESS * (np.log(trial.size) - _grid(sizes)))
    chance = np.maximum(_CEILINGS / (1 + odds_against), _FLUKE)
    logs: Floats = np.log(chance if trial.passed else 1 - chance)
    return logs


def _quantile(logs: Floats, weights: Floats, share: float) -> float:
    return float(np.exp(np.interp(share, np.cumsum(weights) - weights / 2, logs)))
