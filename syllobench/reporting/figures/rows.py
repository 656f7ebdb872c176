"""Figures with a row for each thing measured: gap, belief, profile, variation, horizon and faults."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes

from ...errors import UsageError
from ...horizon.views import stated
from ...intake.beliefs import belief_tag
from ...items.surfaces import OWN
from ...scoring.statistics import Estimate
from ..records.conditions import condition_names, model_names
from ..records.groups import Group
from ..records.keys import OF_A_FAULT, OF_A_RUN
from ..records.report import Report
from ..text.blocks import show
from ..text.tables import rank_mark
from .canvas import (
    ACCURACIES,
    AMBER,
    BEST_SHORTCUT,
    COLOURS,
    GREY,
    INK,
    Sheet,
    Style,
    logarithmic,
    names_of,
    series,
)

_LANES = {"simple": -0.17, "explained": 0.17}
_BAND: Style = {"linewidth": 6, "solid_capstyle": "butt", "zorder": 1.6}
_DIAMOND: Style = {"color": INK, "marker": "D"}


def _dot(axes: Axes, y: float, one: Estimate | None, style: Style, scale: int = 100) -> None:
    if one:
        reach = [[scale * max(0, one.value - one.low)], [scale * max(0, one.high - one.value)]]
        axes.errorbar(scale * one.value, y, xerr=reach, **style)


def gap(sheet: Sheet, report: Report) -> None:
    """A row for each run or, where runs are cut by keys, a panel for each run."""
    if not report.comparable:
        raise UsageError("The accuracy of a horizon run says nothing. Try --figure horizon.")
    if len(report.comparable) < len(report.runs):
        sheet.notes.append("Horizon runs are left out.")
    names = names_of(report.comparable)
    by = [key for key in report.by if key not in OF_A_RUN]
    if not report.by and len(names) <= 4 and any(len(run.by("surface")) > 1 for run in names):
        by = ["surface"]
    cuts = {"": {name: run for run, name in names.items()}}
    if by:
        cuts = {
            names[run]: {", ".join(map(show, one.keys.values())): one for one in run.by(*by)} for run in names
        }
    rows = list(dict.fromkeys(row for groups in cuts.values() for row in groups))
    panels = sheet.rows(list(cuts), rows, "accuracy (%), 95% intervals", lanes=2)
    for axes, groups in zip(panels, cuts.values(), strict=True):
        for row, group in groups.items():
            y, scores = rows.index(row), group.scores
            for accuracy, style in ACCURACIES.items():
                if share := getattr(scores, accuracy):
                    _dot(axes, y + _LANES[accuracy], share, sheet.key(accuracy, style))
            if scores.simple and scores.explained:
                band = sheet.key("right but unexplained", _BAND | {"color": AMBER, "alpha": 0.4})
                axes.plot([100 * scores.explained.value, 100 * scores.simple.value], [y, y], **band)
            for _, x, style in map(sheet.shortcut, group.baselines):
                axes.plot([x, x], [y - 0.5, y + 0.5], **style)


def belief(sheet: Sheet, report: Report) -> None:
    cuts = {run: groups for run in report.runs.values() if (groups := _believed(run))}
    if not cuts:
        raise UsageError("The figure of belief needs --surface meaningful, or a dataset's belief tag.")
    answers, beliefs = (sorted({key[at] for groups in cuts.values() for key in groups}) for at in (0, 1))
    titles, rows = list(names_of(list(cuts)).values()), [f"truth: {answer}" for answer in answers]
    panels = sheet.rows(titles, rows, "simple accuracy (%), 95% intervals", len(beliefs))
    for axes, groups in zip(panels, cuts.values(), strict=True):
        for (answer, believed), group in sorted(groups.items()):
            lane = beliefs.index(believed)
            y = answers.index(answer) + 0.7 * ((lane + 0.5) / len(beliefs) - 0.5)
            _dot(axes, y, group.scores.simple, sheet.key(believed, series(lane)))


def _believed(run: Group) -> dict[tuple[str, str], Group]:
    """By the right answer and by belief. A dataset's tag says nothing of its rows under other terms."""
    found = {}
    if tag := belief_tag({name: "" for verdict in run.verdicts for name in verdict.item.tags}):
        for group in run.by("answer", tag, "surface"):
            answer, value, surface = (group.keys[key] for key in ("answer", tag, "surface"))
            if value is not None and (surface == OWN or not run.manifest.spec.dataset):
                found[str(answer), str(value) if tag == "belief" else f"{tag}: {value}"] = group
    return found


def profile(sheet: Sheet, report: Report) -> None:
    """One profile has a row for each part. Several have a panel for each part, with the best model first."""
    if len(report.suites) != 1:
        raise UsageError("The figure of a profile needs the runs of one suite.")
    (profiles,) = report.suites.values()
    cards, alone = [one.cards[0] for one in profiles], len(profiles) == 1
    models, conditions = model_names(cards), condition_names(cards)
    names = []
    for one, card in zip(profiles, cards, strict=True):
        name = f"{models[card]}, {conditions[card]}" if len(set(conditions.values())) > 1 else models[card]
        name = (
            f"{rank_mark(one.rank, [other.rank for other in profiles])} {name}"
            if one.rank and not alone
            else name
        )
        names.append(name if one.score else f"{name} (no score)")
    parts = ["score", *(part.name for part in profiles[0].parts)]
    titles, rows = (names, parts) if alone else (parts, names)
    panels = sheet.rows(titles, rows, "explained (%), 95% intervals", width=0.85)
    for rank, one in enumerate(profiles):
        shares = [(one.score, one.bounds, None), *((p.accuracy, p.bounds, p.shortcut) for p in one.parts)]
        for place, (share, (least, most), shortcut) in enumerate(shares):
            axes, y = (panels[0], place) if alone else (panels[place], rank)
            _dot(axes, y, share, ACCURACIES["explained"] if place else _DIAMOND)
            if not share:
                band = sheet.key("what missing replies allow", _BAND | {"color": GREY, "alpha": 0.4})
                axes.plot([100 * least, 100 * most], [y, y], **band)
            if shortcut:
                x = 100 * (shortcut.explained or 0)
                axes.plot([x, x], [y - 0.5, y + 0.5], **sheet.key("best shortcut", BEST_SHORTCUT))


def variation(sheet: Sheet, report: Report) -> None:
    """The intervals are widened for the number of comparisons, so one that leaves out zero is a finding."""
    if not (found := report.between_variations):
        raise UsageError("The figure of variations needs a run with --vary, or a suite.")
    titles = list(dict.fromkeys(one.within for one in found))
    rows = list(dict.fromkeys(one.new for one in found))
    xlabel = f"change from plain (points), {100 * found[0].change.confidence:.4g}% intervals"
    drawn = sheet.rows(titles, rows, xlabel, lanes=2)
    for one in found:
        accuracy = one.change.accuracy
        y, style = rows.index(one.new) + _LANES[accuracy], sheet.key(accuracy, ACCURACIES[accuracy])
        _dot(drawn[titles.index(one.within)], y, one.change.difference, style)
    ends = [100 * end for one in found for end in one.change.difference]
    for axes in drawn:
        axes.axvline(0, color=GREY, zorder=1.8)
        axes.set_xlim(min(0, *ends) - 4, max(0, *ends) + 4)


def horizon(sheet: Sheet, report: Report) -> None:
    """The highest first. A bound is an arrow."""
    brackets = {run: run.horizon for run in report.horizons if run.horizon and any(run.horizon)}
    if not (units := [climb.unit for run in brackets if (climb := run.card.climb)]):
        raise UsageError("The figure of horizons needs runs that `syllobench horizon` made.")
    (axes,) = sheet.rows([""], names_of(list(brackets)).values(), f"horizon ({units[0]}), 95% intervals")
    for y, (value, low, high) in enumerate(brackets.values()):
        if value and low and high:
            _dot(axes, y, Estimate(value, low, high), ACCURACIES["explained"], scale=1)
        elif bound := low or high:
            style = ACCURACIES["explained"] | {"marker": "|"}
            axes.errorbar(bound, y, xerr=bound / 6, xlolims=bool(low), xuplims=bool(high), **style)
    logarithmic(axes, "x", [end for bracket in brackets.values() for end in bracket if end])
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(brackets)), list(map(stated, brackets.values())))
    right.tick_params(length=0)


def faults(sheet: Sheet, report: Report) -> None:
    """The commonest kinds have a colour each. A box holds the middle half of the faults that have a step."""
    by = [key for key in report.by if key not in (*OF_A_RUN, *OF_A_FAULT)]
    names = names_of([group for run in report.runs.values() for group in run.by(*by)], by)
    titles = ["faults (% of items)", "first wrong step (% of the way in)"]
    kinds, depths = sheet.rows(titles, names.values(), "", width=0.85)
    shares = defaultdict[str, list[float]](lambda: [0.0] * len(names))
    for y, group in enumerate(names):
        if group.card.void:
            continue
        for one in group.by("fault_kind"):
            shares[str(one.keys["fault_kind"])][y] = 100 * len(one.verdicts) / one.among
        if group.depths:
            least, low, median, high, most = np.percentile(group.depths, [0, 25, 50, 75, 100])
            depths.plot([100 * low, 100 * high], [y, y], color=GREY, alpha=0.4, **_BAND)
            _dot(depths, y, Estimate(median, least, most), sheet.key("median, middle half, range", _DIAMOND))
    ends = np.zeros(len(names))
    for place, kind in enumerate(sorted(shares, key=lambda kind: -sum(shares[kind]))):
        label, colour = (kind, COLOURS[place]) if place < len(COLOURS) else ("other kinds", GREY)
        sheet.key(label, _BAND | {"color": colour})
        kinds.barh(range(len(names)), shares[kind], 0.6, ends, color=colour, label=kind)
        ends = ends + shares[kind]
    kinds.set_xlim(0, 1.05 * max(1, *ends))
    sheet.telling = bool(shares)
