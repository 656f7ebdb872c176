"""Headings, tables and notes, and how each text format draws them."""

from collections.abc import Sequence
from io import StringIO
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ..scoring.statistics import Estimate
from . import escaping

_WIDEST = 160

Cell = str | int | float | Estimate | None
"""An int is a count; a float or an estimate is a share, shown as a percentage."""


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    wide: bool = False
    """Its labels need more than 80 columns."""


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


def to_terminal(blocks: Sequence[Block], *, colour: bool = False, width: int = 80) -> str:
    page = StringIO()
    screen = Console(file=page, width=width, force_terminal=colour, highlight=False)
    for block in blocks:
        if isinstance(block, Heading):
            screen.print(Text(f"\n{escaping.one_line(block.text)}", style="bold"))
        elif isinstance(block, Table):
            # A terminal has the width that it has, but a file can take a wide table whole.
            screen.width = _WIDEST if block.wide and not colour else width
            screen.print("", _grid(block), "", sep="\n")
            screen.width = width
        else:
            screen.print(Text(escaping.one_line(block)))
    lines = [line.rstrip() for line in page.getvalue().strip("\n").split("\n")]
    return "".join(f"{line}\n" for before, line in pairwise(["", *lines]) if line or before)


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
    for column, name in enumerate(table.header):
        counts = column > 0 and all(isinstance(row[column], int | None) for row in table.rows)
        grid.add_column(
            Text(escaping.printable(name)),
            justify="right" if counts else "left",
            overflow="fold",
            no_wrap=not is_text(table, column),
        )
    # Several intervals fit on a line only in whole points, rounded outwards.
    crowded = any(sum(isinstance(cell, Estimate) for cell in row) > 2 for row in table.rows)

    def draw(cell: Cell) -> Text:
        if crowded and isinstance(cell, Estimate):
            interval = f" ({floor(100 * cell.low)}-{ceil(100 * cell.high)})"
            return Text.assemble(show(cell.value), (interval, "dim"))
        return Text(escaping.one_line(show(cell)))

    for row in table.rows:
        grid.add_row(*map(draw, row))
    return grid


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
