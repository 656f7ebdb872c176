"""Blocks in a terminal, where a table must fit the width and keep its names."""

from collections.abc import Sequence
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
from .blocks import Block, Cell, Heading, Note, Table, is_text, nested, show, without_repeats

_LEAST_FOR_WORDS = 16
_BETWEEN_COLUMNS = 2


def to_terminal(blocks: Sequence[Block], *, colour: bool = False, width: int = 80) -> str:
    page = StringIO()
    screen = Console(file=page, width=width, force_terminal=colour, highlight=False)
    for block in _with_rounding_noted(blocks):
        if isinstance(block, Heading):
            screen.print(Text(f"\n{escaping.one_line(block.text)}", style="bold"))
        elif isinstance(block, Table):
            grid, least = _grid(block, width)
            # Lines that overflow are better than a table that has lost its names.
            screen.width = max(width, least)
            screen.print("", grid, "", sep="\n")
            screen.width = width
        else:
            screen.print(Text(escaping.one_line(block)))
    lines = [line.rstrip() for line in page.getvalue().strip("\n").split("\n")]
    return "".join(f"{line}\n" for before, line in pairwise(["", *lines]) if line or before)


def _crowded(table: Table) -> bool:
    return any(sum(isinstance(cell, Estimate) for cell in row) > 1 for row in table.rows)


def _with_rounding_noted(blocks: Sequence[Block]) -> Sequence[Block]:
    """Once, in the note under the first table whose intervals are rounded."""
    for place, (table, note) in enumerate(pairwise(blocks), 1):
        if isinstance(table, Table) and isinstance(note, Note) and _crowded(table):
            return [*blocks[:place], f"{note} Intervals are rounded outwards.", *blocks[place + 1 :]]
    return blocks


def _grid(table: Table, room: int) -> tuple[Grid, int]:
    """With the least width that it needs. If the names do not fit side by side, each goes under the one before."""
    crowded = _crowded(table)
    header = [escaping.printable(name) for name in table.header]
    widths = [
        max([*map(cell_len, name.split("\n")), *(_cell(row[column], crowded).cell_len for row in table.rows)])
        for column, name in enumerate(header)
    ]
    first, rows = 0, [(0, row) for row in without_repeats(table)]
    if sum(widths) + _BETWEEN_COLUMNS * (len(widths) - 1) > room:
        first, rows = table.names - 1, list(nested(table))
        header[first] = "\n".join("  " * depth + header[depth] for depth in range(table.names))
        widths[first] = max(widths[: table.names])

    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
    least = 2 * first - _BETWEEN_COLUMNS
    for column in range(first, len(header)):
        words = is_text(table, column)
        left = words or any(isinstance(row[column], Estimate) for row in table.rows)
        grid.add_column(
            Text(header[column]), justify="left" if left else "right", overflow="fold", no_wrap=not words
        )
        least += _BETWEEN_COLUMNS + (min(widths[column], _LEAST_FOR_WORDS) if words else widths[column])
    for depth, row in rows:
        name, *rest = (_cell(cell, crowded) for cell in row)
        grid.add_row(Padding(name, (0, 0, 0, 2 * depth)) if depth else name, *rest)
    return grid, least


def _cell(cell: Cell, crowded: bool) -> Text:
    """Several intervals fit on a line only in whole points, rounded outwards."""
    if crowded and isinstance(cell, Estimate):
        low, high = floor(100 * cell.low), ceil(100 * cell.high)
        return Text.assemble(show(cell.value), (f" ({low}{' to ' if low < 0 else '-'}{high})", "dim"))
    return Text(escaping.one_line(show(cell)))
