"""The top of the page: each run's scores, charts and notes, under the leaderboard it belongs to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...horizon.views import meaning, stated
from ...scoring.measures import Scores
from ...scoring.scorecard import Scorecard
from ...tasks import Baseline
from ..records.groups import Group
from ..records.report import Report
from ..text.blocks import Table
from ..text.money import usage
from ..text.remarks import cautions, findings
from ..text.tables import (
    FAULT_COLUMNS,
    count_columns,
    decision_table,
    group_table,
    heuristic_table,
    rung_table,
)
from .axis import Tick, ticks
from .names import label, settings_of, without_folders


class HorizonView(NamedTuple):
    complete: bool
    figure: str
    unit: str
    interval: str
    rungs: Table
    legend: str


class Panel(NamedTuple):
    card: Scorecard
    rank: int | None
    model: str
    condition: str
    scores: Scores
    baselines: list[Baseline]
    surfaces: list[tuple[str, Scores, list[Baseline]]]
    sizes: list[tuple[Tick, Scores]]
    cautions: list[str]
    findings: list[str]
    tables: dict[str, Table]
    horizon: HorizonView | None
    bounds: Callable[[str], tuple[float, float] | None]


class Board(NamedTuple):
    task: str
    items: int
    settings: str
    digest: str
    panels: list[Panel]


def board(runs: Sequence[Group], report: Report) -> Board:
    manifest = runs[0].manifest
    panels = [_panel(run, report.ranks.get(run)) for run in runs]
    return Board(manifest.spec.task, manifest.items, settings_of(runs[0].card), manifest.digest[:6], panels)


def _panel(run: Group, rank: int | None) -> Panel:
    card, sizes = run.card, run.sizes
    return Panel(
        card=card,
        rank=rank,
        model=card.manifest.label,
        condition=label(card.manifest.condition or ""),
        scores=run.scores,
        baselines=run.baselines,
        surfaces=[
            (label(str(one.keys["surface"]), 14), one.scores, one.baselines) for one in run.by("surface")
        ],
        sizes=list(zip(ticks(list(sizes)), [one.scores for one in sizes.values()], strict=True))
        if sizes and card.answered
        else [],
        cautions=[label(without_folders(note), 2000) for note in cautions(run)],
        findings=[
            *(one for one in findings(run, detail=True) if isinstance(one, str)),
            *filter(None, [usage(card.spending)]),
        ],
        tables=_tables(run),
        horizon=_horizon(run),
        bounds=run.bounds,
    )


def _horizon(run: Group) -> HorizonView | None:
    if not (run.horizon and (climb := run.card.climb)):
        return None
    figure, _, interval = stated(run.horizon).partition(" (")
    return HorizonView(
        run.complete, figure, climb.unit, interval.rstrip(")"), rung_table(climb), meaning(climb.unit)
    )


def _tables(run: Group) -> dict[str, Table]:
    task, tables = run.manifest.task, {}
    # A horizon run's sizes follow its answers, so its accuracies cannot be pooled over them.
    keys = [] if run.manifest.grows_to else ["surface", *task.reported.breakdowns]
    for key in [*keys, task.scale.tag] if task.scale else keys:
        if key == "decision":
            tables["Decisions by form"] = decision_table(run)
        else:
            tables[f"Scores by {key}"] = group_table(
                run.by(key), [key], ["simple", "explained", "gap", "hard"]
            )
    tables["Outcomes"] = group_table(run.by("surface"), ["surface"], count_columns([run]))
    if faults := run.by("fault_kind"):
        tables["Faults"] = group_table(faults, ["fault_kind"], FAULT_COLUMNS)
    if run.resemblances and run.resemblances[0].model_errors:
        tables["Resemblance of wrong decisions to human heuristics"] = heuristic_table(run)
    return tables
