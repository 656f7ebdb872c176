"""Figures for a paper. A new one is one entry in FIGURES."""

import logging
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import cycle
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from ..errors import UsageError
from ..scoring.judge import Verdict
from ..scoring.measures import score
from ..scoring.scorecard import Scorecard
from ..scoring.statistics import Estimate
from ..tasks import Place
from .beside_people import likenesses
from .canvas import AMBER, BLUE, COLOURS, INK, panel_grid, row_axes, short, short_names
from .horizon_figure import horizon_figure
from .report import Report, cells, grouped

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


def draw(report: Report, kind: str) -> Figure:
    with mpl.rc_context(_STYLE):
        return FIGURES[kind](report)


def saved(report: Report, kind: str, format: str) -> bytes:
    """The same bytes each time: the file holds no date."""
    file, undated = BytesIO(), {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(format)
    with mpl.rc_context(_STYLE), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        draw(report, kind).savefig(file, format=format, dpi=200, metadata=undated)
    return file.getvalue()


def _reach(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [
        [100 * max(0, one.value - one.low) for one in estimates],
        [100 * max(0, one.high - one.value) for one in estimates],
    ]


def _gap(report: Report) -> Figure:
    cards = report.comparable
    if climbing := ", ".join(card.name for card in report.cards if card not in cards):
        why = f"The accuracy of a horizon run says nothing, so this leaves out {climbing}. Try --figure horizon."
        if not cards:
            raise UsageError(why)
        _log.warning(why)
    names = short_names(cards)
    by = report.by or (["surface"] if len(names) <= 4 else [])
    rows = [
        ([names[card], *(short(key) for key in keys.values() if len(parts) > 1)], score(verdicts))
        for card in names
        if (parts := cells(card.verdicts, by))
        for keys, verdicts in parts
    ]
    figure, axes = row_axes(len(rows))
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
                axes.errorbar(100 * one.value, y + 0.1 * side, xerr=_reach([one]), fmt="o", **style)
    alone = len(names) == 1 and len(rows) > 1
    axes.set_yticks(range(len(rows)), [", ".join(label[alone:]) for label, _ in rows])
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
    figure, panels = panel_grid(2, 2, 2.6 + 0.1 * len(scales), sharey=True)
    sizes: set[int] = set()
    for (card, name), colour, marker in zip(
        short_names(list(scales)).items(), cycle(COLOURS), cycle("osD^v"), strict=False
    ):
        scores = {int(size or 0): score(group) for size, group in grouped(card.verdicts, tag).items()}
        sizes.update(scores)
        for axes, measure in zip(panels, ("simple", "explained"), strict=True):
            points = {size: one for size, both in scores.items() if (one := getattr(both, measure))}
            shares, reach = [100 * one.value for one in points.values()], _reach(list(points.values()))
            style: Any = {
                "color": colour,
                "marker": marker,
                "markersize": 4,
                "linewidth": 1.2,
                "elinewidth": 0.7,
            }
            axes.errorbar(list(points), shares, reach, label=name if measure == "simple" else None, **style)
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
            if place := verdict.item.task.place(verdict.problem):
                maps.setdefault((card, place.panel), {}).setdefault(place, []).append(verdict)
    if not maps:
        raise UsageError("These runs' problems have no map. It is for syllogisms of three terms.")
    names = short_names(list(dict.fromkeys(card for card, _ in maps)))
    figure, panels = panel_grid(
        len(maps), 2 if len(maps) > len(names) else 1, 1.35 if len(maps) > len(names) else 2.1
    )
    order = sorted(maps, key=lambda key: (list(names).index(key[0]), key[1]))
    for axes, (card, panel) in zip(panels, order, strict=True):
        places = maps[card, panel]
        rows, columns = sorted({place.row for place in places}), sorted({place.column for place in places})
        shares = [[float("nan")] * len(columns) for _ in rows]
        for place, verdicts in places.items():
            if solved := [verdict.solved for verdict in verdicts if verdict.answered]:
                shares[rows.index(place.row)][columns.index(place.column)] = 100 * sum(solved) / len(solved)
        image = axes.imshow(shares, cmap="cividis", vmin=0, vmax=100)
        axes.set_xticks(range(len(columns)), columns, fontsize=6)
        axes.set_yticks(range(len(rows)), rows, fontsize=6)
        axes.set_title(f"{names[card]}: {panel}".strip(": "), fontsize=7)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    asked = "explained" if all(card.manifest.rules.explained for card in names) else "right"
    figure.colorbar(
        image, ax=panels, location="bottom", shrink=0.5, aspect=40, label=f"{asked} (%); white: not answered"
    )
    return figure


def _belief(report: Report) -> Figure:
    cards = [card for card in report.cards if any("belief" in verdict.item.tags for verdict in card.verdicts)]
    if not cards:
        raise UsageError(
            "The figure of belief needs a run on --surface meaningful, or a dataset with a belief tag."
        )
    figure, panels = panel_grid(len(cards), 3, 2.5, sharey=True)
    bars: dict[str, Any] = {}
    for axes, (card, name) in zip(panels, short_names(cards).items(), strict=True):
        answers = grouped([verdict for verdict in card.verdicts if "belief" in verdict.item.tags], "answer")
        beliefs = [belief for belief in grouped(card.verdicts, "belief") if belief]
        width = 0.8 / len(beliefs)
        for x, verdicts in enumerate(answers.values()):
            for belief, group in grouped(verdicts, "belief").items():
                place = beliefs.index(belief or "")
                if one := score(group).simple:
                    left, colour = x - 0.4 + width * (place + 0.5), (BLUE, AMBER, *COLOURS[2:])[place % 7]
                    bars[short(belief)] = axes.bar(
                        left, 100 * one.value, width, yerr=_reach([one]), color=colour
                    )
        axes.set_xticks(range(len(answers)), list(map(short, answers)))
        axes.set(title=name, xlabel="the right answer", ylim=(0, 103))
    panels[0].set_ylabel("simple accuracy (%)")
    figure.legend(list(bars.values()), list(bars), loc="outside lower center", ncols=4)
    return figure


def _humans(report: Report) -> Figure:
    if not report.people or not (found := likenesses(report.people, report.cards)):
        raise UsageError(
            "The figure of people needs --humans FILE, and a run of the task that they were given."
        )
    figure, panels = panel_grid(2 * len(found), 2, 2.9)
    for row, (name, (_, like)) in enumerate(found.items()):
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
            axes.set(title=f"{what}\n{r}", xlabel="people (%)", ylabel=f"{short(name)} (%)", aspect="equal")
    return figure


FIGURES: dict[str, Callable[[Report], Figure]] = {
    "gap": _gap,
    "size": _size,
    "horizon": horizon_figure,
    "map": _map,
    "belief": _belief,
    "humans": _humans,
}
