"""Figures with a row for each thing measured: gap, belief, profile, variation, horizon and faults."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ...errors import UsageError
from ...horizon.views import stated
from ...intake.stated_labels import belief_tag
from ...items.surfaces import OWN
from ...scoring.profile import Part
from ...scoring.statistics import Estimate
from ..records.conditions import between, condition_names, model_names
from ..records.keys import OF_A_FAULT, OF_A_RUN, TALLIES
from ..records.report import Report
from ..text.tables import rank_mark
from . import canvas
from .canvas import ACCURACIES, AMBER, COLOURS, GREY, INK, Sheet, Style, best_shortcut, names_of

Cell = tuple[str, str]
"""The title of a panel, and the name of a row."""
_NOT_ROWS = (*OF_A_RUN, *OF_A_FAULT, *TALLIES)
_BAND: Style = {"linewidth": 6, "solid_capstyle": "butt", "zorder": 1.6}


def _rows(
    sheet: Sheet, titles: Sequence[str], names: Iterable[str], xlabel: str, lanes: int = 1
) -> list[Axes]:
    """Panels that each have these rows, from the top down. A row has room for `lanes` intervals."""
    names = [canvas.wrapped(name, 0.3 * sheet.width + 0.3) for name in names]
    height = len(names) * (canvas.LINE * max(canvas.lines(names), 0.8 * lanes) + 0.04)
    size, beside = (0.65 if lanes == 1 else 1.3, height), max(map(canvas.inches, names)) + 0.1
    panels = sheet.panels(titles, xlabel, size, margin=0.2, beside=beside)
    for axes in panels:
        axes.set(xlim=(-4, 104), ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(left=False, labelleft=(place := axes.get_subplotspec()) and place.is_first_col())
        axes.grid(False, axis="y")
    return panels


def _dots(
    sheet: Sheet, cells: Mapping[Cell, Mapping[str, Estimate | None]], xlabel: str, confidence: float = 0.95
) -> dict[Cell, tuple[Axes, int]]:
    """Draws each cell's estimates, with a lane for each key so that none hides another. Says where each cell is."""
    titles, rows = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    keys = list(dict.fromkeys(key for cell in cells.values() for key, share in cell.items() if share))
    panels = _rows(sheet, titles, rows, xlabel, len(keys))
    places = {(title, row): (panels[titles.index(title)], rows.index(row)) for title, row in cells}
    for cell, (axes, y) in places.items():
        for lane, key in enumerate(keys):
            style = sheet.key(key, ACCURACIES.get(key) or canvas.series(lane))
            if share := cells[cell].get(key):
                canvas.points(axes, "x", [y + 0.7 * ((lane + 0.5) / len(keys) - 0.5)], [share], style)
    sheet.notes.append(f"Lines are {100 * confidence:.4g}% intervals.")
    return places


def gap(sheet: Sheet, report: Report) -> None:
    """A row for each run or, where runs are cut by keys, a panel for each run."""
    if not (names := names_of(report.comparable)):
        raise UsageError("The accuracy of a horizon run says nothing. Try --figure horizon.")
    if len(names) < len(report.runs):
        sheet.notes.append("Horizon runs are left out.")
    by = [key for key in report.by if key not in _NOT_ROWS]
    if not report.by and len(names) <= 4 and any(len(run.by("surface")) > 1 for run in names):
        by = ["surface"]
    groups = {
        (name, canvas.joined(one.keys)) if by else ("", name): one
        for run, name in names.items()
        for one in run.by(*by)
    }
    cells = {cell: {key: getattr(one.scores, key) for key in ACCURACIES} for cell, one in groups.items()}
    for cell, (axes, y) in _dots(sheet, cells, "accuracy (%)").items():
        simple, explained = cells[cell].values()
        if simple and explained:
            band = sheet.key("right but unexplained", _BAND | {"color": AMBER, "alpha": 0.4})
            axes.plot([100 * explained.value, 100 * simple.value], [y, y], **band)
        for accuracy in ACCURACIES:
            if best := best_shortcut(groups[cell], accuracy):
                axes.plot([100 * best] * 2, [y - 0.5, y + 0.5], **sheet.shortcut(accuracy))


def belief(sheet: Sheet, report: Report) -> None:
    """A dataset's tag says nothing of its rows under other terms."""
    cells = defaultdict[Cell, dict[str, Estimate | None]](dict)
    for run, name in names_of(list(report.runs.values())).items():
        if tag := belief_tag({name: "" for verdict in run.verdicts for name in verdict.item.tags}):
            for group in run.by("answer", tag, "surface"):
                answer, value, surface = group.keys.values()
                if value is not None and (surface == OWN or not run.manifest.spec.dataset):
                    key = str(value) if tag == "belief" else f"{tag}: {value}"
                    cells[name, f"truth: {answer}"][key] = group.scores.simple
    if not cells:
        raise UsageError("The figure of belief needs --surface meaningful, or a dataset's belief tag.")
    _dots(sheet, cells, "simple accuracy (%)")


def profile(sheet: Sheet, report: Report) -> None:
    """One profile has a row for each part. Several have a panel for each part, with the best model first."""
    if len(report.suites) != 1:
        raise UsageError("The figure of a profile needs the runs of one suite.")
    ((suite, profiles),) = report.suites.items()
    cards = [one.cards[0] for one in profiles]
    models, conditions = model_names(cards), condition_names(cards)
    names = list(models.values())
    if len(set(conditions.values())) > 1:
        names = [f"{models[card]}, {conditions[card]}" for card in cards]
    if len(set(names)) < len(names):
        names = [card.name for card in cards]
    ranks, cells, shortcuts = [one.rank for one in profiles], {}, {}
    for one, name in zip(profiles, names, strict=True):
        named = name if one.score else f"{name} (no score)"
        ranked = f"{rank_mark(one.rank, ranks)} {named}"
        for part in [Part("score", accuracy=one.score), *one.parts]:
            cell = (part.name, ranked) if len(profiles) > 1 else (named, part.name)
            cells[cell], shortcuts[cell] = {"explained": part.accuracy}, part.shortcut
    for cell, (axes, y) in _dots(sheet, cells, f"% on {suite}").items():
        if best := shortcuts[cell]:
            axes.plot([100 * (best.explained or 0)] * 2, [y - 0.5, y + 0.5], **sheet.shortcut("explained"))


def variation(sheet: Sheet, report: Report) -> None:
    """The intervals are widened for the number of comparisons, so one that leaves out zero is a finding."""
    found = between([card for card in report.cards if card.manifest.spec.variations], "variation")
    if not found:
        raise UsageError("The figure of variations needs a run with --vary, or a suite.")
    cells = defaultdict[Cell, dict[str, Estimate]](dict)
    for one in found:
        cells[one.within, one.new][one.change.accuracy] = one.change.difference
    _dots(sheet, cells, "change from plain (points)", found[0].change.confidence)
    ends = [100 * end for one in found for end in one.change.difference]
    for axes in sheet.figure.axes:
        axes.axvline(0, color=GREY, zorder=1.8)
        axes.set_xlim(min(0, *ends) - 4, max(0, *ends) + 4)


def horizon(sheet: Sheet, report: Report) -> None:
    """The highest first. A bound is an arrow."""
    brackets = {run: run.horizon for run in report.horizons if run.horizon and any(run.horizon)}
    if not (units := [climb.unit for run in brackets if (climb := run.card.climb)]):
        raise UsageError("The figure of horizons needs runs that `syllobench horizon` made.")
    (axes,) = _rows(sheet, [""], names_of(list(brackets)).values(), f"horizon ({units[0]}), 95% intervals")
    for y, bracket in enumerate(brackets.values()):
        value, low, high = bracket
        if value:
            canvas.points(axes, "x", [y], [bracket], ACCURACIES["explained"], scale=1)
        elif bound := low or high:
            style: Style = ACCURACIES["explained"] | {"marker": "|"}
            axes.errorbar(bound, y, xerr=bound / 6, xlolims=bool(low), xuplims=bool(high), **style)
    canvas.logarithmic(axes, "x", [end for bracket in brackets.values() for end in bracket if end])
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(brackets)), list(map(stated, brackets.values())))
    right.tick_params(length=0)


def faults(sheet: Sheet, report: Report) -> None:
    """The commonest kinds have a colour each. Only a fault in a trace has a step."""
    by = [key for key in report.by if key not in _NOT_ROWS]
    names = names_of([group for run in report.runs.values() for group in run.by(*by)], by)
    stepped = ["first wrong step (% of the way in)"] if any(group.depths for group in names) else []
    titles = ["faults (% of items)", *stepped]
    kinds, *depths = _rows(sheet, titles, names.values(), "")
    shares = defaultdict[str, list[float]](lambda: [0.0] * len(names))
    for y, group in enumerate(names):
        if group.card.void:
            continue
        for one in group.by("fault_kind"):
            shares[str(one.keys["fault_kind"])][y] = 100 * len(one.verdicts) / one.among
        if group.depths:
            style = sheet.key("median and middle half", {"color": INK, "marker": "D"})
            canvas.points(depths[0], "x", [y], [tuple(np.percentile(group.depths, [50, 25, 75]))], style)
    ends = np.zeros(len(names))
    for place, kind in enumerate(sorted(shares, key=lambda kind: -sum(shares[kind]))):
        label, colour = (kind, COLOURS[place]) if place < len(COLOURS) else ("other kinds", GREY)
        sheet.key(label, _BAND | {"color": colour})
        kinds.barh(range(len(names)), shares[kind], 0.6, ends, color=colour, label=kind)
        ends = ends + shares[kind]
    kinds.set_xlim(0, 1.05 * max(1, *ends))
    sheet.telling = bool(shares)
