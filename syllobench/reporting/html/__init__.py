"""The report as one self-contained page. Python scores and draws; the page's scripts only filter and show."""

from ...version import __version__
from .. import published
from ..detail import _OUTCOME_NAMES
from ..pages import ASSETS, asset, policy, templates_in
from ..report import Report, leaderboards
from ..tables import PAPER_TABLE
from .data import page_data
from .names import renamed
from .summary import board

_SCRIPTS = ("dom.js", "euler.js", "item.js", "map.js", "explorer.js")


def render(report: Report) -> str:
    boards = [board(standings, report.key) for standings in leaderboards(renamed(report.cards))]
    cards = [panel.card for one in boards for panel in one.panels]
    style, script = asset("page.css"), "\n".join(map(asset, _SCRIPTS))
    page = templates_in(ASSETS).get_template("page.html")
    return page.render(
        boards=boards,
        run_numbers={card: number for number, card in enumerate(cards)},
        data=page_data(cards),
        outcomes=_OUTCOME_NAMES,
        paper=published if report.paper else None,
        paper_table=PAPER_TABLE,
        version=__version__,
        style=style,
        script=script,
        policy=policy(style, script),
    )
