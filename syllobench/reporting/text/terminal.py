"""Blocks in a terminal, where a table must fit the width and keep its names."""

from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import pairwise
from math import ceil, floor

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from ...scoring.statistics import Estimate
from . import escaping
from .blocks import Block, Cell, Heading, Table, is_text, parts, show

_WIDEST = 160
_LEAST_FOR_WORDS = 12
_BETWEEN_COLUMNS = 2


def to_terminal(blocks: Sequence[Block], *, colour: bool = False, width: int = 80) -> str:
    page = StringIO()
    screen = Console(file=page, width=width, force_terminal=colour, highlight=False)
    for block in blocks:
        if isinstance(block, Heading):
            screen.print(Text(f"\n{escaping.one_line(block.text)}", style="bold"))
        elif isinstance(block, Table):
            # A terminal has the width that it has, but a file can take a wide table whole.
            room = _WIDEST if block.wide and not colour else width
            for part in parts(block) if block.split and _too_wide(block, room) else [block]:
                nested = part.names if _too_wide(part, room) else 1
                # Lines that overflow are better than a table that has lost its names.
                screen.width = max(room, _least_width(part, nested))
                screen.print("", _grid(part, nested), "", sep="\n")
            screen.width = width
        else:
            screen.print(Text(escaping.one_line(block)))
    lines = [line.rstrip() for line in page.getvalue().strip("\n").split("\n")]
    return "".join(f"{line}\n" for before, line in pairwise(["", *lines]) if line or before)


def _too_wide(table: Table, room: int) -> bool:
    return sum(_widths(table)) + _BETWEEN_COLUMNS * (len(table.header) - 1) > room


def _least_width(table: Table, nested: int) -> int:
    least = [
        min(width, _LEAST_FOR_WORDS) if is_text(table, column) else width
        for column, width in enumerate(_widths(table))
    ]
    least[:nested] = [max(least[:nested]) + 2 * (nested - 1)]
    return sum(least) + _BETWEEN_COLUMNS * (len(least) - 1)


def _widths(table: Table) -> list[int]:
    crowded = _crowded(table)
    return [
        max([*map(cell_len, name.split("\n")), *(_cell(row[column], crowded).cell_len for row in table.rows)])
        for column, name in enumerate(table.header)
    ]


def _grid(table: Table, nested: int) -> Grid:
    """The first `nested` columns become one, in which each name is indented under the one before."""
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
    names = [escaping.printable(name) for name in table.header]
    grid.add_column(Text("\n".join("  " * depth + names[depth] for depth in range(nested))), overflow="fold")
    for column in range(nested, len(names)):
        grid.add_column(
            Text(names[column]),
            justify="right" if all(isinstance(row[column], int | None) for row in table.rows) else "left",
            overflow="fold",
            no_wrap=not is_text(table, column),
        )
    crowded = _crowded(table)
    for depth, (name, *rest) in _indented(table.rows, nested):
        first = Padding(_cell(name, crowded), (0, 0, 0, 2 * depth)) if depth else _cell(name, crowded)
        grid.add_row(first, *(_cell(cell, crowded) for cell in rest))
    return grid


def _indented(rows: Sequence[Sequence[Cell]], nested: int) -> Iterator[tuple[int, Sequence[Cell]]]:
    for row in rows:
        yield from ((depth, [row[depth]]) for depth in range(nested - 1) if row[depth])
        yield nested - 1, row[nested - 1 :]


def _crowded(table: Table) -> bool:
    """Several intervals fit on a line only in whole points, rounded outwards."""
    return any(sum(isinstance(cell, Estimate) for cell in row) > 2 for row in table.rows)


def _cell(cell: Cell, crowded: bool) -> Text:
    if crowded and isinstance(cell, Estimate):
        interval = f" ({floor(100 * cell.low)}-{ceil(100 * cell.high)})"
        return Text.assemble(show(cell.value), (interval, "dim"))
    return Text(escaping.one_line(show(cell)))
