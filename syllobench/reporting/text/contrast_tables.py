"""Many comparisons, as a table."""

from collections.abc import Sequence

from ...scoring.contrasts import Contrast
from ...scoring.statistics import LEVEL
from .blocks import Block, Heading, Table

_MINUS = "\N{MINUS SIGN}"


def contrast_blocks(found: Sequence[Contrast], by: str, level: float = LEVEL) -> list[Block]:
    rows = [
        (
            one.within,
            f"{one.new} {_MINUS} {one.old}",
            one.paired,
            one.change.accuracy,
            one.change.difference,
            f"{one.change.p_value:.2g}",
            f"{one.p_adjusted:.2g}*" if one.real else f"{one.p_adjusted:.2g}",
        )
        for one in found
    ]
    header = ("within", f"{by}s", "items", "accuracy", "points\n(interval)", "p", "adjusted\np")
    return [
        Heading(f"Differences between {by}s"),
        Table(header, rows, names=2),
        "Paired by problem. Each p is two-sided, with the form as the unit, and is adjusted for all the table's "
        f"tests by Holm's method; * marks {level} or less. The intervals are widened to match "
        f"({100 * found[0].change.confidence:.4g}%), so those that are marked leave out zero.",
    ]
