"""The tables that the text formats and the page both show."""

from collections.abc import Sequence

from ..scoring.judge import Verdict
from ..scoring.measures import Resemblance, fault_counts
from . import published
from .blocks import Table

PAPER_TABLE = Table(published.Figure._fields, published.FIGURES)


def fault_table(verdicts: Sequence[Verdict]) -> Table:
    rows = [(fault, count, count / len(verdicts)) for fault, count in fault_counts(verdicts)]
    return Table(("fault", "items", "percent"), rows)


def heuristic_table(found: Sequence[Resemblance]) -> Table:
    header = ("heuristic", "model's\nerrors", "heuristic's\nerrors", "shared\nerrors", "correlation\n(phi)")
    rows = [(*one[:4], None if one.correlation is None else f"{one.correlation:.2f}") for one in found]
    return Table(header, rows)
