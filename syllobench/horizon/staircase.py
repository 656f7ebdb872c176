"""Chooses the sizes to try next, so that nearly all of them lie close to the subject's threshold."""

from collections.abc import Sequence

from .estimate import TAIL, Threshold, Trial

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


def next_sizes(trials: Sequence[Trial], asked: int, sizes: range) -> list[int]:
    """Empty when enough is known. `asked` counts the trials whose outcome is missing too."""
    count = wave(asked)
    if not trials:
        return [min(round(sizes[0] * _FIRST_STEP**step), sizes[-1]) for step in range(count)]
    threshold = Threshold(trials, sizes)
    low, high = threshold.quantile(TAIL), threshold.quantile(1 - TAIL)
    least, most = threshold.tried
    if (high < least == sizes[0]) or (low > most == sizes[-1]):
        return []
    if high < low * _NARROW_ENOUGH and len(trials) >= _ENOUGH_FOR_NARROW:
        return []
    passed = max((trial.size for trial in trials if trial.passed), default=sizes[0])
    # Spread as widely as the doubt is, which also shows how steep the curve is.
    wanted = [
        min(threshold.quantile((place + 0.5) / count), passed * _CLIMB ** ((place + 1) / count))
        for place in range(count)
    ]
    return [max(sizes[0], min(round(size), sizes[-1])) for size in wanted]
