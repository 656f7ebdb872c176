"""The tables that the text formats and the page both show."""

from collections.abc import Mapping, Sequence

from ...scoring.judge import Verdict
from ...scoring.measures import Resemblance, decision_counts, fault_counts, task_measures
from ..records import published
from ..records.report import Key
from .blocks import Table

PAPER_TABLE = Table(published.Figure._fields, published.FIGURES)


def fault_table(verdicts: Sequence[Verdict]) -> Table:
    rows = [(fault, count, count / len(verdicts)) for fault, count in fault_counts(verdicts)]
    return Table(("fault", "items", "percent"), rows)


def heuristic_table(found: Sequence[Resemblance]) -> Table:
    header = ("heuristic", "model's\nerrors", "heuristic's\nerrors", "shared\nerrors", "correlation\n(phi)")
    rows = [(*one[:4], None if one.correlation is None else f"{one.correlation:.2f}") for one in found]
    return Table(header, rows)


def measure_table(by: str, groups: Mapping[Key, Sequence[Verdict]]) -> Table | None:
    """The task's own headline scores, if it has any."""
    shares = {
        key: {one.label.lower(): share for one, share in task_measures(group) if one.headline}
        for key, group in groups.items()
    }
    labels = next(iter(shares.values()))
    return Table((by, *labels), [(key, *row.values()) for key, row in shares.items()]) if labels else None


def decision_table(verdicts: Sequence[Verdict]) -> Table:
    counts = decision_counts(verdicts)
    right = {
        verdict.item.form: {verdict.item.task.code(verdict.problem, one) for one in verdict.truth.decisions}
        for verdict in {verdict.item.form: verdict for verdict in verdicts}.values()
    }
    codes = list(next(iter(counts.values())))
    rows = [
        (form, *(f"{row[code]}*" if code in right[form] else str(row[code] or ".") for code in codes))
        for form, row in counts.items()
    ]
    return Table(("form\n*right", *codes), rows)
