"""What the figures share: colours, names and panels."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...errors import UsageError
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ..records.conditions import run_names
from ..records.groups import Group
from ..text.escaping import one_line

MOST_PANELS, MOST_ROWS = 24, 120
# Okabe and Ito's colours, which stay apart for colour-blind readers.
INK, BLUE, AMBER = "#1d222a", "#0072b2", "#e69f00"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", AMBER, "#56b4e9", INK)
_WIDTH = 6.5
_LONGEST_NAME = 76


def short_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    """A name that is too long loses its middle or, if it would then be another's too, gives way to the folder's."""
    brief = {card: short(name) for card, name in run_names(cards).items()}
    counts = Counter(brief.values())
    return {
        card: wrapped(
            (name if counts[name] == 1 else short(card.name)) + " (incomplete)" * (not Group(card).complete)
        )
        for card, name in brief.items()
    }


def short(text: object, most: int = _LONGEST_NAME) -> str:
    line = one_line(str(text))
    return line if len(line) <= most else f"{line[: most // 2 - 2]}...{line[2 - most // 2 :]}"


def wrapped(text: str, width: int = 42) -> str:
    return "\n".join(wrap(text, width, break_on_hyphens=False))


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


def row_axes(count: int, lines: int = 2) -> tuple[Figure, Axes]:
    """With room for so many lines in the label of each row."""
    if count > MOST_ROWS:
        raise UsageError(f"That would be {count} rows, and the figure holds {MOST_ROWS}. Name fewer runs.")
    figure, (axes,) = panel_grid(1, 1, 0.16 * lines * count + 0.7)
    return figure, axes


def error_bars(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [
        [100 * max(0, one.value - one.low) for one in estimates],
        [100 * max(0, one.high - one.value) for one in estimates],
    ]
