"""Stored runs from Python: reports, figures and comparisons."""

from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..options import require_choice
from ..regression.history import load_history, night_row
from ..reporting.formats import FORMATS
from ..reporting.records.changes import comparison_record, contrast_records
from ..reporting.records.conditions import contrasted
from ..reporting.records.report import Report
from ..reporting.records.rows import records
from ..runs.store import REPORTS
from ..scoring.loading import compare_folders, load_whole
from ..scoring.people import read_people
from .result import Where, folders_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Keys = str | Sequence[str] | None


def report(
    *runs: Where, by: Keys = None, items: bool = False, full: bool = False, humans: Where | None = None
) -> "DataFrame":
    """The rows of `syllobench report --format json`. With no runs, of everything under `reports/`."""
    from pandas import DataFrame

    return DataFrame(records(_report(runs, by, humans, items=items, full=full)))


def render(
    *runs: Where,
    format: str,
    by: Keys = None,
    items: bool = False,
    full: bool = False,
    detail: bool = False,
    columns: Keys = None,
    width: str = "one",
    paper: bool = False,
    humans: Where | None = None,
) -> str:
    """A report in any of the command line's text formats."""
    require_choice("format", format, FORMATS)
    shape = {"items": items, "full": full, "detail": detail, "paper": paper}
    return FORMATS[format](_report(runs, by, humans, columns=columns or (), width=width, **shape))


def figure(
    *runs: Where, kind: str | None = None, by: Keys = None, width: str = "one", humans: Where | None = None
) -> "Figure":
    """A Matplotlib figure, as `syllobench report --figure KIND` draws it."""
    from ..reporting.figures.charts import draw

    return draw(_report(runs, by, humans, width=width), kind)


def contrasts(*runs: Where, by: str | None = None) -> "DataFrame":
    """The rows of `syllobench compare --by KEY --format json`."""
    from pandas import DataFrame

    by, found = contrasted(load_whole(folders_of(runs)), by)
    return DataFrame(contrast_records(found, by))


def compare(old: Where, new: Where) -> dict[str, Any]:
    """The record of `syllobench compare --format json`."""
    # A suite's result stands for the folder that holds its parts.
    before, after = (Path(commonpath(folders_of([side]))) for side in (old, new))
    return comparison_record(compare_folders(before, after))


def history(folder: Where = REPORTS) -> "DataFrame":
    """The rows of `syllobench history --format json`."""
    from pandas import DataFrame

    return DataFrame(map(night_row, load_history(Path(folder))))


def _report(runs: Sequence[Where], by: Keys, humans: Where | None, **options: Any) -> Report:
    people = read_people(Path(humans)) if humans else None
    return Report(load_whole(folders_of(runs)), by or (), people=people, **options)
