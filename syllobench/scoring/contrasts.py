"""Many comparisons at once: between conditions, surfaces or models, paired by problem."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .comparison import ACCURACIES, Change, changes_in
from .judge import Verdict
from .pairing import pairs_by_problem

LEVEL = 0.05


class Side(NamedTuple):
    label: str
    verdicts: Sequence[Verdict]


class Contrast(NamedTuple):
    within: str
    """What the two sides share, such as the model."""
    old: str
    new: str
    paired: int
    change: Change
    p_adjusted: float
    """By Holm's method, over all the contrasts that were made together."""


def contrasts(wanted: Iterable[tuple[str, Side, Side]]) -> list[Contrast]:
    """One for each accuracy of each two sides that pair."""
    found = []
    for within, old, new in wanted:
        pairs = [
            pair
            for pair in pairs_by_problem(old.verdicts, new.verdicts)
            if pair[0].answered and pair[1].answered
        ]
        if pairs:
            shared = list(ACCURACIES) if all(one.item.rules.explained for one in pairs[0]) else ["simple"]
            changes = changes_in(pairs, shared, by_form=True)
            found += [Contrast(within, old.label, new.label, len(pairs), change, 1.0) for change in changes]
    adjusted = holm([one.change.p_value for one in found])
    return [one._replace(p_adjusted=p) for one, p in zip(found, adjusted, strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[place]))
    return adjusted
