"""What the figures share: a sheet as wide as a paper's column, its marks, and the names of runs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator

from ...errors import UsageError
from ..records.groups import Group
from ..text.blocks import show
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
# In inches.
_WIDTHS, _TALLEST, LINE = {"one": 3.3, "two": 6.9}, 60, 0.13
_LONGEST_TEXT = 300


class Sheet:
    """A figure of a fixed width. Text is wrapped to fit it, and it grows downwards to hold the text."""

    def __init__(self, width: str) -> None:
        self.width = _WIDTHS[width]
        self.figure = Figure(layout="constrained")
        self.keys: dict[str, Style] = {}
        self.notes: list[str] = []
        self.telling = True
        """False if it shows too little to be worth a place on a page."""

    def panels(
        self,
        titles: Sequence[str],
        xlabel: str,
        size: tuple[float, float],
        margin: float = 0.5,
        beside: float = 0,
    ) -> list[Axes]:
        """In even rows of as many as fit. Each has a `margin` for labels, and each row has room `beside` it."""
        rows = ceil(len(titles) / max(1, int((self.width - beside) / (size[0] + margin))))
        columns = ceil(len(titles) / rows)
        room = (self.width - beside) / columns - margin
        titles, xlabel = [wrapped(title, room) for title in titles], wrapped(xlabel, room)
        tall = rows * (size[1] + LINE * (2 + lines(titles))) + LINE * lines([xlabel])
        if tall > _TALLEST:
            raise UsageError(f"The figure would be over {_TALLEST} inches tall. Name fewer runs or keys.")
        self.figure.set_size_inches(self.width, tall)
        panels = [self.figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
        for place, axes in enumerate(panels):
            axes.set(title=titles[place], xlabel=xlabel if place + columns >= len(panels) else "")
        return panels

    def key(self, label: str, style: Style) -> Style:
        """Enters the style in the legend."""
        return self.keys.setdefault(label, style)

    def shortcut(self, accuracy: str) -> Style:
        dashes = ":" if accuracy == "simple" else "--"
        return self.key(f"best shortcut ({accuracy})", {"color": GREY, "linestyle": dashes, "zorder": 1.8})

    def add_legend(self) -> None:
        """The notes head it, and what is only for reference, in grey, comes last."""
        order = sorted(self.keys, key=lambda key: self.keys[key]["color"] == GREY)
        handles = [Line2D([], [], **self.keys[key]) for key in order]
        keys = [wrapped(key, 2.75) for key in order]
        notes = "\n".join(wrapped(note, self.width - 0.3) for note in self.notes)
        columns = int(self.width / (max(map(inches, keys), default=0) + 0.45))
        legend = self.figure.legend(handles, keys, loc="outside lower center", ncols=columns, title=notes)
        added = legend.get_window_extent().height / self.figure.dpi + LINE
        self.figure.set_figheight(self.figure.get_figheight() + added)


def best_shortcut(group: Group, accuracy: str) -> float | None:
    """The most that is scored on its items with no reasoning at all."""
    scores = [getattr(one, accuracy) for one in group.baselines]
    return max((score for score in scores if score is not None), default=None)


def names_of(groups: Sequence[Group], by: Sequence[str] = ()) -> dict[Group, str]:
    """The model, whatever else tells each from the others, and a warning if it is less than whole."""
    names = {}
    for group, label in zip(groups, labels(groups, by), strict=True):
        names[group] = joined({"model": group.manifest.label} | label)
        if not group.complete:
            names[group] += " (no score)" if group.card.void else " (incomplete)"
    return names


def joined(keys: Mapping[str, Any]) -> str:
    """The values that there are. A number says nothing without its key."""
    shown = {key: show(value) for key, value in keys.items() if show(value) != show(None)}
    return ", ".join(f"{key} {one}" if one.isdigit() else one for key, one in shown.items()) or show(None)


def series(place: int) -> Style:
    colour = COLOURS[place % len(COLOURS)]
    fill = "white" if place // len(COLOURS) % 2 else colour
    return {"color": colour, "markerfacecolor": fill, "marker": MARKERS[place % len(MARKERS)]}


def points(
    axes: Axes, along: str, at: Sequence[float], ends: Sequence[Any], style: Style, scale: int = 100
) -> None:
    """Each is a value, a low end and a high end, `along` x or y. The line through them breaks at a None."""
    value, low, high = scale * np.array([one or [np.nan] * 3 for one in ends]).T
    reach = np.clip([value - low, high - value], 0, None)
    if along == "x":
        axes.errorbar(value, at, xerr=reach, **style)
    else:
        axes.errorbar(at, value, yerr=reach, elinewidth=0.5, **style)


def logarithmic(axes: Axes, which: str, values: Collection[float]) -> None:
    """With plain numbers, and limits that leave at least two of them in view."""
    least, most = min(values) / 1.6, max(values) * 1.6
    axes.set(**{f"{which}scale": "log", f"{which}lim": (least, most)})
    axis = getattr(axes, f"{which}axis")
    span = most / least
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 30 else (1, 3) if span < 100 else (1,)))
    axis.set_major_formatter("{x:,.10g}")
    axis.set_ticks([], minor=True)


def wrapped(text: str, room: float) -> str:
    """A very long text loses its middle."""
    line, half = one_line(text), _LONGEST_TEXT // 2
    fitted = line = line if len(line) <= _LONGEST_TEXT else f"{line[:half]}...{line[-half:]}"
    letters = len(line)
    while (width := inches(fitted)) > room and letters > 1:
        letters = max(1, int(letters * room / width))
        fitted = "\n".join(wrap(line, letters))
    return fitted


def inches(text: str) -> float:
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, FontProperties(), ismath=False)[0] for line in text.split("\n")) / 72


def lines(texts: Iterable[str]) -> int:
    return max(len(text.splitlines()) for text in texts)
