"""The top of the page: each run's scores, charts and notes, under the leaderboard it belongs to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ...scoring.judge import Verdict
from ...scoring.measures import Scores, baselines, resemblances, score
from ...scoring.scorecard import Scorecard
from ...tasks import Baseline
from ..blocks import Table
from ..escaping import one_line
from ..money import usage
from ..notes import cautions, findings
from ..report import TALLIES, Standing, grouped
from ..tables import decision_table, fault_table, heuristic_table
from .charts import gap_chart, size_chart
from .names import label, without_folders

# More runs than this do not fit on a screen, so they get a table first.
_FEW_RUNS = 3


class Panel(NamedTuple):
    card: Scorecard
    rank: int | None
    model: str
    scores: Scores
    baselines: list[Baseline]
    gap_chart: Markup
    size_chart: Markup | None
    cautions: list[str]
    findings: list[str]
    tables: dict[str, Table]


class Board(NamedTuple):
    task: str
    items: int
    settings: str
    digest: str
    panels: list[Panel]
    ranking: Table | None


def board(standings: Sequence[Standing], by: str | None) -> Board:
    manifest = standings[0].card.manifest
    panels = [_panel(card, rank, None if by in TALLIES else by) for rank, card in standings]
    ranking = _ranking(panels) if len(panels) > _FEW_RUNS else None
    settings = _note(manifest.settings)
    return Board(manifest.spec.task, manifest.items, settings, manifest.digest[:6], panels, ranking)


def _ranking(panels: Sequence[Panel]) -> Table:
    runs_of, rows = Counter(panel.model for panel in panels), {}
    for panel in panels:
        name = panel.model if runs_of[panel.model] == 1 else f"{panel.model}: {panel.card.name}"
        rows[f"{panel.rank}. {name}" if panel.rank else f"{name} (not ranked)"] = panel.scores
    return _scores("model", rows)


def _panel(card: Scorecard, rank: int | None, by: str | None) -> Panel:
    verdicts = card.verdicts
    overall, naive = score(verdicts), baselines(verdicts)
    rows = {
        label(str(surface), 14): (score(group), baselines(group))
        for surface, group in grouped(verdicts, "surface").items()
    }
    scores = {surface: row[0] for surface, row in rows.items()} | ({"all": overall} if len(rows) > 1 else {})
    task = card.manifest.task
    tag, axis = task.scale or ("", "")
    sizes = {key: score(group) for key, group in grouped(verdicts, tag).items() if isinstance(key, int)}
    tables = {"Scores by surface": _scores("surface", scores), "Outcomes": _counts(scores)}
    for key in dict.fromkeys(filter(None, [tag, *task.breakdowns, by])):
        if key == "decision":
            tables["Decisions by form"] = decision_table(verdicts)
        elif key != "surface":
            groups = {label(str(name or "-")): score(group) for name, group in grouped(verdicts, key).items()}
            tables[f"Scores by {key}"] = _scores(key, groups)
    return Panel(
        card=card,
        rank=rank,
        model=label(card.manifest.label),
        scores=overall,
        baselines=naive,
        gap_chart=gap_chart(rows),
        size_chart=size_chart(sizes, axis) if sizes and card.answered else None,
        cautions=[_note(note) for note in cautions(card, overall)],
        findings=[*findings(card, overall), *filter(None, [usage(card.spending)])],
        tables=tables | dict(_errors(verdicts)),
    )


def _note(text: str) -> str:
    return one_line(without_folders(text[:2000]))


def _scores(by: str, groups: dict[str, Scores]) -> Table:
    rows = [(name, one.simple, one.explained, one.gap, one.hard) for name, one in groups.items()]
    return Table((by, "simple", "explained", "gap", "hard"), rows)


def _counts(groups: dict[str, Scores]) -> Table:
    outcomes = [outcome.replace("_", " ") for outcome in next(iter(groups.values())).counts]
    return Table(("surface", *outcomes), [(name, *one.counts.values()) for name, one in groups.items()])


def _errors(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, Table]]:
    if (faults := fault_table(verdicts)).rows:
        yield "Faults", faults
    found = resemblances(verdicts)
    if found and found[0].model_errors:
        yield "Resemblance of wrong decisions to human heuristics", heuristic_table(found)
