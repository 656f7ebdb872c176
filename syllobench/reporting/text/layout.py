"""Lays a report out as blocks, for the formats that people read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...horizon.views import meaning, stated
from ...options import require_choice
from ...tasks import Baseline
from ..records import published
from ..records.groups import Group
from ..records.report import Board, Report
from .beside_people import people_blocks
from .blocks import Block, Heading, Table, show
from .contrast_tables import contrast_blocks
from .money import usage
from .profiles import PROFILE_COLUMNS, suite_blocks
from .remarks import cautions, findings, habits, many_unreadable, said_once
from .tables import (
    COLUMNS,
    FAULT_COLUMNS,
    PAPER_TABLE,
    count_columns,
    decision_table,
    group_table,
    heuristic_table,
    rung_table,
    shares_table,
)

_ACCURACIES = ("simple", "explained", "at_most", "gap")
_SPENT = ("tokens", "cost")


def layout(report: Report) -> list[Block]:
    for name in report.columns:
        require_choice("--columns", name, COLUMNS | PROFILE_COLUMNS)
    if report.items or report.tally:
        blocks = [block for run in report.runs.values() for block in _listing(run, report)]
    elif report.by and report.cards:
        blocks = list(key_blocks(report))
    else:
        blocks = list(_overview(report))
    if report.people:
        blocks += people_blocks(report.people, report.cards)
    if report.paper:
        blocks += [Heading(published.TITLE), PAPER_TABLE, published.NOTE]
    return blocks


def _overview(report: Report) -> Iterator[Block]:
    """A suite's profile stands in for the tables of its parts."""
    for name, profiles in report.suites.items():
        yield from suite_blocks(name, profiles, report)
    wanted = {run for run in report.runs.values() if report.detail or not run.manifest.suite}
    yield from horizon_blocks([run for run in report.horizons if run in wanted], report)
    for board in report.boards:
        if wanted.isdisjoint(board.runs):
            continue
        if len(report.cards) == 1:
            yield from _one_run(board.runs[0], report)
        else:
            yield from board_blocks(board, report)
    if report.between_conditions:
        yield from contrast_blocks(report.between_conditions, "condition")
    if report.brief:
        yield "`syllobench report --detail` adds the counts and the kinds of fault."


def _head(runs: Sequence[Group], contents: str = "") -> Iterator[Block]:
    """The suites or tasks, and whatever else the runs share."""
    first = runs[0].manifest
    suites = dict.fromkeys(run.manifest.suite or run.manifest.spec.task for run in runs)
    said = ", ".join(suites)
    if first.part and all(run.manifest.part == first.part for run in runs):
        said += f" ({first.part})"
    if all(run.manifest.label == first.label for run in runs):
        said = f"{first.label}: {said}"
    if len({(run.card.size, run.manifest.part) for run in runs}) == 1:
        said += f", {runs[0].card.size:,} items"
    yield Heading(f"{said}, {contents}" if contents else said)

    card = runs[0].card
    if len(runs) == 1:
        versions = list(card.versions)
        other = len(versions) == 1 and versions != [card.manifest.model]
        yield f"Run {card.run.folder}, answered by {versions[0]}." if other else f"Run {card.run.folder}."
    settings = card.manifest.settings
    # A suite's name says more than its long lists of forms.
    if settings and not card.manifest.suite and all(run.manifest.settings == settings for run in runs):
        yield f"Settings: {settings}"


def _one_run(run: Group, report: Report) -> Iterator[Block]:
    task, scores = run.manifest.task, run.scores
    yield from _head([run])
    if scores.simple and scores.explained and scores.gap and run.complete:
        simple, explained, gap = (show(one.value) for one in (scores.simple, scores.explained, scores.gap))
        yield f"Decided {simple}% rightly and explained {explained}%: a gap of {gap} points."
    key = task.scale.tag if task.scale and len(run.sizes) > 1 else "surface"
    groups = run.by(key)
    if len(groups) > 1:
        groups.append(run.total(key))
    columns = _ACCURACIES if key == "surface" else (*_ACCURACIES, *_SPENT)
    yield from _scores(groups, [key], columns, run.baselines, report)
    yield from _notes([run], report)
    if not report.detail:
        return
    for by in dict.fromkeys(["surface", "variation", *task.reported.breakdowns]):
        if by == "decision":
            yield decision_table(run)
        elif by != key and len(groups := run.by(by)) > 1:
            yield group_table(groups, [by], _ACCURACIES)
    if len(run.sizes) > 1 and (table := shares_table(list(run.sizes.values()), [key], detail=False)):
        yield table
    yield from _faults([run], ["fault_kind"], FAULT_COLUMNS)


def board_blocks(board: Board, report: Report) -> Iterator[Block]:
    runs = board.runs
    ranks = {run: report.ranks[run] for run in runs if run in report.ranks and board.ranked and len(runs) > 1}
    by = ["model"] if board.ranked else ["model", "condition"]
    yield from _head(runs)
    yield from _scores(runs, by, (*_ACCURACIES, *_SPENT), _shortcuts(runs), report, ranks)
    if len(set(ranks.values())) < len(ranks):
        yield "= marks runs that the data cannot separate."
    yield from _notes(runs, report)
    if report.detail:
        yield from _faults(runs, ["fault_kind"], FAULT_COLUMNS)


def key_blocks(report: Report) -> Iterator[Block]:
    by, runs = report.by, list(report.runs.values())
    yield from _head(runs, f"by {' and '.join(by)}")
    if report.of_faults:
        yield from _faults(runs, by, report.columns or FAULT_COLUMNS)
        yield from said_once(runs, cautions)
        return
    if report.comparable:
        groups = [group for run in report.comparable for group in run.by(*by)]
        shortcuts = _shortcuts(report.comparable) if len(report.boards) == 1 and not report.horizons else []
        yield from _scores(groups, by, (*_ACCURACIES, *_SPENT), shortcuts, report)
    if others := [run for run in runs if not run.manifest.grows_to]:
        yield from _notes(others, report)
    yield from horizon_blocks(report.horizons, report)


def _faults(runs: Sequence[Group], by: Sequence[str], columns: Sequence[str]) -> Iterator[Block]:
    if faults := [group for run in runs for group in run.by(*by)]:
        yield group_table(faults, by, columns)
        yield "Percent is of all items. Depth is how far into its explanation a fault comes, on average."
    else:
        yield "There are no faults."


def _shortcuts(runs: Sequence[Group]) -> list[Baseline]:
    return max(runs, key=lambda run: run.manifest.rules.explained).baselines


def _scores(
    groups: Sequence[Group],
    by: Sequence[str],
    columns: Sequence[str],
    shortcuts: Sequence[Baseline],
    report: Report,
    ranks: dict[Group, int] | None = None,
) -> Iterator[Block]:
    """The counts follow if they were asked for, or if a reader could not follow the scores without them."""
    yield group_table(groups, by, report.columns or columns, shortcuts, ranks)
    yield "Percent, with 95% intervals."
    if report.detail and (hard := groups[0].manifest.task.reported.hard_means):
        yield group_table(groups, by, ("hard", "thinking", "cost_per_explained"), shortcuts)
        yield f"Hard is the percent explained of the items that {hard}."
    runs = {report.runs[group.card] for group in groups}
    if report.detail or (
        not report.columns and any(many_unreadable(run) or run.card.missing for run in runs)
    ):
        yield group_table(groups, by, count_columns(groups))


def _notes(runs: Sequence[Group], report: Report) -> Iterator[Block]:
    if len(runs) == 1:
        yield from findings(runs[0], detail=report.detail)
        yield from (*filter(None, [usage(runs[0].card.spending)]), *cautions(runs[0]))
        return

    def notes_of(run: Group) -> list[str]:
        """Tokens and cost are in the table, unless the cost needs words."""
        spending = run.card.spending
        unsure = spending.estimated or (spending.cost is None and spending.spent)
        spent = usage(spending) if unsure else None
        return [*habits(run, report.detail), *filter(None, [spent]), *cautions(run)]

    yield from said_once(runs, notes_of)
    if table := shares_table(runs, (), report.detail):
        yield from (table, "Percent, with 95% intervals.")


def horizon_blocks(runs: Sequence[Group], report: Report) -> Iterator[Block]:
    """Under the settings that they share. Whatever its --limit, a search measures the same thing."""
    alike = defaultdict(list)
    for run in runs:
        alike[run.card.run.manifest.digest].append(run)
    for searches in alike.values():
        run, climb = searches[0], searches[0].card.climb
        assert climb
        yield from _head(searches, "horizon")
        if len(searches) == 1 and run.horizon:
            yield f"{'Horizon' if run.complete else 'Horizon so far'}: {stated(run.horizon, climb.unit)}."
            yield rung_table(climb)
        else:
            yield group_table(searches, ["model"], report.columns or ("horizon", "items", *_SPENT))
        yield meaning(climb.unit)
        yield from _notes(searches, report)


def _listing(run: Group, report: Report) -> Iterator[Block]:
    yield from _head([run])
    if report.items:
        yield Table(
            ("item", "outcome", "reason"), [(one.item.id, one.outcome, one.reason) for one in run.verdicts]
        )
    elif report.tally == "decision":
        yield decision_table(run)
    else:
        yield heuristic_table(run) if run.resemblances else "No heuristic answers these items."
    yield from cautions(run)
