"""Figures with a line for each run or model: accuracy and tokens against size, and scores against cost."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, product
from statistics import fmean
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...errors import UsageError
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ..records.conditions import condition_names, model_names
from ..records.groups import Group
from ..records.report import Report
from .canvas import ACCURACIES, BEST_SHORTCUT, GREY, MARKERS, Sheet, Style, logarithmic, names_of, series

_PLOT, _SMALL_PLOT = (2.7, 1.8), (1.35, 1.1)
_MOST_LINES = 4
_RING: Style = {"color": GREY, "marker": "o", "markersize": 8, "fillstyle": "none", "linestyle": ""}


def _curve(
    axes: Axes, xs: Sequence[float], ys: Sequence[Estimate | None], style: Style, scale: int = 100
) -> None:
    """Points with their intervals. The line breaks where there is no estimate."""
    value, low, high = scale * np.array([one or [np.nan] * 3 for one in ys]).T
    axes.errorbar(xs, value, np.clip([value - low, high - value], 0, None), elinewidth=0.5, **style)


def size(sheet: Sheet, report: Report) -> None:
    """A panel for each accuracy or, where the runs are too many to share one, for each run."""
    names, unit = _sized(report)
    accuracies = list(ACCURACIES) if any(run.manifest.rules.explained for run in names) else ["simple"]
    apart = len(names) > _MOST_LINES
    titles = list(names.values()) if apart else [f"{accuracy} accuracy" for accuracy in accuracies]
    panels = sheet.panels(titles, unit, *(_SMALL_PLOT if apart else _PLOT))
    sizes = {at for run in names for at in run.sizes}
    # The lines of a panel stand a little to either side of their sizes, so that no interval hides another.
    step, middle = (1.5 * max(sizes) / min(sizes)) ** 0.02, (len(accuracies if apart else names) - 1) / 2
    shortcuts: dict[tuple[Axes, str], tuple[dict[int, float], Style]] = {}
    for (place, run), (other, accuracy) in product(enumerate(names), enumerate(accuracies)):
        axes, lane = (panels[place], other) if apart else (panels[other], place)
        style = sheet.key(accuracy, ACCURACIES[accuracy]) if apart else sheet.key(names[run], series(place))
        xs = [at * step ** (lane - middle) for at in run.sizes]
        _curve(axes, xs, [getattr(one.scores, accuracy) for one in run.sizes.values()], style)
        for at, group in run.sizes.items():
            for one in group.baselines:
                against, percent, dashes = sheet.shortcut(one)
                if against == accuracy:
                    shortcuts.setdefault((axes, one.label), ({}, dashes))[0][at] = percent
    for (axes, _), (percents, dashes) in shortcuts.items():
        axes.plot(*zip(*sorted(percents.items()), strict=True), **dashes)
    for axes in panels:
        axes.set_ylim(-4, 104)
        _size_axis(axes, sizes)
    sheet.notes.append("Accuracy in percent, with 95% intervals")


def tokens(sheet: Sheet, report: Report) -> None:
    """The points are measured, and the line is the growth that fits them."""
    names, unit = _sized(report)
    means = {
        run: {at: n for at, one in run.sizes.items() if (n := one.usage.mean_output_tokens)} for run in names
    }
    if not any(means.values()):
        raise UsageError("The figure of tokens needs replies whose server counted their tokens.")
    (axes,) = sheet.panels(["mean output tokens"], unit, *_PLOT)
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
    _size_axis(axes, {at for counts in means.values() for at in counts})


def _sized(report: Report) -> tuple[dict[Group, str], str]:
    runs = [run for run in report.runs.values() if run.sizes]
    units = {scale.label for run in runs if (scale := run.manifest.task.scale)}
    if len(units) != 1:
        raise UsageError("This figure needs runs of one task whose problems have sizes.")
    return names_of(runs), units.pop()


def _size_axis(axes: Axes, sizes: Collection[int]) -> None:
    """Each size is named, unless it lies too near the next."""
    ticks = [max(sizes)]
    for one in sorted(sizes, reverse=True):
        if one < ticks[-1] * (min(sizes) / max(sizes)) ** 0.12:
            ticks.append(one)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.minorticks_off()


class _Point(NamedTuple):
    """A score, the best shortcut's, and the runs that bought it: one, or the parts of a suite."""

    runs: list[Group]
    title: str
    score: Estimate | None
    shortcut: float | None = None

    @property
    def spent(self) -> dict[str, float]:
        """By the label of its axis, as far as it is known."""
        replies = [run.card.answered for run in self.runs]
        spent = {}
        if all(counts := [run.usage.mean_output_tokens or 0 for run in self.runs]):
            spent["mean output tokens"] = fmean(counts, replies)
        if all(costs := [run.usage.cost or 0 for run in self.runs]):
            spent["dollars for 1,000 replies"] = 1000 * sum(costs) / sum(replies)
        return spent


def cost(sheet: Sheet, report: Report) -> None:
    """A colour and a line for each model, and a shape for each condition. Tokens and dollars have a panel each."""
    found = {point.runs[0].card: point for point in _points(report)}
    panels = defaultdict[tuple[str, str], dict[Scorecard, Estimate]](dict)
    for card in sorted(found, key=report.cards.index):
        if score := found[card].score:
            for unit in found[card].spent:
                panels[found[card].title, unit][card] = score
    if not (cards := [card for scores in panels.values() for card in scores]):
        raise UsageError("The figure of cost needs a whole run with explanations, and its tokens or price.")
    models, conditions = model_names(cards), condition_names(cards)
    styles = {model: series(place) for place, model in enumerate(dict.fromkeys(models.values()))}
    shapes = dict(zip(dict.fromkeys(conditions.values()), cycle(MARKERS), strict=False))
    drawn = sheet.panels([title for title, _ in panels], "cost", *_PLOT)
    for axes, ((_, unit), scores) in zip(drawn, panels.items(), strict=True):
        lines = defaultdict(list)
        for card, score in scores.items():
            model, x, scale = models[card], found[card].spent[unit], 1 if card.manifest.grows_to else 100
            style = sheet.key(model, styles[model] | {"marker": "o"})
            _curve(axes, [x], [score], style | {"marker": shapes[conditions[card]]}, scale)
            lines[model].append((x, scale * score.value))
        for model, line in lines.items():
            axes.plot(*zip(*line, strict=True), color=styles[model]["color"], zorder=1.9)
        for shortcut in {found[card].shortcut for card in scores} - {None}:
            axes.axhline(100 * (shortcut or 0), **sheet.key("best shortcut", BEST_SHORTCUT))
        axes.set(xlabel=unit, ylim=(-4, 104) if scale == 100 else (0, None))
        logarithmic(axes, "x", [found[card].spent[unit] for card in scores])
    if len(shapes) > 1:
        sheet.keys |= {name: {"color": GREY, "marker": one, "linestyle": ""} for name, one in shapes.items()}
    if lacking := len(found) - len(models):
        sheet.notes.append(f"Left out, for want of a whole score or a cost: {lacking} of {len(found)}")
    sheet.telling = len(models) > 1


def _points(report: Report) -> Iterator[_Point]:
    for suite, profiles in report.suites.items():
        for one in profiles:
            if runs := [report.runs[part.card] for part in one.parts if part.card]:
                shortcut = fmean(part.shortcut.explained or 0 if part.shortcut else 0 for part in one.parts)
                yield _Point(runs, f"score on {suite}, 95% intervals", one.score, shortcut)
    for run in report.runs.values():
        if climb := run.card.climb:
            value, low, high = climb.horizon
            score = Estimate(value, low, high) if value and low and high and run.complete else None
            yield _Point([run], f"horizon ({climb.unit}), 95% intervals", score)
        elif not run.manifest.suite:
            title = f"{run.manifest.spec.task}: explained (%), 95% intervals"
            shortcut = max((one.explained or 0 for one in run.baselines), default=0)
            yield _Point([run], title, run.scores.explained if run.complete else None, shortcut)
