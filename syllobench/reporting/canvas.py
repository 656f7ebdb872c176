"""What the figures share: colours, names and panels."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import UsageError
from ..scoring.scorecard import Scorecard
from .conditions import run_names
from .escaping import one_line
from .horizon_views import is_complete

MOST_PANELS, MOST_ROWS = 24, 120
# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK, BLUE, AMBER = "#1d222a", "#0072b2", "#e69f00"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", AMBER, "#56b4e9", INK)
_WIDTH = 6.5


def short_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    return {
        card: short(name) + " (incomplete)" * (not is_complete(card))
        for card, name in run_names(cards).items()
    }


def short(text: object) -> str:
    line = one_line(str(text))
    return line if len(line) <= 44 else f"{line[:41]}..."


def panel_grid(count: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    if count > MOST_PANELS * columns:
        raise UsageError(
            f"That would be {count} panels, and a figure holds {MOST_PANELS * columns}. Name fewer runs."
        )
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = Figure((_WIDTH, height * rows + 0.5), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def row_axes(count: int) -> tuple[Figure, Axes]:
    if count > MOST_ROWS:
        raise UsageError(f"That would be {count} rows, and the figure holds {MOST_ROWS}. Name fewer runs.")
    figure, (axes,) = panel_grid(1, 1, 0.32 * count + 0.7)
    return figure, axes
