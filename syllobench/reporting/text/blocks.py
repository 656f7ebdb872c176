"""Headings, tables and notes, and their Markdown."""

from collections.abc import Iterator, Sequence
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
    names: int = 1
    """How many columns name a row. All but the last are shown only where they change."""


class Note(str):
    """Says how to read a table, or where it comes from. A plain string is a finding."""


class Caution(str):
    """Qualifies the scores."""


Block = Heading | Table | str


def show(cell: Cell, dash: str = "-") -> str:
    if isinstance(cell, Estimate):
        low, high = (f"{100 * bound:.1f}".replace("100.0", "100") for bound in (cell.low, cell.high))
        return f"{100 * cell.value:.1f} ({low}{' to ' if cell.low < 0 else dash}{high})"
    if isinstance(cell, float):
        return f"{100 * cell:.1f}"
    return "-" if cell is None else str(cell)


def is_text(table: Table, column: int) -> bool:
    """Whether it holds words. A number that comes as text, such as a price, is still a number."""
    cells = [row[column] for row in table.rows]
    return column < table.names or any(isinstance(cell, str) and cell[:1].isalpha() for cell in cells)


def without_repeats(table: Table) -> Iterator[Sequence[Cell]]:
    """Its rows, with a name left blank where it and those before it are as in the row above."""
    above: Sequence[Cell] = ()
    for row in table.rows:
        same = max(count for count in range(table.names) if row[:count] == above[:count] or not count)
        yield (*[""] * same, *row[same:])
        above = row


def nested(table: Table) -> Iterator[tuple[int, Sequence[Cell]]]:
    """Its rows with one column of names, each with how far to indent it. An outer name is a row of its own."""
    last = table.names - 1
    for row in without_repeats(table):
        yield from ((depth, [row[depth]]) for depth in range(last) if row[depth])
        yield last, row[last:]


def to_markdown(blocks: Sequence[Block]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(escaping.markdown(show(cell)) for cell in cells)} |"

    def draw(block: Block) -> str:
        if isinstance(block, Heading):
            return f"## {escaping.markdown(block.text)}"
        if isinstance(block, Table):
            rules = ["---|" if is_text(block, column) else "--:|" for column in range(len(block.header))]
            return "\n".join([line(block.header), "|" + "".join(rules), *map(line, without_repeats(block))])
        return escaping.markdown(block)

    return "\n\n".join(draw(block) for block in blocks if block) + "\n"
