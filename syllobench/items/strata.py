"""Choosing evenly among kinds."""

from collections.abc import Callable, Hashable, Iterable
from itertools import cycle, islice, zip_longest
from typing import TypeVar

T = TypeVar("T")


def evenly(
    options: Iterable[T], kind: Callable[[T], Hashable], count: int, *, repeat: bool = False
) -> list[T]:
    """One of each kind in turn. A kind that runs out is passed over or, with `repeat`, begun again."""
    kinds: dict[Hashable, list[T]] = {}
    for one in options:
        kinds.setdefault(kind(one), []).append(one)
    turns = zip_longest(*(map(cycle, kinds.values()) if repeat else kinds.values()))
    return list(islice((one for turn in turns for one in turn if one is not None), count))
