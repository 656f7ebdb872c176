"""The report as one self-contained page. Python scores and draws; the page's scripts only filter and show."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from jinja2 import Template

from ...intake.bulk import no_collection
from ...version import __version__
from ..figures.charts import svg_figures
from ..pages import ASSETS, asset, policy, templates_in
from ..records.report import Report
from ..text.blocks import Block, Caution, Heading, Note, Table, is_text, without_repeats
from ..text.layout import layout, run_blocks
from .data import page_data
from .names import publishable, renamed

_STYLES = ("page", "explorer")
_SCRIPTS = "dom page runs address search filters euler explanation item map explorer"
# The first that the runs support stands beside the first table.
_FIGURES = ("horizon", "size", "gap", "variation", "belief", "humans", "cost", "tokens", "faults")
_SUITE_FIGURES = ("profile", "variation", "horizon", "cost", "faults")


class _Section(NamedTuple):
    title: str
    blocks: list[Block]
    cautions: list[Caution]


@no_collection()
def render(report: Report) -> str:
    report = replace(report, cards=renamed(report.cards), items=False, full=False, width="one")
    detailed = replace(report, detail=True)
    index, blocks = page_data(report)
    style = "\n".join(asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(asset(f"{name}.js") for name in _SCRIPTS.split())
    return _template(report).render(
        report=report,
        sections=_sections(layout(report)),
        figures=svg_figures(report, _SUITE_FIGURES if report.suites else _FIGURES),
        runs=[_sections(run_blocks(report.runs[card], detailed))[0] for card in report.cards],
        index=index,
        blocks=blocks,
        version=__version__,
        style=style,
        script=script,
        policy=policy(style, script),
    )


def _sections(blocks: Iterable[Block]) -> list[_Section]:
    sections: list[_Section] = []
    for block in blocks:
        if isinstance(block, Heading):
            sections.append(_Section(block.text, [], []))
        elif isinstance(block, Caution):
            sections[-1].cautions.append(block)
        else:
            sections[-1].blocks.append(block)
    return sections


def _template(report: Report) -> Template:
    templates = templates_in(ASSETS)
    templates.optimized = False  # Optimising a template takes longer than the one use of it.
    templates.filters |= {
        "line": publishable(report.cards),
        "without_repeats": without_repeats,
        "word_columns": lambda table: [one for one in range(len(table.header)) if is_text(table, one)],
    }
    templates.tests |= {
        "note": lambda block: isinstance(block, Note),
        "table": lambda block: isinstance(block, Table),
        "counts": _holds_counts,
    }
    return templates.get_template("page.html")


def _holds_counts(block: Block) -> bool:
    return isinstance(block, Table) and all(type(one) is int for row in block.rows for one in row[block.names :])
