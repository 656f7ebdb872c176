"""Intervals and tests.

An interval speaks of forms like these, so the form is its unit. A test asks whether the model changed on
these very items, and each item is a request of its own, so there the item is the unit.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import ceil, erfc, exp, hypot, lgamma, log, sqrt
from operator import mul
from statistics import NormalDist
from typing import Any, NamedTuple

LEVEL = 0.05
_NORMAL = NormalDist()
_Z95 = _NORMAL.inv_cdf(1 - LEVEL / 2)
_FEW_FORMS = 24


class Estimate(NamedTuple):
    """A value with its interval: of 95%, unless it stands beside a test."""

    value: float
    low: float
    high: float


def spread(name: str, estimate: Sequence[float | None] | None) -> dict[str, Any]:
    """As three fields of a record."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None, None, None), strict=True))


class Cluster(NamedTuple):
    total: float
    size: float


def clustered(observations: Iterable[tuple[str, int]]) -> list[Cluster]:
    """Adds up (form, value) pairs by form."""
    sums: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for form, value in observations:
        entry = sums[form]
        entry[0] += value
        entry[1] += 1
    return list(map(Cluster._make, sums.values()))


def _moments(clusters: Sequence[Cluster]) -> tuple[float, float, float]:
    """The mean, its cluster-robust variance, and how many forms of equal size these are worth (Kish)."""
    totals, sizes = zip(*clusters, strict=True)
    count = sum(sizes)
    mean = sum(totals) / count
    variance = sum([(total - mean * size) ** 2 for total, size in clusters]) / count**2
    return mean, variance, count**2 / sum(map(mul, sizes, sizes))


def _reach(room: float, variance: float, forms: float, z: float = _Z95) -> float:
    """How far an interval reaches from the mean towards an end of the scale that is `room` away.

    A few forms that agree say little of those not drawn. So this is the score bound for the worst case, in
    which forms not drawn lie at that very end. It is Wilson's bound, on forms that score either 0 or `top`.
    """
    if room <= 0:
        return 0.0
    top = room + variance * forms / room
    hits = forms * room / top
    # Wilson's bound is too bold on a small count, so a continuity correction fades in.
    hits = max(0.0, hits - max(0.0, 1 - hits / _FEW_FORMS) / 2)
    half = z * sqrt(max(0.0, hits * (1 - hits / forms)) + z**2 / 4)
    return min(room, room - top * (hits + z**2 / 2 - half) / (forms + z**2))


def proportion(clusters: Sequence[Cluster]) -> Estimate | None:
    if not clusters:
        return None
    share, variance, forms = _moments(clusters)
    count = sum([size for _, size in clusters])
    if len(clusters) == 1:
        forms = count  # The interval is of this one form.
    variance = max(variance, share * (1 - share) / count)
    return Estimate(share, share - _reach(share, variance, forms), share + _reach(1 - share, variance, forms))


def average(one: Estimate | None, other: Estimate | None) -> Estimate | None:
    """Of two independent estimates, combining the reach of their intervals on each side."""
    if not (one and other):
        return None
    value = (one.value + other.value) / 2
    below = hypot(one.value - one.low, other.value - other.low) / 2
    above = hypot(one.high - one.value, other.high - other.value) / 2
    return Estimate(value, value - below, value + above)


def contrast(one: Estimate | None, other: Estimate | None) -> Estimate | None:
    """The first minus the second, when they are independent (Newcombe's interval)."""
    if not (one and other):
        return None
    half = average(one, Estimate(-other.value, -other.high, -other.low))
    return half and Estimate(*(2 * end for end in half))


def difference(changes: Sequence[Cluster], z: float = _Z95) -> Estimate:
    """The mean of paired differences, each from -1 to 1."""
    mean, variance, forms = _moments(changes)
    below, above = (_reach(room, variance, forms, z) for room in (1 + mean, 1 - mean))
    return Estimate(mean, mean - below, mean + above)


def agreeing_difference(changes: Sequence[Cluster], p_value: float, level: float) -> Estimate:
    """The same, with an interval that leaves out zero exactly when the two-sided test passes its level.

    The test is exact and the interval is not. Where they differ, the test places the end that faces zero.
    """
    z = _NORMAL.inv_cdf(1 - level / 2)
    mean, low, high = estimate = difference(changes, z)
    if (low <= 0 <= high) == (p_value > level):
        return estimate
    near = mean * (1 + z / _NORMAL.inv_cdf(p_value / 2))
    return Estimate(mean, near, high) if mean > 0 else Estimate(mean, low, near)


def chance_of_drop(broke: int, fixed: int) -> float:
    """McNemar's exact test, one-sided: the chance of so few fixes, if each change could as well go either way."""
    changed = broke + fixed
    whole = lgamma(changed + 1) - changed * log(2)
    return min(1.0, sum([exp(whole - lgamma(up + 1) - lgamma(changed - up + 1)) for up in range(fixed + 1)]))


def chance_by_form(changes: Sequence[Cluster]) -> float:
    """The exact chance of a net change this low, if each form's change could as well go either way.

    Two prompts or surfaces may each suit some forms, so there a form's items are no independent evidence.
    """
    import numpy as np

    gained = np.ones(1)
    for step, count in Counter(abs(int(total)) for total, _ in changes if total).most_common():
        spread = np.zeros(len(gained) + step * count)
        for up in range(count + 1):
            ways = lgamma(count + 1) - lgamma(up + 1) - lgamma(count - up + 1)
            spread[up * step : up * step + len(gained)] += exp(ways - count * log(2)) * gained
        gained = spread
    return min(1.0, float(gained[: sum(int(total) for total, _ in changes if total > 0) + 1].sum()))


def chance_of_first(forms: Sequence[Sequence[int]]) -> float:
    """The exact chance that the first totals of the forms add up so low, if any of a form's could be its first."""
    import numpy as np

    chances = np.ones(1)
    for totals in forms:
        chances = np.convolve(chances, np.bincount([total - min(totals) for total in totals]) / len(totals))
    return min(1.0, float(chances[: sum(totals[0] - min(totals) for totals in forms) + 1].sum()))


def chance_of_sum(changes: Sequence[float]) -> float:
    """`chance_by_form` by the normal curve, corrected for continuity. It is quick, and takes weighed changes."""
    squares = sum(map(mul, changes, changes))
    if not squares:
        return 1.0
    step = squares / sum(map(abs, changes))
    return erfc(-(sum(changes) + step) / sqrt(2 * squares)) / 2


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p value, adjusted for all the others by Holm's method."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[place]))
    return adjusted


class Collapse(NamedTuple):
    chance: float
    forms: list[str]


def collapse(broke: Iterable[str], fixed: Iterable[str]) -> Collapse:
    """The same test on only the forms that changed most, where the others' noise cannot hide a drop.

    It takes the form of each item that changed. How many of a form's items changed says nothing of which way
    they went, so forms may be picked by it. Every cut-off is tried, and paid for (Bonferroni).
    """
    lost, won = Counter(broke), Counter(fixed)
    by_changes = defaultdict(list)
    for form, count in (lost + won).items():
        by_changes[count].append(form)
    best, forms = Collapse(1.0, []), []
    for count in sorted(by_changes, reverse=True):
        forms += by_changes[count]
        chance = chance_of_drop(sum([lost[form] for form in forms]), sum([won[form] for form in forms]))
        if chance * len(by_changes) < best.chance:
            best = Collapse(chance * len(by_changes), [form for form in forms if lost[form] > won[form]])
    return best


def detectable_loss(noise: float, alpha: float, power: float) -> int:
    """The fewest items whose loss McNemar's test would catch, where `noise` items change by chance alone."""
    z = _NORMAL.inv_cdf(1 - alpha) + _NORMAL.inv_cdf(power)
    # The root of: lost - 1 = z * sqrt(noise + lost).
    return ceil(1 + z**2 / 2 + z * sqrt(z**2 / 4 + noise + 1))


def drop_ruled_out(drop: float, right_share: float, broke: Cluster, fixed: Cluster, z: float) -> bool:
    """Whether a sample of a baseline's items, asked again, puts the change above `-drop` by `z` errors.

    `broke` counts among the sampled items that were right, and `fixed` among those that were wrong. Weighing
    each by its share of the whole baseline takes out the luck of the sample. The variance is the one that
    would hold if the drop were real, so that a few flawless replies prove little.
    """
    wrong_share = 1 - right_share
    if right_share < drop:
        return True
    if not broke.size:
        return False
    fixing = fixed.total / fixed.size if fixed.size else 0.0
    fatal = min(1.0, (drop + wrong_share * fixing) / right_share)
    variance = right_share**2 * fatal * (1 - fatal) / broke.size
    variance += wrong_share**2 * fixing * (1 - fixing) / max(1, fixed.size)
    return right_share * (fatal - broke.total / broke.size) > z * sqrt(variance)
