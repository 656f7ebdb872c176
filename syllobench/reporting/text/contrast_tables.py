"""Many comparisons, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from ...scoring.contrasts import LEVEL, Contrast
from ..records.rows import spread
from .blocks import Block, Heading, Table


def contrast_blocks(found: Sequence[Contrast], by: str) -> list[Block]:
    rows = [
        (
            one.within * (not before or before.within != one.within),
            f"{one.new} less {one.old}",
            one.paired,
            one.change.accuracy,
            one.change.difference,
            f"{one.change.p_value:.2g}",
            f"{one.p_adjusted:.2g}{'*' * (one.p_adjusted <= LEVEL)}",
        )
        for before, one in zip([None, *found], found, strict=False)
    ]
    header = ("within", f"{by}s", "items", "accuracy", "points\n(95% interval)", "p", "adjusted\np")
    return [
        Heading(f"Differences between {by}s"),
        Table(header, rows, wide=True, names=2),
        f"Paired by problem. Each p is exact and two-sided, with the form as the unit, and is adjusted for the "
        f"table's {len(rows)} test{'s' * (len(rows) > 1)} by Holm's method; * marks {LEVEL} or less. "
        "The intervals are not adjusted.",
    ]


def contrast_records(found: Sequence[Contrast], by: str) -> list[dict[str, Any]]:
    return [
        {
            "by": by,
            "within": one.within,
            "old": one.old,
            "new": one.new,
            "paired": one.paired,
            "accuracy": one.change.accuracy,
            "old_accuracy": one.change.old,
            "new_accuracy": one.change.new,
            **spread("difference", one.change.difference),
            "p_value": one.change.p_value,
            "p_adjusted": one.p_adjusted,
        }
        for one in found
    ]
