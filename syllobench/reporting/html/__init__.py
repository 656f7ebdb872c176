"""The report as one self-contained page. Python scores and draws; the page's scripts only filter and show."""

from dataclasses import replace
from itertools import pairwise

from jinja2 import Template

from ...intake.bulk import no_collection
from ...version import __version__
from ..figures.charts import svg_figures
from ..pages import ASSETS, asset, policy, templates_in
from ..records.report import Report
from ..text.blocks import Block, Caution, Heading, Note, Table, is_text, show, without_repeats
from ..text.layout import layout, run_blocks
from .data import page_data
from .names import publishable, renamed

_STYLES = "page explorer"
_SCRIPTS = "dom page runs address search filters euler explanation item map explorer"


@no_collection()
def render(report: Report) -> str:
    as_listed = [run.card for runs in (report.horizons, *report.boards) for run in runs]
    report = replace(report, cards=renamed(as_listed), items=False, full=False, width="one")
    index, packed = page_data(report)
    style = "\n".join(asset(f"{name}.css") for name in _STYLES.split())
    script = "\n".join(asset(f"{name}.js") for name in _SCRIPTS.split())
    detailed = replace(report, detail=True)
    return _template(report).render(
        report=report,
        sections=_sections(layout(report)),
        figures=svg_figures(report, _figure_kinds(report)),
        details={card.name: list(run_blocks(run, detailed)) for card, run in report.runs.items()},
        index=index,
        packed=packed,
        version=__version__,
        style=style,
        script=script,
        policy=policy(style, script),
    )


def _sections(blocks: list[Block]) -> list[list[Block]]:
    """Each begins with its heading."""
    starts = [place for place, block in enumerate(blocks) if isinstance(block, Heading)]
    return [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]


def _figure_kinds(report: Report) -> list[str]:
    """The first that can be drawn stands beside the tables. A search asks each size too seldom to plot it."""
    if report.suites:
        found = [one.kind for board in report.suites.values() for row in board for one in row.sensitivities]
        return ["profile", *(["variation"] if "variation" in found else []), "horizon", "cost", "faults"]
    first = ["horizon"] if report.horizons else ["size", "gap"]
    return [*first, "variation", "belief", "humans", "cost", "tokens", "faults"]


def _template(report: Report) -> Template:
    templates = templates_in(ASSETS)
    templates.optimized = False  # Optimising a template takes longer than the one use of it.
    templates.filters["line"] = publishable(report.cards)
    templates.filters |= {"without_repeats": without_repeats, "column_kinds": _column_kinds}
    templates.globals |= {"Table": Table, "Note": Note, "Caution": Caution}
    templates.tests["a"] = isinstance
    return templates.get_template("page.html")


def _column_kinds(table: Table) -> list[str]:
    def kind(column: int) -> str:
        if any(show(row[column]).endswith(")") for row in table.rows):
            return "spread"
        return "words" if is_text(table, column) else "number"

    return ["name" if column < table.names else kind(column) for column in range(len(table.header))]
