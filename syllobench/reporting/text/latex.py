"""Blocks as LaTeX, which needs only the booktabs package."""

import re
from collections.abc import Iterator, Sequence

from . import escaping
from .blocks import Block, Cell, Heading, Table, is_text, parts, show

_ROWS_A_PAGE = 45
# LaTeX stops when some fifty floats are waiting for a place.
_FLOATS_AT_ONCE = 16
# In characters: the most for a line of a table, and for a column of words that is not wrapped.
_WIDEST, _LONGEST_LINE = 135, 45


def to_latex(blocks: Sequence[Block]) -> str:
    """Each table is a float with a caption and a label. Notes stay visible, since some qualify the numbers."""
    lines, heading, floats = [r"% Needs \usepackage{booktabs}."], "syllobench", 0
    for block in (part for whole in blocks for part in _fitted(whole)):
        if isinstance(block, Heading):
            heading = block.text
        elif isinstance(block, Table):
            caption = f"{heading}: {_contents(block)}"
            size = _rows_a_page(block)
            for start in range(0, len(block.rows) or 1, size):
                floats += 1
                part = block._replace(rows=_page(block, start, size))
                label = f"tab:{_slug(heading)}:{_slug(block.header[0])}-{floats}"
                lines += _float(part, caption + ", continued" * bool(start), label)
                lines += [r"\clearpage"] * (floats % _FLOATS_AT_ONCE == 0)
        elif block:
            lines.append(rf"\noindent{{\footnotesize {escaping.latex(block)}\par}}")
    return "\n".join(lines) + "\n"


def _slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower())[:40].strip("-")


def _fitted(block: Block) -> Sequence[Block]:
    if not (isinstance(block, Table) and block.split):
        return [block]
    width = sum(min(_LONGEST_LINE, _longest(block, column)) + 2 for column in range(len(block.header)))
    return parts(block) if width > _WIDEST else [block]


def _longest(table: Table, column: int) -> int:
    return max(map(len, [*table.header[column].split("\n"), *(show(row[column]) for row in table.rows)]))


def _rows_a_page(table: Table) -> int:
    longest = max(_longest(table, column) for column in range(len(table.header)))
    return max(1, _ROWS_A_PAGE // (1 if longest <= _LONGEST_LINE else 1 + longest // 35))


def _page(table: Table, start: int, size: int) -> list[Sequence[Cell]]:
    """Its first row has all its names, though they are as on the page before."""
    rows = list(table.rows[start : start + size])
    if start:
        above = table.rows[start::-1]
        names = [
            next((row[column] for row in above if row[column] != ""), "") for column in range(table.names)
        ]
        rows[0] = (*names, *rows[0][table.names :])
    return rows


def _alignment(table: Table, column: int) -> str:
    if not is_text(table, column):
        return "r"
    return r"p{0.45\linewidth}" if _longest(table, column) > _LONGEST_LINE else "l"


def _contents(table: Table) -> str:
    names = [" ".join(name.split()) for name in table.header]
    if any(isinstance(cell, float | tuple) for row in table.rows for cell in row):
        intervals = any(isinstance(cell, tuple) for row in table.rows for cell in row)
        return "percent" + ", with 95% intervals" * intervals
    if table.wide:
        return "counts" if isinstance(table.rows[0][-1], int) else ", ".join(names[table.names :])
    return names[0] if "," in names[0] else f"by {names[0]}"


def _float(table: Table, caption: str, label: str) -> Iterator[str]:
    columns = "".join(_alignment(table, column) for column in range(len(table.header)))
    header = [
        r"\shortstack{" + r"\\".join(map(escaping.latex, name.split("\n"))) + "}" for name in table.header
    ]
    size = r"\scriptsize\tabcolsep=3pt" if table.wide else r"\footnotesize\tabcolsep=4pt"
    yield rf"\begin{{table}}[htbp]\centering\caption{{{escaping.latex(caption)}.}}\label{{{label}}}"
    # The box keeps a table that is wider than the text in the middle of the page.
    yield rf"{size}\makebox[\linewidth]{{\begin{{tabular}}{{{columns}}}"
    yield from (r"\toprule", " & ".join(header) + r" \\", r"\midrule", *map(_line, table.rows))
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _line(cells: Sequence[Cell]) -> str:
    shown = (escaping.latex(cell) if isinstance(cell, str) else show(cell, dash="--") for cell in cells)
    return " & ".join(shown) + r" \\"
