"""Headings, tables and notes, and their Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

from ...scoring.statistics import Estimate
from . import escaping

Cell = str | int | float | Estimate | None
"""An int is a count; a float or an estimate is a share, shown as a percentage."""


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    wide: bool = False
    """Its labels need more than 80 columns."""
    names: int = 1
    """How many columns name a row. An empty one is as in the row above."""
    split: int = 0
    """The column at which to begin a second table, if there is no room for one."""


Block = Heading | Table | str


def show(cell: Cell, dash: str = "-") -> str:
    if isinstance(cell, Estimate):
        low, high = (f"{100 * bound:.1f}".replace("100.0", "100") for bound in (cell.low, cell.high))
        return f"{100 * cell.value:.1f} ({low}{' to ' if cell.low < 0 else dash}{high})"
    if isinstance(cell, float):
        return f"{100 * cell:.1f}"
    return "-" if cell is None else str(cell)


def is_text(table: Table, column: int) -> bool:
    return column == 0 or all(isinstance(row[column], str | None) for row in table.rows)


def parts(table: Table) -> list[Table]:
    """As two tables, each with the names."""
    names, split = table.names, table.split
    return [
        table._replace(header=cut(table.header), rows=[cut(row) for row in table.rows], split=0)
        for cut in (lambda row: row[:split], lambda row: (*row[:names], *row[split:]))
    ]


def to_markdown(blocks: Sequence[Block]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(escaping.markdown(show(cell)) for cell in cells)} |"

    def draw(block: Block) -> str:
        if isinstance(block, Heading):
            return f"## {escaping.markdown(block.text)}"
        if isinstance(block, Table):
            rule = "|" + "".join(
                "---|" if is_text(block, column) else "--:|" for column in range(len(block.header))
            )
            return "\n".join([line(block.header), rule, *map(line, block.rows)])
        return escaping.markdown(block)

    return "\n\n".join(map(draw, blocks)) + "\n"
