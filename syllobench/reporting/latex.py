"""Blocks as LaTeX, which needs only the booktabs package."""

import re
from collections.abc import Iterator, Sequence

from . import escaping
from .blocks import Block, Cell, Heading, Table, is_text, show

_ROWS_A_PAGE = 45
# LaTeX stops when some fifty floats are waiting for a place.
_FLOATS_AT_ONCE = 16


def to_latex(blocks: Sequence[Block]) -> str:
    """Each table is a float with a caption and a label. Notes stay visible, since some qualify the numbers."""
    lines, heading, floats = [r"% Needs \usepackage{booktabs}."], "syllobench", 0
    for block in blocks:
        if isinstance(block, Heading):
            heading = block.text
        elif isinstance(block, Table):
            caption = f"{heading}: {_contents(block)}"
            for start in range(0, len(block.rows) or 1, _ROWS_A_PAGE):
                floats += 1
                part = block._replace(rows=block.rows[start : start + _ROWS_A_PAGE])
                label = f"tab:{re.sub('[^a-z0-9]+', '-', heading.lower())[:40].strip('-')}-{floats}"
                lines += _float(part, caption + ", continued" * bool(start), label)
                lines += [r"\clearpage"] * (floats % _FLOATS_AT_ONCE == 0)
        elif block:
            lines.append(rf"\noindent{{\footnotesize {escaping.latex(block)}\par}}")
    return "\n".join(lines) + "\n"


def _contents(table: Table) -> str:
    names = [" ".join(name.split()) for name in table.header]
    if any(isinstance(cell, float | tuple) for row in table.rows for cell in row):
        intervals = any(isinstance(cell, tuple) for row in table.rows for cell in row)
        return "percent" + ", with 95% intervals" * intervals
    return names[0] if "," in names[0] else f"by {names[0]}"


def _float(table: Table, caption: str, label: str) -> Iterator[str]:
    columns = "".join("l" if is_text(table, column) else "r" for column in range(len(table.header)))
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
