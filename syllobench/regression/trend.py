"""The history of checks, in each format."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from io import StringIO

from ..reporting.text.escaping import one_line, spreadsheet
from .history import Night, night_row
from .series import COLUMNS, Series, cells, series_of


def _table(nights: Sequence[Night]) -> str:
    """Padded by hand, since Rich takes over a second to draw a year of six models."""

    def lines(series: Series) -> Iterator[str]:
        rows = [COLUMNS, *map(cells, series.nights)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield one_line(f"{series.title}: {series.details}" if series.details else series.title)
        for row in rows:
            padded = (
                f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>><", widths, strict=True)
            )
            yield "  ".join(padded).rstrip()

    return "\n\n".join("\n".join(lines(series)) for series in series_of(nights)) + "\n"


def _json(nights: Sequence[Night]) -> str:
    return "[\n" + ",\n".join(json.dumps(night_row(night)) for night in nights) + "\n]\n"


def _csv(nights: Sequence[Night]) -> str:
    """Without pandas, which takes longer to import than this takes to write."""
    page, rows = StringIO(), list(map(night_row, nights))
    writer = csv.writer(page, lineterminator="\n")
    writer.writerows(rows[:1])
    for row in rows:
        values = ("; ".join(value) if isinstance(value, list) else value for value in row.values())
        writer.writerow(spreadsheet(value) if isinstance(value, str) else value for value in values)
    return page.getvalue()


def _html(nights: Sequence[Night]) -> str:
    from .page import render_history

    return render_history(nights)


HISTORY_FORMATS: dict[str, Callable[[Sequence[Night]], str]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
    "html": _html,
}
