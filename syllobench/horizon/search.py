"""A run's horizon: the size at which the model solves a whole family of problems half the time."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple, Protocol

from ..items.item import Item
from .estimate import TAIL, Bracket, Threshold, Trial
from .staircase import next_sizes, wave


class Verdict(Protocol):
    """What the search needs to know of the judgement of a reply."""

    @property
    def item(self) -> Item: ...
    @property
    def answered(self) -> bool: ...
    @property
    def solved(self) -> bool: ...


class Rung(NamedTuple):
    """One family, such as a pair of twins."""

    size: int
    passed: bool | None
    """None while a reply is missing, even if another has failed: to count only those would be a bias."""


class Climb:
    """What a horizon run has found so far, from the verdicts on its items in the order of their making."""

    def __init__(self, verdicts: Sequence[Verdict], most_items: int) -> None:
        task = verdicts[0].item.task
        assert task.scale and task.ladder
        self.unit, self._sizes = task.scale.label, task.ladder.sizes
        families: dict[str, list[Verdict]] = {}
        for verdict in verdicts:
            families.setdefault(verdict.item.problem.cluster, []).append(verdict)
        self.rungs = [
            Rung(
                int(family[0].item.tags[task.scale.tag]),
                all(one.solved for one in family) if all(one.answered for one in family) else None,
            )
            for family in families.values()
        ]
        self.trials = [Trial(size, passed) for size, passed in self.rungs if passed is not None]
        self._room = (most_items - len(verdicts)) * len(families) // len(verdicts)

    @property
    def threshold(self) -> Threshold | None:
        return Threshold(self.trials, self._sizes) if self.trials else None

    @property
    def horizon(self) -> Bracket:
        """Long replies go missing most, and length goes with the outcome. So the interval allows for either."""
        if not (threshold := self.threshold):
            return Bracket(None, None, None)
        value, low, high = threshold.estimate()
        if lost := [rung.size for rung in self.rungs if rung.passed is None]:
            failing, passing = (
                Threshold([*self.trials, *(Trial(size, passed) for size in lost)], self._sizes)
                for passed in (False, True)
            )
            low = low and min(low, floor(failing.quantile(TAIL)))
            high = high and max(high, ceil(passing.quantile(1 - TAIL)))
        return Bracket(value, low, high)

    def next_sizes(self) -> list[int]:
        """Empty after a wave that brought nothing, since the same sizes would be chosen again."""
        start = 0
        while start + wave(start) < len(self.rungs):
            start += wave(start)
        if all(rung.passed is None for rung in self.rungs[start:]):
            return []
        return next_sizes(self.trials, len(self.rungs), self._sizes)[: self._room]
