"""Blocks as LaTeX floats for a paper, which need the booktabs and graphicx packages."""

import re
from collections.abc import Iterator, Sequence

from ...scoring.statistics import Estimate
from . import escaping
from .blocks import Block, Cell, Heading, Table, is_text, nested, show

_ROWS_A_PAGE = 40
# LaTeX stops when some fifty floats are waiting for a place.
_FLOATS_AT_ONCE = 16
# In characters: the room in one column and in two, and the least that a column of words is wrapped to.
_ROOM, _LEAST_FOR_WORDS = {"one": 54, "two": 110}, 14


def to_latex(blocks: Sequence[Block], width: str = "one") -> str:
    floats: list[str] = []
    for table, caption in _captioned(blocks):
        name = re.sub("[^a-z0-9]+", "-", caption[0].lower())[:40].strip("-")
        for start in range(0, len(table.rows) or 1, _ROWS_A_PAGE):
            page = table._replace(rows=table.rows[start : start + _ROWS_A_PAGE])
            words = [caption[0], "Continued."] if start else caption
            floats.append("\n".join(_float(page, " ".join(words), f"tab:{name}-{len(floats) + 1}", width)))
            if len(floats) % _FLOATS_AT_ONCE == 0:
                floats[-1] += "\n\\clearpage"
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *floats]) + "\n"


def _captioned(blocks: Sequence[Block]) -> list[tuple[Table, list[str]]]:
    """A caption has the heading over its table, then the notes before and after it, up to the next heading."""
    found: list[tuple[Table, list[str]]] = []
    heading = "Scores."
    caption, used = [heading], False
    for block in blocks:
        if isinstance(block, Heading):
            if not used and len(caption) > 1:
                found.append((Table(("",), []), caption))
            heading = f"{block.text.rstrip('.')}."
            caption, used = [heading], False
        elif isinstance(block, Table):
            caption, used = [heading] if used else caption, True
            found.append((block, caption))
        elif block:
            caption.append(block)
    if not used and len(caption) > 1:
        found.append((Table(("",), []), caption))
    return found


def _float(table: Table, caption: str, label: str, width: str) -> Iterator[str]:
    """A table that cannot be wrapped into one column takes both, and one too wide for those is shrunk."""
    rows, columns = list(nested(table)), range(table.names - 1, len(table.header))
    needs = {column: _longest(table, column) for column in columns}
    words = [column for column in columns if is_text(table, column)]
    for_numbers = sum(need for column, need in needs.items() if column not in words) + 1.5 * len(needs)
    if for_numbers + sum(min(needs[column], _LEAST_FOR_WORDS) for column in words) > _ROOM["one"]:
        width = "two"
    for_each = max(_LEAST_FOR_WORDS, (_ROOM[width] - for_numbers) / len(words))
    alignment = dict.fromkeys(columns, "r")
    for column in words:
        alignment[column] = "l" if needs[column] <= for_each else f"p{{{for_each / 2:.1f}em}}"
    header = [", ".join(table.header[: table.names]), *table.header[table.names :]]
    stacked = [
        r"\shortstack[r]{" + r"\\".join(map(escaping.latex, name.split("\n"))) + "}" for name in header[1:]
    ]
    if any(isinstance(cell, Estimate) for row in table.rows for cell in row):
        caption += " The small figures are the ends of each interval."
    kind = "table" if width == "one" else "table*"

    yield rf"\begin{{{kind}}}[tbp]\centering\caption{{{escaping.latex(caption)}}}\label{{{label}}}"
    yield r"\footnotesize\tabcolsep=3pt\renewcommand{\arraystretch}{1.25}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{@{{}}{''.join(alignment.values())}@{{}}}}\toprule"
    yield " & ".join([_cell(header[0]), *stacked]) + r" \\\midrule"
    for depth, row in rows:
        line = r"\quad " * depth + " & ".join(map(_cell, row))
        if len(row) < len(header):
            line = rf"\multicolumn{{{len(header)}}}{{@{{}}l}}{{{line}}}"
        yield line + r" \\"
    yield rf"\bottomrule\end{{tabular}}}}\end{{{kind}}}"


def _longest(table: Table, column: int) -> int:
    """An interval's small figures take the room of three characters."""
    cells = [row[column] for row in table.rows]
    lengths = [len(show(cell.value)) + 3 if isinstance(cell, Estimate) else len(show(cell)) for cell in cells]
    return max([*map(len, table.header[column].split("\n")), *lengths])


def _cell(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return f"${show(cell.value)}_{{{show(cell.low)}}}^{{{show(cell.high)}}}$".replace("{100.0}", "{100}")
    return "--" if cell is None else escaping.latex(show(cell)).replace("/", r"/\allowbreak ")
