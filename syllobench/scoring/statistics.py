"""Intervals and tests that treat the form as the unit: its surfaces and repeats are not independent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import hypot, lgamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z95 = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class Cluster(NamedTuple):
    total: int
    size: int


def clustered(observations: Iterable[tuple[str, int]]) -> list[Cluster]:
    """Adds up (form, value) pairs by form."""
    sums: dict[str, list[int]] = {}
    for form, value in observations:
        if form in sums:
            entry = sums[form]
            entry[0] += value
            entry[1] += 1
        else:
            sums[form] = [int(value), 1]
    return list(map(Cluster._make, sums.values()))


def _mean(clusters: Sequence[Cluster]) -> tuple[float, float, int]:
    """The mean, its cluster-robust variance, and the number of observations."""
    count = sum([size for _, size in clusters])
    mean = sum([total for total, _ in clusters]) / count
    return mean, sum([(total - mean * size) ** 2 for total, size in clusters]) / count**2, count


def proportion(clusters: Sequence[Cluster]) -> Estimate | None:
    """Wilson's interval, at the sample size that independent items would need for the same variance."""
    if not clusters:
        return None
    share, variance, count = _mean(clusters)
    if len(clusters) == 1:
        effective = float(count)
    elif share in (0, 1):
        effective = len(clusters)  # Nothing shows how alike a form's items are, so take them as one.
    else:
        effective = share * (1 - share) / max(variance, share * (1 - share) / count)
    pull = _Z95**2 / effective
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, centre - half, centre + half if share < 1 else 1.0)


def average(one: Estimate | None, other: Estimate | None) -> Estimate | None:
    """Of two independent estimates, combining the reach of their intervals on each side."""
    if not (one and other):
        return None
    value = (one.value + other.value) / 2
    below = hypot(one.value - one.low, other.value - other.low) / 2
    above = hypot(one.high - one.value, other.high - other.value) / 2
    return Estimate(value, value - below, value + above)


def difference(changes: Sequence[Cluster]) -> Estimate:
    """The mean of paired differences. One imagined gain and one loss keep the interval from having no width."""
    centre, variance, _ = _mean([*changes, Cluster(1, 1), Cluster(-1, 1)])
    value, half = _mean(changes)[0], _Z95 * sqrt(variance)
    return Estimate(value, max(-1.0, min(value, centre - half)), min(1.0, max(value, centre + half)))


def chance_of_drop(changes: Sequence[Cluster]) -> float:
    """The exact chance of a net change this low, if each form's change were as likely to go the other way.

    With one item a form this is McNemar's exact test, one-sided.
    """
    import numpy as np

    gained = np.ones(1)
    for step, count in Counter(abs(total) for total, _ in changes if total).most_common():
        spread = np.zeros(len(gained) + step * count)
        for up in range(count + 1):
            ways = lgamma(count + 1) - lgamma(up + 1) - lgamma(count - up + 1)
            spread[up * step : up * step + len(gained)] += np.exp(ways - count * log(2)) * gained
        gained = spread
    return min(1.0, float(gained[: sum(total for total, _ in changes if total > 0) + 1].sum()))


def noise_of(changes: Sequence[Cluster]) -> float:
    """The variance of the net number of changed items, less the part that the net change itself explains."""
    _, variance, count = _mean(changes)
    return max(0.0, variance * count**2 - abs(sum(total for total, _ in changes)))


def detectable_drop(noise: float, items: int, forms: int, alpha: float, power: float) -> float | None:
    """The smallest drop, spread over the forms, that the test would catch. None if no drop would be caught."""
    z_alpha, z_power = NormalDist().inv_cdf(1 - alpha), NormalDist().inv_cdf(power)
    for lost in range(1, items + 1):
        if lost - 1 >= z_alpha * sqrt(noise + lost + lost**2 / forms) + z_power * sqrt(noise + lost):
            return lost / items
    return None
