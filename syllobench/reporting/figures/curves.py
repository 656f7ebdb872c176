"""Figures with a line for each run or model: accuracy and tokens against size, and scores against cost."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import cycle, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...errors import UsageError
from ...scoring.scorecard import Scorecard
from ..records.conditions import condition_names, model_names
from ..records.groups import Group
from ..records.report import Report
from .canvas import ACCURACIES, GREY, MARKERS, Sheet, best_shortcut, logarithmic, names_of, points, series

_PLOT, _SMALL_PLOT = (2.7, 1.8), (1.1, 1.1)
_RING = {"color": GREY, "marker": "o", "markersize": 8, "fillstyle": "none", "linestyle": ""}


def size(sheet: Sheet, report: Report) -> None:
    """A panel for each accuracy or, where more than four runs would crowd it, for each run."""
    names, unit = _sized(report)
    accuracies = list(ACCURACIES) if any(run.manifest.rules.explained for run in names) else ["simple"]
    apart = len(names) > 4
    shape = _SMALL_PLOT if apart else _PLOT
    titles = list(names.values()) if apart else [f"{accuracy} accuracy" for accuracy in accuracies]
    panels = sheet.panels(titles, unit, shape)
    sizes = {at for run in names for at in run.sizes}
    # The lines of a panel stand a little to either side of their sizes, so that no interval hides another.
    step, middle = (1.5 * max(sizes) / min(sizes)) ** 0.02, (len(accuracies if apart else names) - 1) / 2
    for (place, run), (other, accuracy) in product(enumerate(names), enumerate(accuracies)):
        axes, lane = (panels[place], other) if apart else (panels[other], place)
        style = sheet.key(accuracy, ACCURACIES[accuracy]) if apart else sheet.key(names[run], series(place))
        xs = [at * step ** (lane - middle) for at in run.sizes]
        points(axes, "y", xs, [getattr(one.scores, accuracy) for one in run.sizes.values()], style)
        best = np.array([best_shortcut(one, accuracy) for one in run.sizes.values()], float)
        axes.plot(list(run.sizes), 100 * best, **sheet.shortcut(accuracy))
        axes.set_ylim(-4, 104)
        _size_axis(axes, sizes, shape[0])
    sheet.notes.append("Accuracy in percent, with 95% intervals.")
    sheet.telling = len(sizes) > 1


def tokens(sheet: Sheet, report: Report) -> None:
    """The points are measured, and the line is the growth that fits them."""
    names, unit = _sized(report)
    means = {
        run: {at: n for at, one in run.sizes.items() if (n := one.usage.mean_output_tokens)} for run in names
    }
    if not any(means.values()):
        raise UsageError("The figure of tokens needs replies whose server counted their tokens.")
    (axes,) = sheet.panels(["mean output tokens"], unit, _PLOT)
    for place, (run, counts) in enumerate(means.items()):
        style, label = series(place), names[run]
        if growth := run.growth:
            label += f": tokens {growth.stated(unit)}"
            sizes = range(min(counts), max(counts) + 1)
            axes.plot(sizes, [growth.at(at) for at in sizes], color=style["color"])
        sheet.key(label if counts else f"{label}: no count of tokens", style)
        axes.plot([*counts], [*counts.values()], linestyle="", **style)
        if cut := [at for at in counts if run.sizes[at].cut_off]:
            axes.plot(cut, [counts[at] for at in cut], **sheet.key("replies cut off: not fitted", _RING))
    logarithmic(axes, "y", [count for counts in means.values() for count in counts.values()])
    _size_axis(axes, {at for counts in means.values() for at in counts}, _PLOT[0])
    sheet.telling = any(len(counts) > 1 for counts in means.values())


def _sized(report: Report) -> tuple[dict[Group, str], str]:
    runs = [run for run in report.runs.values() if run.sizes]
    units = {scale.label for run in runs if (scale := run.manifest.task.scale)}
    if len(units) != 1:
        raise UsageError("This figure needs runs of one task whose problems have sizes.")
    return names_of(runs), units.pop()


def _size_axis(axes: Axes, sizes: Collection[int], inches: float) -> None:
    """Each size is named, unless it lies within a fifth of an inch of the next."""
    ticks = [max(sizes)]
    for one in sorted(sizes, reverse=True):
        if one < ticks[-1] * (min(sizes) / max(sizes)) ** (0.2 / inches):
            ticks.append(one)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.minorticks_off()


class _Point(NamedTuple):
    """A score, the best shortcut's, and the runs that bought it: one, or the parts of a suite."""

    runs: list[Group]
    title: str
    score: tuple[Any, ...]
    shortcut: float | None = None


def cost(sheet: Sheet, report: Report) -> None:
    """A colour for each model, and a shape for each condition. Tokens and dollars have a panel each."""
    found = {point.runs[0].card: point for point in _points(report)}
    panels = defaultdict[tuple[str, str], dict[Scorecard, float]](dict)
    for card in sorted(found, key=report.cards.index):
        for unit, spent in _spent(found[card].runs):
            if found[card].score:
                panels[found[card].title, unit][card] = spent
    if not (cards := [card for spent in panels.values() for card in spent]):
        raise UsageError("The figure of cost needs a whole run with explanations, and its tokens or price.")
    models, conditions = model_names(cards), condition_names(cards)
    styles = {model: series(place) for place, model in enumerate(dict.fromkeys(models.values()))}
    shapes = dict(zip(dict.fromkeys(conditions.values()), cycle(MARKERS), strict=False))
    drawn = sheet.panels([f"{title}, 95% intervals" for title, _ in panels], "cost", _PLOT)
    for axes, ((_, unit), xs) in zip(drawn, panels.items(), strict=True):
        lines = defaultdict(list)
        for card, x in xs.items():
            point, scale = found[card], 1 if card.manifest.grows_to else 100
            style = sheet.key(models[card], styles[models[card]] | {"marker": "o"})
            points(axes, "y", [x], [point.score], style | {"marker": shapes[conditions[card]]}, scale)
            lines[models[card]].append((x, scale * point.score[0]))
            if point.shortcut:
                axes.axhline(100 * point.shortcut, **sheet.shortcut("explained"))
        for model, line in lines.items():
            axes.plot(*zip(*line, strict=True), color=styles[model]["color"], zorder=1.9)
        axes.set(xlabel=unit, ylim=(-4, 104) if scale == 100 else (0, None))
        logarithmic(axes, "x", xs.values())
    if len(shapes) > 1:
        sheet.keys |= {name: {"color": GREY, "marker": one, "linestyle": ""} for name, one in shapes.items()}
    if lacking := len(found) - len(models):
        sheet.notes.append(f"Left out, for want of a whole score or a cost: {lacking} of {len(found)}")
    sheet.telling = len(models) > 1


def _points(report: Report) -> Iterator[_Point]:
    for suite, profiles in report.suites.items():
        for one in profiles:
            if runs := [report.runs[part.card] for part in one.parts if part.card]:
                shortcut = fmean(best_shortcut(run, "explained") or 0 for run in runs)
                yield _Point(runs, f"score on {suite}", one.score or (), shortcut)
    for run in report.runs.values():
        score = run.scores.explained if run.complete else None
        if climb := run.card.climb:
            yield _Point(
                [run], f"horizon ({climb.unit})", climb.horizon if score and climb.horizon.value else ()
            )
        elif not run.manifest.suite:
            title = f"{run.manifest.spec.task}: explained (%)"
            yield _Point([run], title, score or (), best_shortcut(run, "explained"))


def _spent(runs: list[Group]) -> Iterator[tuple[str, float]]:
    replies = [run.card.answered for run in runs]
    if all(counts := [run.usage.mean_output_tokens or 0 for run in runs]):
        yield "mean output tokens", fmean(counts, replies)
    if all(costs := [run.usage.cost or 0 for run in runs]):
        yield "dollars for 1,000 replies", 1000 * sum(costs) / sum(replies)
