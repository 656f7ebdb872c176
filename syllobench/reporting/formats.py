"""The formats of a report. A new one is one entry in FORMATS."""

import json
from collections.abc import Callable

from ..options import require_choice
from .records import published
from .records.report import Report
from .records.rows import Row, rows
from .text import escaping
from .text.beside_people import likeness_fields, people_row
from .text.blocks import to_markdown
from .text.latex import to_latex
from .text.layout import layout
from .text.terminal import to_terminal


def records(report: Report) -> list[Row]:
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
    ours = rows(report)
    if report.people and not report.items:
        gained = likeness_fields(report.people, report.cards)
        ours = [*(row | gained.get(row["run"], {}) for row in ours), people_row(report.people)]
    return ours + (theirs if report.paper else [])


def _json(report: Report) -> str:
    return "[\n" + ",\n".join(map(json.dumps, records(report))) + "\n]\n"


def _csv(report: Report) -> str:
    import pandas as pd

    def cell(value: object) -> object:
        value = "; ".join(value) if isinstance(value, list) else value
        return escaping.spreadsheet(value) if isinstance(value, str) else value

    cells = [{name: cell(value) for name, value in row.items()} for row in records(report)]
    return pd.DataFrame(cells, dtype=object).to_csv(index=False, lineterminator="\n")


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
PICTURE_FORMATS = ("pdf", "svg", "png")
FIGURE_KINDS = ("gap", "size", "horizon", "map", "belief", "humans")


def figure_for(report: Report, wanted: str | None) -> str:
    """The kind of figure that was asked for or, failing that, that the other options suggest."""
    if wanted:
        require_choice("--figure", wanted, FIGURE_KINDS)
        return wanted
    scales = {card.manifest.task.scale for card in report.cards}
    sized = len(scales) == 1 and (scale := scales.pop()) and list(report.by) in ([], [scale.tag])
    suggested = {
        "humans": report.people,
        "horizon": not report.comparable,
        "size": sized,
        "map": report.key == "form",
        "belief": "belief" in report.by,
    }
    return next((kind for kind, fits in suggested.items() if fits), "gap")
