"""Lays a report out as blocks, for the formats that people read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...items.item import Item
from ...scoring.judge import Verdict
from ...scoring.measures import Scores, baselines, resemblances, score
from ...scoring.scorecard import Scorecard
from ..records import published
from ..records.conditions import run_names
from ..records.report import TALLIES, Key, Report, Standing, grouped, leaderboards
from .blocks import Block, Cell, Heading, Table
from .crosstab import count_cells
from .horizon_views import headline, horizon_blocks, rung_table
from .money import usage
from .notes import cautions, findings, legend
from .sections import compared, sections
from .tables import PAPER_TABLE, decision_table, fault_table, heuristic_table, measure_table

_BAR = 30


def layout(report: Report) -> list[Block]:
    blocks: list[Block] = []
    together = [card for study in compared(report) for card in study]
    apart = [] if report.crossed else [card for card in report.cards if card not in together]
    if report.crossed:
        blocks += horizon_blocks(report.cards)
    elif len(report.cards) > 1 and not (report.by or report.items):
        blocks += horizon_blocks(apart)
        apart = [card for card in apart if not card.manifest.grows_to]
        for board in leaderboards(apart):
            blocks += _leaderboard(board)
    else:
        for card in apart:
            blocks += _one_run(card, report)
    blocks += sections(report)
    rest = [card for card in report.cards if card not in apart]
    for climbing in (True, False):
        if names := run_names([card for card in rest if bool(card.manifest.grows_to) is climbing]):
            blocks += ["", *_in_brief(names, [score(card.verdicts) for card in names])]
    if report.cards and not report.items and report.key not in TALLIES:
        tabled = bool(apart) and (bool(report.by) or not all(card.manifest.grows_to for card in apart))
        blocks += ["", legend(report, tabled=tabled)]
    if report.paper:
        blocks += [Heading(published.TITLE), PAPER_TABLE, published.NOTE]
    return blocks


def _one_run(card: Scorecard, report: Report) -> Iterator[Block]:
    manifest, verdicts = card.manifest, card.verdicts
    overall = score(verdicts)
    yield Heading(f"{manifest.label}: {manifest.spec.task}, {card.size:,} items")
    versions = [version for version in card.versions if version != manifest.model]
    yield f"Run {card.run.folder}" + (
        f", answered by {versions[0]}" if len(card.versions) == len(versions) == 1 else ""
    )
    if manifest.settings:
        yield f"Settings: {manifest.settings}"
    if report.items:
        yield Table(("item", "outcome", "reason"), [(v.item.id, v.outcome, v.reason) for v in verdicts])
    elif report.key == "fault":
        yield fault_table(verdicts)
    elif report.key == "heuristic":
        found = resemblances(verdicts)
        yield heuristic_table(found) if found else "No heuristic answers these items."
    elif report.key == "decision":
        yield decision_table(verdicts)
    elif not report.by and (climb := card.climb):
        yield from (Heading(headline(card, climb)), rung_table(climb))
        yield from filter(None, [usage(card.spending)])
    else:
        by = report.key or "surface"
        groups = {str(key or "-"): score(group) for key, group in grouped(verdicts, by).items()}
        total = [("all", overall)] if len(groups) > 1 and not manifest.grows_to else []
        yield from _tables(by, [*groups.items(), *total], verdicts)
        if not report.by:
            yield from _breakdowns(card, brief=report.brief)
        yield from [headline(card, climb)] if (climb := card.climb) else findings(card, overall)
        yield from filter(None, [usage(card.spending)])
    yield from cautions(card, overall)


def _leaderboard(board: Sequence[Standing]) -> Iterator[Block]:
    manifest = board[0].card.manifest
    yield Heading(
        f"{manifest.spec.task}, {manifest.items:,} items ({manifest.digest[:6]}) {manifest.settings}"
    )
    runs_of = Counter(card.manifest.label for _, card in board)
    names = [
        card.manifest.label if runs_of[card.manifest.label] == 1 else _wrappable(card.name)
        for _, card in board
    ]
    scores = [score(card.verdicts) for _, card in board]
    labels = [
        f"{rank}. {name}" if rank else f"-  {name}" for (rank, _), name in zip(board, names, strict=True)
    ]
    yield from _tables("rank, model", list(zip(labels, scores, strict=True)), board[0].card.verdicts)
    yield from _in_brief({card: name for (_, card), name in zip(board, names, strict=True)}, scores)


def _in_brief(names: Mapping[Scorecard, str], scores: Sequence[Scores]) -> Iterator[str]:
    """Each note is said once, with the runs that it is about unless that is all of them."""
    about: dict[str, list[Scorecard]] = defaultdict(list)
    for (card, name), overall in zip(names.items(), scores, strict=True):
        if notes := [*findings(card, overall, brief=True), *filter(None, [usage(card.spending)])]:
            yield f"{name}: {' '.join(notes)}"
        for note in cautions(card, overall):
            about[note].append(card)
    for note, cards in about.items():
        named = len(cards) == len(names) or note.removeprefix("Most replies of ").startswith(
            f"{cards[0].name} "
        )
        yield note if named else f"{note} (Of {'; '.join(names[card] for card in cards)}.)"


def _wrappable(name: str) -> str:
    """A narrow column breaks a run's default name before its date."""
    return re.sub(r"-(?=\d{8}-\d{6})", " ", name)


def _tables(label: str, rows: Sequence[tuple[str, Scores]], verdicts: Sequence[Verdict]) -> Iterator[Table]:
    yield _columns(_accuracies(label, rows, verdicts), verdicts[0].item)
    counts = [(name, count_cells(scores, verdicts[0].item.rules.explained)) for name, scores in rows]
    yield Table((f"items, by\n{label}", *counts[0][1]), [(name, *cells.values()) for name, cells in counts])


def _accuracies(label: str, rows: Sequence[tuple[str, Scores]], verdicts: Sequence[Verdict]) -> Table:
    accuracies: list[Sequence[Cell]] = [
        (name + "*" * bool(one.counts["missing"]), one.simple, one.explained, one.gap, one.hard)
        for name, one in rows
    ]
    any_hard = any(verdict.truth.hard for verdict in verdicts)
    for one in baselines(verdicts) if verdicts else ():
        explained = one.explained or 0.0
        accuracies.append(
            (one.label, one.simple, explained, one.simple - explained, one.hard if any_hard else None)
        )
    starred = any(scores.counts["missing"] for _, scores in rows)
    header = (f"{label}\n*incomplete" if starred else label, "simple", "explained", "gap", "hard")
    return Table(header, accuracies)


def _columns(table: Table, item: Item) -> Table:
    """Without the scores that the run does not have."""
    kept = (5 if item.task.reported.hard_means else 4) if item.rules.explained else 2
    return Table(table.header[:kept], [row[:kept] for row in table.rows])


def _breakdowns(card: Scorecard, *, brief: bool) -> Iterator[Table]:
    task, verdicts = card.manifest.task, card.verdicts
    if task.scale and len(sizes := grouped(verdicts, task.scale.tag)) > 1:
        yield _size_plot(task.scale.tag, sizes)
        yield from filter(None, [measure_table(task.scale.tag, sizes)])
    for by in task.reported.breakdowns:
        if by != "decision":
            rows = [
                (f"{key} ({len({v.item.form for v in group})})", score(group))
                for key, group in grouped(verdicts, by).items()
            ]
            yield _columns(_accuracies(f"{by} (forms)", rows, ()), verdicts[0].item)
        elif not brief:
            yield decision_table(verdicts)


def _size_plot(tag: str, sizes: Mapping[Key, Sequence[Verdict]]) -> Table:
    rows: list[Sequence[Cell]] = []
    for size, group in sizes.items():
        scores = score(group)
        simple, explained = (
            round(_BAR * one.value) if one else 0 for one in (scores.simple, scores.explained)
        )
        rows.append(
            (size, scores.simple, scores.explained, ("#" * explained).ljust(simple, "+").ljust(_BAR, "."))
        )
    return Table((tag, "simple", "explained", "# explained, + only decided"), rows)
