"""Whether accuracies really differ: in one paired test, in many made together, or as ranks with ties."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from .judge import Verdict
from .pairing import pairs_by_problem
from .statistics import (
    LEVEL,
    Cluster,
    Collapse,
    Estimate,
    agreeing_difference,
    chance_by_form,
    chance_of_drop,
    chance_of_sum,
    clustered,
    collapse,
    detectable_loss,
    holm,
)

ALPHA, ALPHA_COLLAPSE = 0.0048, 0.0002
"""For each of two accuracies, so that an unchanged model raises an alarm at most once in a hundred."""
POWER = 0.8
MARGIN = 0.05
"""The drop that a run must rule out before it may stop early."""
_STOPPING_LOSS = 0.05
"""The most power that stopping early costs, against a drop of MARGIN or more."""

ACCURACIES: dict[str, Callable[[Verdict], bool]] = {
    "simple": attrgetter("decision_correct"),
    "explained": attrgetter("explained"),
}

Side = tuple[str, Sequence[Verdict]]
"""A label, and the verdicts that it names."""


class Change(NamedTuple):
    accuracy: str
    old: float
    new: float
    moves: list[Cluster]
    """The net change of each unit of the test: an item, or a form."""
    p_drop: float
    p_gain: float
    collapse: Collapse = Collapse(1.0, [])
    detectable: float | None = None
    broke: Sequence[Verdict] = ()
    fixed: Sequence[Verdict] = ()
    level: float = 2 * ALPHA
    """The change is real if `p_value` is at most this."""

    @property
    def difference(self) -> Estimate:
        return agreeing_difference(self.moves, self.p_value, self.level)

    @property
    def confidence(self) -> float:
        """Of the interval of the difference."""
        return 1 - self.level

    @property
    def regressed(self) -> bool:
        return 2 * self.p_drop <= self.level or bool(self.collapsed)

    @property
    def collapsed(self) -> list[str]:
        """The forms that carry a drop which the test of all the items missed."""
        hidden = self.new < self.old and self.p_drop > ALPHA and self.collapse.chance <= ALPHA_COLLAPSE
        return self.collapse.forms if hidden else []

    @property
    def improved(self) -> bool:
        return 2 * self.p_gain <= self.level

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return min(1.0, 2 * self.p_drop, 2 * self.p_gain)


def changes_in(
    pairs: Sequence[tuple[Verdict, Verdict]],
    accuracies: Iterable[str] = ACCURACIES,
    planned: int | None = None,
    *,
    by_form: bool = False,
    alpha: float = ALPHA,
) -> list[Change]:
    """`planned` is how many pairs a run that stopped early would have had, if it had looked bad.

    `alpha` is the level at which the caller tests a drop, which sets the smallest that can be detected.
    """
    changes, count = [], len(pairs)
    for accuracy in accuracies:
        right = ACCURACIES[accuracy]
        marks = [(now, right(then), right(now)) for then, now in pairs]
        broke = [now for now, was_right, is_right in marks if was_right > is_right]
        fixed = [now for now, was_right, is_right in marks if was_right < is_right]
        lost, won, kept = len(broke), len(fixed), sum([was & is_ for _, was, is_ in marks])
        old, new = (kept + lost) / count, (kept + won) / count
        if by_form:
            moves = clustered([(now.item.problem.cluster, is_ - was) for now, was, is_ in marks])
            p_drop = chance_by_form(moves)
            p_gain = chance_by_form([Cluster(-total, size) for total, size in moves])
            fallen, detectable = Collapse(1.0, []), None
        else:
            moves = [Cluster(-1, 1)] * lost + [Cluster(1, 1)] * won + [Cluster(0, 1)] * (count - lost - won)
            p_drop, p_gain = chance_of_drop(lost, won), chance_of_drop(won, lost)
            fallen = collapse([now.item.form for now in broke], [now.item.form for now in fixed])
            # A real change is no noise: then only the items that went against it show what chance does.
            noise = 2 * min(lost, won) if min(p_drop, p_gain) <= ALPHA else lost + won
            detectable = _detectable(old, noise / count, planned or count, bool(planned), alpha)
        changes.append(Change(accuracy, old, new, moves, p_drop, p_gain, fallen, detectable, broke, fixed))
    return changes


def expected_sensitivity(
    accuracies: dict[str, float], items: int, stops_early: bool = False, alpha: float = ALPHA
) -> dict[str, float | None]:
    """The drop that a later run would show, if every one of this run's errors is chance."""
    return {
        name: _detectable(share, 2 * share * (1 - share), items, stops_early, alpha)
        for name, share in accuracies.items()
    }


def _detectable(
    accuracy: float, changing: float, items: int, stops_early: bool, alpha: float
) -> float | None:
    """None if it is more than there is to lose. `changing` is the share of items that chance alone turns."""
    drop = detectable_loss(changing * items, alpha, POWER + _STOPPING_LOSS * stops_early) / items
    drop = max(drop, MARGIN * stops_early)
    return drop if drop <= accuracy else None


class Contrast(NamedTuple):
    """One of many changes that are tested together: between conditions, surfaces, variations or models."""

    within: str
    """What the two sides share, such as the model."""
    old: str
    new: str
    paired: int
    change: Change
    p_adjusted: float = 1.0

    @property
    def real(self) -> bool:
        return self.change.p_value <= self.change.level


def contrasts(wanted: Iterable[tuple[str, Side, Side]]) -> list[Contrast]:
    """One for each accuracy of each two sides that pair by problem."""
    found = []
    for within, (old, before), (new, after) in wanted:
        pairs = [pair for pair in pairs_by_problem(before, after) if pair[0].answered and pair[1].answered]
        if pairs:
            shared = list(ACCURACIES) if all(one.item.rules.explained for one in pairs[0]) else ["simple"]
            changes = changes_in(pairs, shared, by_form=True)
            found += [Contrast(within, old, new, len(pairs), change) for change in changes]
    return adjusted_together(found)


def adjusted_together(found: Sequence[Contrast], level: float = LEVEL) -> list[Contrast]:
    """By Holm's method. Each change gets the one level at which it passes or fails as its adjusted test does."""
    adjusted = holm([one.change.p_value for one in found])
    each = level / max(1, sum(p > level for p in adjusted))
    return [
        one._replace(change=one.change._replace(level=each), p_adjusted=p)
        for one, p in zip(found, adjusted, strict=True)
    ]


def weighed(parts: Sequence[Sequence[Verdict]]) -> dict[str, Cluster]:
    """What each form adds to the mean of the parts' scores. An item of the smallest part counts as one."""
    totals: dict[str, float] = defaultdict(float)
    sizes: dict[str, float] = defaultdict(float)
    for part in parts:
        weight = min(map(len, parts)) / len(part)
        tally = Counter([(one.item.problem.cluster, one.solved) for one in part])
        for (form, solved), count in tally.items():
            totals[form] += weight * count * solved
            sizes[form] += weight * count
    return {form: Cluster(totals[form], size) for form, size in sorted(sizes.items())}


def ranks_by_form(entrants: Sequence[dict[str, Cluster]]) -> list[int | None]:
    """One more than the number of entrants that are clearly better, after correcting for all the pairs.

    An entrant that solves nothing is never first, and then has no rank.
    """
    totals = [[cluster.total for cluster in entrant.values()] for entrant in entrants]
    best_first = sorted(range(len(totals)), key=lambda place: -sum(totals[place]))
    pairs = list(combinations(best_first, 2))
    p_values = [
        2 * chance_of_sum([low - high for high, low in zip(totals[better], totals[worse], strict=True)])
        for better, worse in pairs
    ]
    beaten = Counter(worse for (_, worse), p in zip(pairs, holm(p_values), strict=True) if p <= LEVEL)
    return [1 + beaten[place] if beaten[place] or any(own) else None for place, own in enumerate(totals)]
