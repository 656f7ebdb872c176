"""Figures for a paper. A new one is one entry in FIGURES."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any
from warnings import catch_warnings, filterwarnings
from xml.etree.ElementTree import fromstring, tostring

import matplotlib as mpl
from matplotlib.figure import Figure

from ...errors import UsageError
from ...options import require_choice
from ..records.report import Report
from . import curves, forms, rows
from .canvas import Sheet

FIGURES: dict[str, Callable[[Sheet, Report], None]] = {
    "gap": rows.gap,
    "cost": curves.cost,
    "tokens": curves.tokens,
    "faults": rows.faults,
    "variation": rows.variation,
    "profile": rows.profile,
    "size": curves.size,
    "horizon": rows.horizon,
    "map": forms.form_map,
    "belief": rows.belief,
    "humans": forms.humans,
}
_STYLE: Any = {
    "font.size": 7.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # A browser that lacks the first has one as wide.
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
    "text.parse_math": False,  # A dollar sign in a model's name is text.
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "syllobench",
}


def figure_for(report: Report, wanted: str | None) -> str:
    """The kind of figure that was asked for or, failing that, that the other options suggest."""
    if wanted:
        require_choice("--figure", wanted, FIGURES)
        return wanted
    scales = {card.manifest.task.scale for card in report.cards}
    sized = len(scales) == 1 and (scale := scales.pop()) and list(report.by) in ([], [scale.tag])
    suggested = {
        "humans": report.people,
        "faults": report.of_faults,
        "variation": "variation" in report.by,
        "profile": report.suites and not report.by,
        "horizon": not report.comparable,
        "size": sized,
        "map": list(report.by) == ["form"],
        "belief": "belief" in report.by,
    }
    return next((kind for kind, fits in suggested.items() if fits), "gap")


@contextmanager
def _drawn(report: Report, kind: str | None, style: Any = None) -> Iterator[Sheet]:
    """The style holds while the figure is drawn, and while it is saved."""
    with mpl.rc_context(_STYLE | (style or {})), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        sheet = Sheet(report.width)
        if len(suites := {card.manifest.suite for card in report.cards}) == 1 and (suite := suites.pop()):
            sheet.notes.append(f"Suite {suite}.")
        FIGURES[figure_for(report, kind)](sheet, report)
        sheet.add_legend()
        yield sheet


def draw(report: Report, kind: str | None) -> Figure:
    with _drawn(report, kind) as sheet:
        return sheet.figure


def saved(report: Report, kind: str | None, format: str) -> bytes:
    with _drawn(report, kind) as sheet:
        return _file(sheet, format)


def _file(sheet: Sheet, format: str) -> bytes:
    """The same bytes each time: the file holds no date."""
    file, undated = BytesIO(), {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(format)
    sheet.figure.savefig(file, format=format, dpi=200, metadata=undated)
    return file.getvalue()


def svg_figures(report: Report, kinds: Iterable[str] = FIGURES) -> dict[str, str]:
    """Those of these figures that say something of the report, each as an element for a page."""
    found = {}
    for kind in kinds:
        # The salt keeps the ids of one figure apart from those of the others on the page.
        style = {"svg.fonttype": "none", "svg.hashsalt": str([kind, *(card.name for card in report.cards)])}
        with suppress(UsageError), _drawn(report, kind, style) as sheet:
            if sheet.telling:
                found[kind] = _inline(_file(sheet, "svg"))
    return found


def _inline(svg: bytes) -> str:
    """With no namespaces, and with attributes in place of styles, which a page's security policy forbids."""
    root = fromstring(svg)
    root[:] = root.findall("{*}g") + root.findall("{*}defs[{*}clipPath]")
    root.attrib |= {"font-size": str(_STYLE["font.size"]), "font-family": "sans-serif"}
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        styles = element.attrib.pop("style", "").split("; ")
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        element.attrib |= dict(style.split(": ", 1) for style in styles if style)
        if element.tag == "g":
            element.attrib.pop("id", None)
    return tostring(root, encoding="unicode")
