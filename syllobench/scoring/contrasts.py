"""Many comparisons at once: between conditions, surfaces, variations or models, paired by problem."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .comparison import ACCURACIES, Change, changes_in
from .judge import Verdict
from .pairing import pairs_by_problem
from .statistics import LEVEL, holm, holm_level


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

    @property
    def real(self) -> bool:
        return self.change.p_value <= self.change.level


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
    return adjusted_together(found)


def adjusted_together(found: Sequence[Contrast], level: float = LEVEL) -> list[Contrast]:
    """With intervals that are widened to agree with the adjusted tests."""
    adjusted = holm([one.change.p_value for one in found])
    each = holm_level(adjusted, level)
    return [
        one._replace(change=one.change._replace(level=each), p_adjusted=p)
        for one, p in zip(found, adjusted, strict=True)
    ]
