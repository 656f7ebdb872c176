"""The report as one self-contained page. Python scores and draws; the page's scripts only filter and show."""

from base64 import b64encode
from dataclasses import replace

from jinja2 import Template

from ...intake.bulk import no_collection
from ...scoring.statistics import Estimate
from ...version import __version__
from ..pages import ASSETS, asset, policy, templates_in
from ..records import published
from ..records.report import Report, is_leaderboard
from ..text.blocks import Block, Heading, Table
from ..text.changes import contrast_blocks
from ..text.escaping import one_line
from ..text.layout import board_blocks, key_blocks
from ..text.tables import PAPER_TABLE, group_table, people_blocks
from .data import page_data
from .names import renamed, without_folders
from .summary import board

_STYLES = ("page", "explorer")
_SCRIPTS = ("dom", "page", "runs", "address", "filters", "euler", "explanation", "item", "map", "explorer")


@no_collection()
def render(report: Report) -> str:
    report = replace(report, cards=renamed(report.cards))
    boards = [board(runs, report) for runs in report.leaderboards]
    cards = [panel.card for one in boards for panel in one.panels]
    explained = [card.manifest.task for card in cards if card.manifest.rules.explained]
    index, blocks = page_data(cards)
    style = "\n".join(asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    return _template().render(
        boards=boards,
        scored=[one for one in boards if not one.panels[0].horizon],
        horizons=[("Horizons", group_table(report.horizons, ["model"], ["horizon", "items"]))]
        if report.horizons
        else [],
        run_numbers={card: number for number, card in enumerate(cards)},
        explained=bool(explained),
        hard=dict.fromkeys(task.reported.hard_means for task in explained if task.reported.hard_means),
        sections=_sections(report),
        people_figure=_people_figure(report),
        index=index,
        blocks=blocks,
        paper=published if report.paper else None,
        paper_table=PAPER_TABLE,
        version=__version__,
        style=style,
        script=script,
        policy=policy(style, script),
    )


def _sections(report: Report) -> list[Block]:
    blocks: list[Block] = []
    if report.by and not report.tally:
        blocks += key_blocks(report)
    else:
        blocks += [
            block for one in report.boards if not is_leaderboard(one) for block in board_blocks(one, report)
        ]
        if report.between_conditions:
            blocks += contrast_blocks(report.between_conditions, "condition")
    if report.people:
        blocks += people_blocks(report.people, report.cards)
    folders = tuple(f"Run {card.run.folder}" for card in report.cards)
    return [
        without_folders(one) if isinstance(one, str) else one
        for one in blocks
        if not str(one).startswith(folders)
    ]


def _people_figure(report: Report) -> str | None:
    """As base64. Shown as an image, an SVG can neither run a script nor restyle the page."""
    if not report.people:
        return None
    from ..figures.charts import saved

    beside = sum(card.manifest.task is report.people.task for card in report.cards)
    return b64encode(saved(report, "humans", "svg")).decode() if 0 < beside <= 12 else None


def _template() -> Template:
    templates = templates_in(ASSETS)
    templates.optimized = False  # Optimising a template takes longer than the one use of it.
    templates.filters |= {"line": one_line, "place": "{:.2%}".format, "word_columns": _word_columns}
    templates.tests |= {
        "estimate": lambda cell: isinstance(cell, Estimate),
        "heading": lambda block: isinstance(block, Heading),
        "table": lambda block: isinstance(block, Table),
    }
    return templates.get_template("page.html")


def _word_columns(table: Table) -> list[int]:
    """Those that hold names. A number that comes as text is aligned as a number."""
    return [
        column
        for column in range(1, len(table.header))
        if any(isinstance(cell := row[column], str) and cell.lstrip("-")[:1].isalpha() for row in table.rows)
    ]
