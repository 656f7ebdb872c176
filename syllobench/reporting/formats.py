"""The formats of a report. A new one is one entry in FORMATS."""

import csv
import json
from collections.abc import Callable, Mapping, Sequence
from io import StringIO

from .records.report import Report
from .records.rows import records
from .text.blocks import to_markdown
from .text.escaping import spreadsheet
from .text.latex import to_latex
from .text.layout import layout
from .text.terminal import to_terminal


def to_json(rows: Sequence[Mapping[str, object]]) -> str:
    """A row to a line."""
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def to_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The header has every field of any row."""
    file, fields = StringIO(), dict.fromkeys(field for row in rows for field in row)
    lines = csv.writer(file, lineterminator="\n")
    lines.writerow(map(_cell, fields))
    lines.writerows([_cell(row.get(field)) for field in fields] for row in rows)
    return file.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    return spreadsheet(value) if isinstance(value, str) else value


def _html(report: Report) -> str:
    from .html import render

    return render(report)


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": lambda report: to_terminal(layout(report)),
    "json": lambda report: to_json(records(report)),
    "csv": lambda report: to_csv(records(report)),
    "markdown": lambda report: to_markdown(layout(report)),
    "latex": lambda report: to_latex(layout(report), report.width),
    "html": _html,
}
PICTURE_FORMATS = ("pdf", "svg", "png")
