"""The report as one self-contained page. Python scores and draws; the page's scripts only filter and show."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...version import __version__
from .. import published
from ..blocks import show
from ..detail import _OUTCOME_NAMES
from ..report import Report, leaderboards
from ..tables import PAPER_TABLE
from .data import page_data
from .names import renamed
from .summary import board

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom.js", "euler.js", "item.js", "map.js", "explorer.js")


def render(report: Report) -> str:
    boards = [board(standings, report.by) for standings in leaderboards(renamed(report.cards))]
    cards = [panel.card for one in boards for panel in one.panels]
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    templates = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["show"] = lambda cell: show(cell, dash="\u2013")
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(
        boards=boards,
        run_numbers={card: number for number, card in enumerate(cards)},
        data=page_data(cards),
        outcomes=_OUTCOME_NAMES,
        paper=published if report.paper else None,
        paper_table=PAPER_TABLE,
        version=__version__,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _allow(inline: str) -> str:
    """The policy names the page's own style and script by digest, so nothing else can run."""
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
