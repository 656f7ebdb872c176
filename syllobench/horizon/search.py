"""Chooses the sizes to try next, so that nearly all lie close to the horizon, and tells what was found."""

from collections.abc import Sequence, Set
from math import ceil, floor
from typing import Protocol

from ..items.item import Item
from .estimate import TAIL, Bracket, Threshold, Trial

_FIRST_STEP = 1.8
"""The first wave starts at the smallest size, and each of its sizes is this many times the last."""
_CLIMB = 3
"""A size is at most this many times the largest passed so far: large problems are the dear ones."""
_NARROW_ENOUGH = 1.2
"""The ratio of the interval's ends at which more trials would add little."""
_ENOUGH_FOR_NARROW = 24


def wave(asked: int) -> int:
    """How many to try at once: few while each answer moves the estimate, and then more, to save time."""
    return 4 if asked < 16 else 8 if asked < 32 else 16


def next_sizes(trials: Sequence[Trial], asked: int, sizes: range, largest: int | None = None) -> list[int]:
    """Empty when enough is known. `asked` counts the trials whose outcome is missing too."""
    count, largest = wave(asked), largest or sizes[-1]
    if not trials:
        return [min(round(sizes[0] * _FIRST_STEP**step), sizes[-1]) for step in range(count)]
    threshold = Threshold(trials, sizes)
    low, high = threshold.quantile(TAIL), threshold.quantile(1 - TAIL)
    least, most = threshold.tried
    if (high < least == sizes[0]) or (low > most >= largest):
        return []
    if high < low * _NARROW_ENOUGH and len(trials) >= _ENOUGH_FOR_NARROW:
        return []
    passed = max((trial.size for trial in trials if trial.passed), default=sizes[0])
    # Spread as widely as the doubt is, which also shows how steep the curve is.
    wanted = [
        min(threshold.quantile((place + 0.5) / count), passed * _CLIMB ** ((place + 1) / count))
        for place in range(count)
    ]
    return [max(sizes[0], min(round(size), largest)) for size in wanted]


class Verdict(Protocol):
    """What the search needs to know of the judgement of a reply."""

    @property
    def item(self) -> Item: ...
    @property
    def answered(self) -> bool: ...
    @property
    def solved(self) -> bool: ...


class Climb:
    """What a horizon run has found so far, from the verdicts on its items in the order of their making.

    `too_long` has the ids of the prompts that the model's context cannot hold. The search stays below them.
    `excused` has those of replies that count as failures unless they are all that bounds the horizon.
    """

    def __init__(
        self,
        verdicts: Sequence[Verdict],
        most_items: int,
        too_long: Set[str] = frozenset(),
        excused: Set[str] = frozenset(),
    ) -> None:
        task = verdicts[0].item.task
        assert task.scale and task.ladder
        self.unit, self._sizes = task.scale.label, task.ladder.sizes
        families: dict[str, list[Verdict]] = {}
        for verdict in verdicts:
            families.setdefault(verdict.item.problem.cluster, []).append(verdict)
        sizes = {name: int(family[0].item.tags[task.scale.tag]) for name, family in families.items()}
        unfit = {one.item.problem.cluster for one in verdicts if one.item.id in too_long}
        lost = {one.item.problem.cluster for one in verdicts if not one.answered} - unfit
        done = [(sizes[name], family) for name, family in families.items() if name not in unfit | lost]
        self.asked = list(sizes.values())
        self.trials = [Trial(size, all(one.solved for one in family)) for size, family in done]
        self.lost = [size for name, size in sizes.items() if name in lost]
        """The sizes of families that lack a reply, even if another failed: to count only those would be a bias."""
        self.too_large = min((sizes[name] for name in unfit), default=None)
        """The smallest size that the context cannot hold."""
        self._excusing = [
            Trial(size, all(one.solved or one.item.id in excused for one in family)) for size, family in done
        ]
        self._heard = [name not in lost for name in families]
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
        if self._excusing != self.trials and not Threshold(self._excusing, self._sizes).estimate().high:
            value = high = None
        if self.lost:
            failing, passing = (
                Threshold([*self.trials, *(Trial(size, passed) for size in self.lost)], self._sizes)
                for passed in (False, True)
            )
            low = low and min(low, floor(failing.quantile(TAIL)))
            high = high and max(high, ceil(passing.quantile(1 - TAIL)))
        return Bracket(value, low, high)

    def next_sizes(self) -> list[int]:
        """Empty after a wave that brought nothing, since the same sizes would be chosen again."""
        start = 0
        while start + wave(start) < len(self.asked):
            start += wave(start)
        if not any(self._heard[start:]) or not self.trials:
            return []
        fitting = [size for size, _ in self.trials if size < (self.too_large or 0)]
        largest = max(fitting, default=self._sizes[0]) if self.too_large else None
        return next_sizes(self.trials, len(self.asked), self._sizes, largest)[: self._room]
