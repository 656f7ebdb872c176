"""The top of the page: each run's scores, charts and notes, under the leaderboard it belongs to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...scoring.judge import Verdict
from ...scoring.measures import Scores, baselines, resemblances, score
from ...scoring.scorecard import Scorecard
from ...tasks import Baseline
from ..records.detail import outcome_names
from ..records.report import TALLIES, Standing, grouped
from ..text.blocks import Cell, Table
from ..text.horizon_views import HorizonView, horizon_view
from ..text.money import usage
from ..text.notes import cautions, findings
from ..text.tables import decision_table, fault_table, heuristic_table, measure_table
from .axis import Tick, ticks
from .names import label, settings_of, without_folders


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


class Board(NamedTuple):
    task: str
    items: int
    settings: str
    digest: str
    panels: list[Panel]


def board(standings: Sequence[Standing], by: str | None) -> Board:
    manifest = standings[0].card.manifest
    panels = [_panel(card, rank, None if by in TALLIES else by) for rank, card in standings]
    settings = settings_of(standings[0].card)
    return Board(manifest.spec.task, manifest.items, settings, manifest.digest[:6], panels)


def _panel(card: Scorecard, rank: int | None, by: str | None) -> Panel:
    verdicts, task = card.verdicts, card.manifest.task
    overall, horizon = score(verdicts), horizon_view(card)
    surfaces = [
        (label(str(surface), 14), score(group), baselines(group))
        for surface, group in grouped(verdicts, "surface").items()
    ]
    scores = {name: one for name, one, _ in surfaces} | ({"all": overall} if len(surfaces) > 1 else {})
    tag = task.scale.tag if task.scale else ""
    sizes = {key: score(group) for key, group in grouped(verdicts, tag).items() if isinstance(key, int)}
    tables = {"Scores by surface": _scores(card, "surface", scores), "Outcomes": _counts(card, scores)}
    for key in dict.fromkeys(filter(None, [tag, *task.reported.breakdowns, by])):
        if key == "decision":
            tables["Decisions by form"] = decision_table(verdicts)
        elif key != "surface":
            groups = {label(str(name or "-")): score(group) for name, group in grouped(verdicts, key).items()}
            tables[f"Scores by {key}"] = _scores(card, key, groups)
    if len(sizes) > 1 and (own := measure_table(tag, grouped(verdicts, tag))):
        tables[f"{task.name.capitalize()} scores by {tag}"] = own
    if horizon:  # The others pool sizes that follow the answers.
        tables = {title: one for title, one in tables.items() if title == "Outcomes" or one.header[0] == tag}
    return Panel(
        card=card,
        rank=rank,
        model=card.manifest.label,
        condition=label(card.manifest.condition or ""),
        scores=overall,
        baselines=baselines(verdicts),
        surfaces=surfaces,
        sizes=list(zip(ticks(list(sizes)), sizes.values(), strict=True)) if sizes and card.answered else [],
        cautions=[label(without_folders(note), 2000) for note in cautions(card, overall)],
        findings=[*([] if horizon else findings(card, overall)), *filter(None, [usage(card.spending)])],
        tables=tables | dict(_errors(verdicts)),
        horizon=horizon,
    )


def _scores(card: Scorecard, by: str, groups: Mapping[str, Scores]) -> Table:
    measures = ["simple"]
    if card.manifest.rules.explained:
        measures += (
            ["explained", "gap", "hard"] if card.manifest.task.reported.hard_means else ["explained", "gap"]
        )
    rows = [(name, *[getattr(one, measure) for measure in measures]) for name, one in groups.items()]
    return Table((by, *measures), rows)


def _counts(card: Scorecard, groups: Mapping[str, Scores]) -> Table:
    """Outcomes have the longer names, so they take the rows."""
    names = outcome_names(card.manifest.rules).items()
    rows: list[Sequence[Cell]] = [
        (name, *[one.counts[outcome] for one in groups.values()]) for outcome, name in names
    ]
    return Table(("items", *groups), rows)


def _errors(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, Table]]:
    if (faults := fault_table(verdicts)).rows:
        yield "Faults", faults
    found = resemblances(verdicts)
    if found and found[0].model_errors:
        yield "Resemblance of wrong decisions to human heuristics", heuristic_table(found)
