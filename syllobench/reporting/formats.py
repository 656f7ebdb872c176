"""The formats of a report. A new one is one entry in FORMATS."""

import json
from collections.abc import Callable

from . import escaping, published
from .blocks import to_latex, to_markdown, to_terminal
from .layout import layout
from .report import Report
from .rows import Row, rows


def _records(report: Report) -> list[Row]:
    theirs = [
        {
            "run": published.TITLE,
            "model": model,
            "surface": surface,
            "simple_accuracy": simple,
            "diagram_accuracy": diagram,
        }
        for model, surface, simple, diagram in published.FIGURES
    ]
    return rows(report) + (theirs if report.paper else [])


def _json(report: Report) -> str:
    return "[\n" + ",\n".join(map(json.dumps, _records(report))) + "\n]\n"


def _csv(report: Report) -> str:
    import pandas as pd

    def cell(value: object) -> object:
        value = "; ".join(value) if isinstance(value, list) else value
        return escaping.spreadsheet(value) if isinstance(value, str) else value

    records = [{name: cell(value) for name, value in row.items()} for row in _records(report)]
    return pd.DataFrame(records, dtype=object).to_csv(index=False, lineterminator="\n")


def _html(report: Report) -> str:
    from .html import render

    return render(report)


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": lambda report: to_terminal(layout(report)),
    "json": _json,
    "csv": _csv,
    "markdown": lambda report: to_markdown(layout(report)),
    "latex": lambda report: to_latex(layout(report)),
    "html": _html,
}
