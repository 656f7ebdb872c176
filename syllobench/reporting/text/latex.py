"""Blocks as LaTeX floats for a paper, which need the booktabs and graphicx packages."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from ...scoring.statistics import Estimate
from . import escaping
from .blocks import Block, Cell, Heading, Table, is_text, nested, show

_ROWS_A_PAGE = 30
# LaTeX stops when some fifty floats are waiting for a place.
_FLOATS_AT_ONCE = 16
# In characters: the room in one column and in two, and the least that a column of words is wrapped to.
_ROOM, _LEAST_FOR_WORDS = {"one": 54, "two": 110}, 18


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
    """A caption is the last heading, and the notes up to the next table or heading. No note is dropped."""
    found: list[tuple[Table | None, list[str]]] = [(None, ["Scores."])]
    for block in filter(None, blocks):
        table, caption = found[-1]
        if isinstance(block, Heading):
            found.append((None, [f"{block.text.rstrip('.')}."]))
        elif not isinstance(block, Table):
            caption.append(block if block.endswith((".", ":")) else f"{block}.")
        elif table:
            found.append((block, caption[:1]))
        else:
            found[-1] = block, caption
    return [(table or Table([""], []), caption) for table, caption in found if table or len(caption) > 1]


def _float(table: Table, caption: str, label: str, width: str) -> Iterator[str]:
    """Words are wrapped to the room that the numbers leave, and a table that is still too wide is shrunk."""
    columns = range(table.names - 1, len(table.header))
    words = [column for column in columns if is_text(table, column)]
    taken = sum(_longest(table, column) + 1 for column in columns if column not in words)
    room = max(_LEAST_FOR_WORDS, (_ROOM[width] - taken) // len(words))
    alignment = "".join("l" if column in words else "r" for column in columns)
    header = [", ".join(table.header[: table.names]), *table.header[table.names :]]
    stacked = [
        r"\shortstack[r]{" + r"\\".join(map(escaping.latex, name.split("\n"))) + "}" for name in header[1:]
    ]
    if any(isinstance(cell, Estimate) for row in table.rows for cell in row):
        caption += " The small figures are the ends of each interval."
    kind = "table" if width == "one" else "table*"

    yield rf"\begin{{{kind}}}[tbp]\centering\caption{{{escaping.latex(caption)}}}\label{{{label}}}"
    yield r"\smallskip\footnotesize\tabcolsep=3pt\renewcommand{\arraystretch}{1.3}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}\toprule"
    yield " & ".join([_cell(header[0], room), *stacked]) + r" \\\midrule"
    for depth, row in nested(table):
        indent = r"\quad " * depth
        if len(row) < len(header):
            yield rf"\multicolumn{{{len(header)}}}{{@{{}}l}}{{{indent}{_cell(row[0], _ROOM[width])}}} \\"
        else:
            yield indent + " & ".join(_cell(cell, room) for cell in row) + r" \\"
    yield rf"\bottomrule\end{{tabular}}}}\end{{{kind}}}"


def _longest(table: Table, column: int) -> int:
    """An interval's small figures take the room of three characters."""
    cells = [row[column] for row in table.rows]
    lengths = [len(show(cell.value)) + 3 if isinstance(cell, Estimate) else len(show(cell)) for cell in cells]
    return max([*map(len, table.header[column].split("\n")), *lengths])


def _cell(cell: Cell, room: int) -> str:
    if isinstance(cell, Estimate):
        return f"${show(cell.value)}_{{{show(cell.low)}}}^{{{show(cell.high)}}}$".replace("{100.0}", "{100}")
    # A model's name may break after its maker's.
    wrapped = wrap(show(cell).replace("/", "/ "), room)
    lines = [escaping.latex(line.replace("/ ", "/")) for line in wrapped]
    if len(lines) > 1:
        return r"\begin{tabular}[t]{@{}l@{}}" + r"\\[-2pt]".join(lines) + r"\end{tabular}"
    return "--" if cell is None else "".join(lines)
