"""What the figures share: a sheet as wide as a paper's column, its panels, and the names of runs."""

from collections.abc import Collection, Iterable, Sequence
from io import BytesIO
from math import ceil
from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator

from ...errors import UsageError
from ...tasks import Baseline
from ..records.groups import Group
from ..text.escaping import one_line
from ..text.tables import labels

Style = dict[str, Any]
# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK, GREY, BLUE, AMBER = "#1d222a", "#80868e", "#0072b2", "#e69f00"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", AMBER, "#56b4e9", INK)
MARKERS = "os^DvP<X>"
ACCURACIES: dict[str, Style] = {
    "simple": {"color": INK, "marker": "o", "markerfacecolor": "white"},
    "explained": {"color": BLUE, "marker": "o"},
}
BEST_SHORTCUT: Style = {"color": GREY, "linestyle": "--", "zorder": 1.8}
_DASHES = {"table": "--", "copy": "-.", "direct": "-."}
# In inches.
_WIDTHS, _TALLEST, _LINE = {"one": 3.3, "two": 6.9}, 60, 0.13
_LONGEST_TEXT = 300


class Sheet:
    """A figure of a fixed width. Text is wrapped to fit it, and it grows downwards to hold the text."""

    def __init__(self, width: str, title: str) -> None:
        self.width, self.title = _WIDTHS[width], title
        self.figure = Figure(layout="constrained")
        self.keys: dict[str, Style] = {}
        self.notes: list[str] = []
        self.telling = True
        """False if it shows too little to be worth a place on a page."""

    def panels(
        self, titles: Sequence[str], xlabel: str, width: float, height: float, beside: float = 0.5
    ) -> list[Axes]:
        """In even rows of as many as fit at that width, with so many inches left `beside` them for labels."""
        rows = ceil(len(titles) / max(1, int((self.width - beside) / width)))
        columns = ceil(len(titles) / rows)
        room = (self.width - beside) / columns - 0.2
        titles, xlabel = [wrapped(title, room) for title in titles], wrapped(xlabel, room)
        tall = rows * (height + _LINE * (2 + _lines(titles))) + _LINE * _lines([xlabel])
        if tall > _TALLEST:
            raise UsageError(f"The figure would be over {_TALLEST} inches tall. Name fewer runs or keys.")
        self.figure.set_size_inches(self.width, tall)
        panels = [self.figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
        for place, axes in enumerate(panels):
            axes.set(title=titles[place], xlabel=xlabel if place + columns >= len(panels) else "")
        return panels

    def rows(
        self, titles: Sequence[str], names: Iterable[str], xlabel: str, lanes: int = 1, width: float = 1.5
    ) -> list[Axes]:
        """Panels that each have these rows, from the top down. A row has room for `lanes` intervals."""
        names = [wrapped(name, 0.3 * self.width + 0.3) for name in names]
        height = len(names) * (_LINE * max(_lines(names), 0.8 * lanes) + 0.04)
        panels = self.panels(titles, xlabel, width, height, max(map(_inches, names)) + 0.15)
        for axes in panels:
            axes.set(xlim=(-4, 104), ylim=(len(names) - 0.5, -0.5))
            axes.set_yticks(range(len(names)), names)
            place = axes.get_subplotspec()
            axes.tick_params(left=False, labelleft=place and place.is_first_col())
            axes.grid(False, axis="y")
        return panels

    def key(self, label: str, style: Style) -> Style:
        """Enters the style in the legend."""
        return self.keys.setdefault(label, style)

    def shortcut(self, one: Baseline) -> tuple[str, float, Style]:
        """The accuracy that it is drawn against, its score in percent, and its style."""
        accuracy = "simple" if one.explained is None else "explained"
        style = BEST_SHORTCUT | {"linestyle": _DASHES.get(one.name, ":")}
        return accuracy, 100 * getattr(one, accuracy), self.key(f"{one.label} ({accuracy})", style)

    def finish(self) -> None:
        figure, added = self.figure, 0.0
        if self.title:
            added += figure.suptitle(wrapped(self.title, self.width - 0.2)).get_window_extent().height
        if self.keys or self.notes:
            keys = [wrapped(key, 2.75) for key in self.keys]
            notes = "\n".join(wrapped(note, self.width - 0.3) for note in self.notes)
            columns = int(self.width / (max(map(_inches, keys), default=0) + 0.45))
            handles = [Line2D([], [], **style) for style in self.keys.values()]
            legend = figure.legend(handles, keys, loc="outside lower center", ncols=columns, title=notes)
            added += legend.get_window_extent().height
        figure.set_figheight(figure.get_figheight() + added / figure.dpi + _LINE)

    def saved(self, format: str) -> bytes:
        """The same bytes each time: the file holds no date."""
        file, undated = BytesIO(), {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(format)
        self.figure.savefig(file, format=format, dpi=200, metadata=undated)
        return file.getvalue()


def names_of(groups: Sequence[Group], by: Sequence[str] = ()) -> dict[Group, str]:
    """The model, whatever else tells each from the others, and a warning if it is less than whole."""
    names = {}
    for group, label in zip(groups, labels(groups, by), strict=True):
        names[group] = ", ".join(({"model": group.manifest.label} | label).values())
        if not group.complete:
            names[group] += " (no score)" if group.card.void else " (incomplete)"
    return names


def series(place: int) -> Style:
    colour = COLOURS[place % len(COLOURS)]
    fill = "white" if place // len(COLOURS) % 2 else colour
    return {"color": colour, "markerfacecolor": fill, "marker": MARKERS[place % len(MARKERS)]}


def logarithmic(axes: Axes, which: str, values: Collection[float]) -> None:
    """With plain numbers, and limits that leave at least two of them in view."""
    least, most = min(values) / 1.6, max(values) * 1.6
    axes.set(**{f"{which}scale": "log", f"{which}lim": (least, most)})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if most / least < 100 else (1,)))
    axis.set_major_formatter("{x:,.10g}")
    axis.set_ticks([], minor=True)


def wrapped(text: str, inches: float) -> str:
    """A very long text loses its middle."""
    line, half = one_line(text), _LONGEST_TEXT // 2
    fitted = line = line if len(line) <= _LONGEST_TEXT else f"{line[:half]}...{line[-half:]}"
    letters = len(line)
    while (width := _inches(fitted)) > inches and letters > 1:
        letters = max(1, int(letters * inches / width))
        fitted = "\n".join(wrap(line, letters))
    return fitted


def _inches(text: str) -> float:
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, FontProperties(), ismath=False)[0] for line in text.split("\n")) / 72


def _lines(texts: Iterable[str]) -> int:
    return max(len(text.splitlines()) for text in texts)
