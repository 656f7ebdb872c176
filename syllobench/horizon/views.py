"""How a horizon is told, to people and to programs."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # They bring NumPy, which other reports do not need.
    from .estimate import Bracket
    from .search import Climb

_BANDS = 8


class Band(NamedTuple):
    sizes: str
    pairs: int
    passed: int


def stated(bracket: Bracket, unit: str = "", digits: str = "g") -> str:
    value, low, high = (one and format(one, digits) for one in bracket)
    unit = unit and f" {unit}"
    if value:
        return f"{value}{unit} ({low} to {high})"
    if low:
        return f"at least {low}{unit}"
    return f"at most {high}{unit}" if high else "unknown"


def meaning(unit: str) -> str:
    return (
        f"The horizon is the number of {unit} at which both twins of a pair are explained half the time, "
        "with its 95% interval."
    )


def left_out(climb: Climb) -> str | None:
    """What missing replies have cost the estimate."""
    if not (lost := climb.lost):
        return None
    return (
        f"Its horizon leaves out {len(lost)} of {len(lost) + len(climb.trials)} pairs, of {_span(lost)} {climb.unit}. "
        "Its interval allows for any outcome of theirs."
    )


def bands(climb: Climb) -> list[Band]:
    """Neighbouring sizes share a band, since most are asked only once or twice."""
    asked = Counter(size for size, _ in climb.trials)
    passed = Counter(size for size, solved in climb.trials if solved)
    found: list[list[int]] = []
    for size in sorted(asked):
        near = found and size <= 1.25 * found[-1][0]
        if near and sum(asked[one] for one in found[-1]) < asked.total() / _BANDS:
            found[-1].append(size)
        else:
            found.append([size])
    return [
        Band(_span(sizes), sum(asked[one] for one in sizes), sum(passed[one] for one in sizes))
        for sizes in found
    ]


def _span(sizes: list[int]) -> str:
    least, most = min(sizes), max(sizes)
    return str(least) if least == most else f"{least} to {most}"
