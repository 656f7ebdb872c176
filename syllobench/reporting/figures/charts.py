"""Figures for a paper. A new one is one entry in FIGURES."""

import logging
from collections.abc import Callable
from io import BytesIO
from itertools import cycle
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter

from ...errors import UsageError
from ...intake.beliefs import belief_tag
from ...items.surfaces import OWN
from ...options import require_choice
from ...scoring.judge import Verdict
from ...scoring.measures import score
from ...scoring.scorecard import Scorecard
from ...tasks import Place
from ..records.keys import grouped
from ..records.people import likenesses
from ..records.report import Report
from .canvas import AMBER, BLUE, COLOURS, INK, error_bars, panel_grid, row_axes, short, short_names, wrapped
from .horizons import horizon_figure

_log = logging.getLogger(__name__)

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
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
    return next((kind for kind, fits in suggested.items() if fits and kind in FIGURES), "gap")


def draw(report: Report, kind: str | None) -> Figure:
    with mpl.rc_context(_STYLE):
        return FIGURES[figure_for(report, kind)](report)


def saved(report: Report, kind: str | None, format: str) -> bytes:
    """The same bytes each time: the file holds no date."""
    file, undated = BytesIO(), {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(format)
    with mpl.rc_context(_STYLE), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        draw(report, kind).savefig(file, format=format, dpi=200, metadata=undated)
    return file.getvalue()


def _gap(report: Report) -> Figure:
    cards = [run.card for run in report.comparable]
    if climbing := ", ".join(card.name for card in report.cards if card not in cards):
        why = f"The accuracy of a horizon run says nothing, so this leaves out {climbing}. Try --figure horizon."
        if not cards:
            raise UsageError(why)
        _log.warning(why)
    names = short_names(cards)
    by = report.by or (["surface"] if len(names) <= 4 else [])
    rows = [
        ([names[card], *(short(key, 44) for key in part.keys.values() if len(parts) > 1)], part.scores)
        for card in names
        if (parts := report.runs[card].by(*by))
        for part in parts
    ]
    alone = len(names) == 1 and len(rows) > 1
    labels = [wrapped(", ".join(label[alone:])) for label, _ in rows]
    figure, axes = row_axes(len(rows), max(2, *(label.count("\n") + 1 for label in labels)))
    for y, (_, scores) in enumerate(rows):
        if scores.simple and scores.explained:
            ends = 100 * scores.explained.value, 100 * scores.simple.value
            axes.hlines(y, *ends, color=AMBER, alpha=0.45, linewidth=9)
        for one, side, colour, fill in (
            (scores.simple, -1, INK, "white"),
            (scores.explained, 1, BLUE, BLUE),
        ):
            if one:
                style: Any = {"color": colour, "markerfacecolor": fill, "markersize": 5, "linewidth": 1}
                axes.errorbar(100 * one.value, y + 0.1 * side, xerr=error_bars([one]), fmt="o", **style)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlim=(-2, 102), ylim=(len(rows) - 0.5, -0.5), xlabel="accuracy (%), with 95% intervals")
    axes.set_title(rows[0][0][0] if alone else "")
    axes.grid(axis="x", alpha=0.3)
    keys = [
        Line2D([], [], color=INK, marker="o", markerfacecolor="white", label="simple"),
        Line2D([], [], color=BLUE, marker="o", label="explained"),
        Line2D([], [], color=AMBER, alpha=0.45, linewidth=9, label="gap: right, for a wrong reason"),
    ]
    explained = any(scores.explained for _, scores in rows)
    figure.legend(handles=keys if explained else keys[:1], loc="outside lower center", ncols=3)
    return figure


def _size(report: Report) -> Figure:
    scales = {card: scale for card in report.cards if (scale := card.manifest.task.scale)}
    if len(set(scales.values())) != 1:
        raise UsageError("The figure of accuracy by size needs runs of one task whose problems have sizes.")
    tag, label = next(iter(scales.values()))
    measures = ["simple", "explained"][: 1 + any(card.manifest.rules.explained for card in scales)]
    figure, panels = panel_grid(len(measures), 2, 2.6 + 0.15 * len(scales), sharey=True)
    sizes: set[int] = set()
    for (card, name), colour, marker in zip(
        short_names(list(scales)).items(), cycle(COLOURS), cycle("osD^v"), strict=False
    ):
        scores = {int(size or 0): score(group) for size, group in grouped(card.verdicts, tag).items()}
        sizes.update(scores)
        for axes, measure in zip(panels, measures, strict=True):
            points = {size: one for size, both in scores.items() if (one := getattr(both, measure))}
            shares, reach = [100 * one.value for one in points.values()], error_bars(list(points.values()))
            style: Any = {
                "color": colour,
                "marker": marker,
                "markersize": 4,
                "linewidth": 1.2,
                "elinewidth": 0.7,
            }
            key = name if measure == "simple" else None
            axes.errorbar(list(points), shares, reach, label=key, capsize=2, **style)
            axes.set(title=f"{measure} accuracy (%)", xlabel=label, xscale="log", ylim=(-3, 103))
    ticks = [max(sizes)]
    for size in sorted(sizes, reverse=True):
        if size < ticks[-1] * (min(sizes) / max(sizes)) ** 0.1:
            ticks.append(size)
    for axes in panels:
        axes.set_xticks(ticks, list(map(str, ticks)))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _map(report: Report) -> Figure:
    maps: dict[tuple[Scorecard, str], dict[Place, list[Verdict]]] = {}
    for card in report.cards:
        for verdict in card.verdicts:
            if (grid := verdict.item.task.map) and (place := grid.place(verdict.problem)):
                maps.setdefault((card, place.panel), {}).setdefault(place, []).append(verdict)
    if not maps:
        raise UsageError("These runs' problems have no map. It is for syllogisms of three terms.")
    names = short_names(list(dict.fromkeys(card for card, _ in maps)))
    figure, panels = panel_grid(
        len(maps), 2 if len(maps) > len(names) else 1, 1.35 if len(maps) > len(names) else 2.1
    )
    explained = all(card.manifest.rules.explained for card in names)
    order = sorted(maps, key=lambda key: (list(names).index(key[0]), key[1]))
    for axes, (card, panel) in zip(panels, order, strict=True):
        places = maps[card, panel]
        rows, columns = sorted({place.row for place in places}), sorted({place.column for place in places})
        shares = [[float("nan")] * len(columns) for _ in rows]
        for place, verdicts in places.items():
            # One scale of colours must mean one thing, so runs with no explanations set it for all.
            if solved := [v.explained if explained else v.decision_correct for v in verdicts if v.answered]:
                shares[rows.index(place.row)][columns.index(place.column)] = 100 * sum(solved) / len(solved)
        image = axes.imshow(shares, cmap="cividis", vmin=0, vmax=100)
        axes.set_xticks(range(len(columns)), columns, fontsize=6)
        axes.set_yticks(range(len(rows)), rows, fontsize=6)
        axes.set_title(wrapped(f"{names[card]}: {panel}".strip(": "), 56), fontsize=7)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    asked = "explained" if explained else "right decisions"
    figure.colorbar(
        image, ax=panels, location="bottom", shrink=0.5, aspect=40, label=f"{asked} (%); white: not answered"
    )
    return figure


def _belief(report: Report) -> Figure:
    bars_of = {card: bars for card in report.cards if (bars := _by_belief(card))}
    if not bars_of:
        raise UsageError(
            "The figure of belief needs a run on --surface meaningful, or a dataset with a belief tag."
        )
    figure, panels = panel_grid(len(bars_of), 3, 2.7, sharey=True)
    beliefs = sorted({belief for bars in bars_of.values() for _, belief in bars})
    colours = dict(zip(beliefs, cycle((BLUE, AMBER, *COLOURS[2:4], *COLOURS[5:])), strict=False))
    for axes, (card, name) in zip(panels, short_names(list(bars_of)).items(), strict=True):
        answers, shown = (sorted(set(keys)) for keys in zip(*bars_of[card], strict=True))
        width = 0.8 / len(shown)
        for (answer, belief), group in sorted(bars_of[card].items()):
            if one := score(group).simple:
                left = answers.index(answer) - 0.4 + width * (shown.index(belief) + 0.5)
                axes.bar(left, 100 * one.value, width, yerr=error_bars([one]), color=colours[belief])
        axes.set_xticks(range(len(answers)), answers, fontsize=9 if len(panels) < 3 else 7)
        axes.set(title=wrapped(name, 84 // min(3, len(panels))), xlabel="the right answer", ylim=(0, 103))
    panels[0].set_ylabel("simple accuracy (%)")
    keys = [Patch(color=colour, label=belief) for belief, colour in colours.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _by_belief(card: Scorecard) -> dict[tuple[str, str], list[Verdict]]:
    """By the right answer and by belief. A dataset's tag says nothing of its rows under other terms."""
    bars: dict[tuple[str, str], list[Verdict]] = {}
    for verdict in card.verdicts:
        tags = verdict.item.tags
        if (tag := belief_tag(tags)) and (verdict.item.surface == OWN or not card.manifest.spec.dataset):
            belief = short(tags[tag] if tag == "belief" else f"{tag}: {tags[tag]}", 32)
            bars.setdefault((verdict.truth.group, belief), []).append(verdict)
    return bars


def _humans(report: Report) -> Figure:
    if not report.people or not (found := likenesses(report.people, report.cards)):
        raise UsageError(
            "The figure of people needs --humans FILE, and a run of the task that they were given."
        )
    figure, panels = panel_grid(2 * len(found), 2, 2.9)
    names = short_names([card for card, _ in found.values()])
    for row, (card, like) in enumerate(found.values()):
        views = (
            ("right, by pair", like.accuracies, like.by_pair),
            ("each answer to each pair", like.shares, like.by_answer),
        )
        for axes, (what, points, correlation) in zip(panels[2 * row :], views, strict=False):
            axes.plot([0, 100], [0, 100], color=INK, linewidth=0.6, linestyle=":")
            axes.scatter(
                [100 * x for x, _ in points],
                [100 * y for _, y in points],
                14,
                BLUE,
                alpha=0.45,
                linewidths=0,
            )
            r = f"r = {correlation.value:.2f}" if correlation else "no correlation: one side never varies"
            axes.set(title=f"{what}\n{r}", xlabel="people (%)", aspect="equal")
        panels[2 * row].set_ylabel(wrapped(f"{names[card]} (%)", 36))
    return figure


FIGURES: dict[str, Callable[[Report], Figure]] = {
    "gap": _gap,
    "size": _size,
    "horizon": horizon_figure,
    "map": _map,
    "belief": _belief,
    "humans": _humans,
}
