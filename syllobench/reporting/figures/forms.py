"""Form by form: a map of the scores, and a model's answers against people's."""

from collections import defaultdict

import numpy as np

from ...errors import UsageError
from ...scoring.people import likeness, likenesses
from ...tasks import Place
from ..records.groups import Group
from ..records.report import Report
from .canvas import AMBER, BLUE, GREY, Sheet, Style, names_of


def form_map(sheet: Sheet, report: Report) -> None:
    maps = {run: places for run in report.runs.values() if (places := _places(run))}
    if not maps:
        raise UsageError("These runs' problems have no map. It is for syllogisms of three terms.")
    # One scale of colours must mean one thing, so runs with no explanations set it for all.
    accuracy = "explained" if all(run.manifest.rules.explained for run in maps) else "simple"
    height = 0.125 * max(len({place[:2] for place in places}) for places in maps.values())
    panels = sheet.panels(list(names_of(list(maps)).values()), "", (2.3, height + 0.55), 0.8)
    for axes, places in zip(panels, maps.values(), strict=True):
        rows, columns = sorted({place[:2] for place in places}), sorted({place.column for place in places})
        shares = np.full((len(rows), len(columns)), np.nan)
        for place, group in places.items():
            if share := getattr(group.scores, accuracy):
                shares[rows.index(place[:2]), columns.index(place.column)] = 100 * share.value
        image = axes.imshow(shares, cmap="cividis", vmin=0, vmax=100, aspect="auto")
        axes.set_xticks(range(len(columns)), columns, rotation=90)
        axes.set_yticks(range(len(rows)), [f"{panel.partition(':')[0]} {row}" for panel, row in rows])
        axes.grid(False)
    label = f"{accuracy} accuracy (%); white: no reply"
    sheet.figure.colorbar(image, ax=panels, location="bottom", aspect=40, pad=0.02, label=label)
    sheet.notes += dict.fromkeys(grid.means for run in maps if (grid := run.manifest.task.map))


def _places(run: Group) -> dict[Place, Group]:
    found = defaultdict(list)
    for verdict in run.verdicts:
        if (grid := verdict.item.task.map) and (place := grid.place(verdict.problem)):
            found[place].append(verdict)
    return {place: Group(run.card, verdicts) for place, verdicts in found.items()}


def humans(sheet: Sheet, report: Report) -> None:
    """First what to measure a model by: how far people agree with each other, and with the solver."""
    if not (people := report.people):
        raise UsageError("The figure of people needs --humans FILE.")
    found = {report.runs[card]: like for card, like in likenesses(people, report.cards).items()}
    likes = [likeness(*people.halves), likeness(people.verdicts, people.solver), *found.values()]
    titles = ["people, in halves", "the solver", *names_of(list(found)).values()]
    dots: Style = {"marker": "o", "markersize": 2.5, "markeredgewidth": 0, "linestyle": "", "alpha": 0.6}
    answers = sheet.key("each answer to each pair", dots | {"color": BLUE})
    pairs = sheet.key("right, by pair", dots | {"color": AMBER, "marker": "D", "alpha": 0.9})
    for axes, like in zip(sheet.panels(titles, "people (%)", (1.1, 1.4)), likes, strict=True):
        for points, style in ((like.shares, answers), (like.accuracies, pairs)):
            axes.plot([100 * x for x, _ in points], [100 * y for _, y in points], **style)
        by_answer, by_pair = (f"{r.value:z.2f}" if r else "none" for r in (like.by_answer, like.by_pair))
        axes.set_title(f"{axes.get_title()}\nr by answer: {by_answer}\nr by pair: {by_pair}")
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":")
        axes.set(xlim=(-4, 104), ylim=(-4, 104), xticks=(0, 50, 100), yticks=(0, 50, 100))
        axes.set_ylabel("the other half (%)" if like is likes[0] else "model (%)", labelpad=0)
