"""The formats of a report. A new one is one entry in FORMATS."""

from collections.abc import Callable

from .records.report import Report
from .records.rows import records
from .text.blocks import to_markdown
from .text.exports import to_csv, to_json
from .text.latex import to_latex
from .text.layout import layout
from .text.terminal import to_terminal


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
