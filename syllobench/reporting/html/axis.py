"""A true axis of sizes. Places are shares of its length, so that one chart fits any screen."""

from collections.abc import Sequence
from typing import NamedTuple

# How far apart two labels must be, on a phone and on a wide screen.
_NARROW, _WIDE = 0.1, 0.04
_MARGIN = 0.04


class Tick(NamedTuple):
    size: int
    place: float
    labelled: str
    """On which screens: "all", "wide" or none."""


def ticks(sizes: Sequence[int]) -> list[Tick]:
    """The sizes are in order. The last and the first are labelled before any other."""
    first, last = sizes[0], sizes[-1]
    place = {
        size: _MARGIN + (1 - 2 * _MARGIN) * (size - first) / (last - first) if last > first else 0.5
        for size in sizes
    }
    labelled: dict[int, str] = {}
    for screens, room in (("all", _NARROW), ("wide", _WIDE)):
        for size in (last, *sizes):
            if all(abs(place[size] - place[other]) >= room for other in labelled):
                labelled[size] = screens
    return [Tick(size, place[size], labelled.get(size, "")) for size in sizes]
