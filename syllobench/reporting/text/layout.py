"""Lays a report out as blocks, for the formats that people read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from ...horizon.views import meaning, stated
from ...options import require_choice
from ..records import published
from ..records.conditions import between
from ..records.groups import Group
from ..records.report import Report, is_leaderboard
from . import tables
from .blocks import Block, Heading, Note, Table, show
from .changes import contrast_blocks
from .money import usage
from .profiles import PROFILE_COLUMNS, suite_blocks
from .remarks import cautions, findings, many_unreadable, said_once
from .tables import group_table

_ACCURACIES = ["simple", "explained", "at_most", "gap"]
_SPENT = ["tokens", "cost"]


def layout(report: Report) -> list[Block]:
    for name in report.columns:
        require_choice("--columns", name, tables.COLUMNS | PROFILE_COLUMNS)
    if report.items or report.tally:
        blocks = [block for run in report.runs.values() for block in _listing(run, report)]
    else:
        blocks = list(_by_keys(report) if report.by and report.cards else _overview(report))
    if report.people:
        blocks += tables.people_blocks(report.people, report.cards)
    if report.paper:
        table = Table(published.COLUMNS, published.FIGURES)
        blocks += [Heading(published.TITLE), table, Note(published.NOTE)]
    return blocks


def _overview(report: Report) -> Iterator[Block]:
    """A suite's profile stands in for the tables of its parts."""
    for name, profiles in report.suites.items():
        yield from suite_blocks(name, profiles, report)
    wanted = {run for run in report.runs.values() if report.detail or not run.manifest.suite}
    yield from _horizons([run for run in report.horizons if run in wanted], report)
    boards = [runs for runs in report.boards if not wanted.isdisjoint(runs)]
    for runs in filterfalse(is_leaderboard, boards):
        yield from _board(runs, report)
    # A suite's conditions are compared as whole profiles, above.
    if contrasts := between([card for card in report.cards if not card.manifest.suite], "condition"):
        yield from contrast_blocks(contrasts, "condition")
    for runs in filter(is_leaderboard, boards):
        yield from run_blocks(runs[0], report) if len(report.cards) == 1 else _board(runs, report)
    if report.brief:
        yield Note("`syllobench report --detail` adds each surface, the counts and the faults.")


def _head(runs: Sequence[Group], contents: str = "") -> Iterator[Block]:
    """The suites or tasks, and whatever else the runs share."""
    first = runs[0].manifest
    suites = dict.fromkeys(run.manifest.suite or run.manifest.spec.task for run in runs)
    said = ", ".join(suites)
    if first.part and all(run.manifest.part == first.part for run in runs):
        said += f" ({first.part})"
    models = {run.manifest.label for run in runs}
    said = f"{first.label if len(models) == 1 else f'{len(models)} models'}: {said}"
    if len({(run.card.size, run.manifest.part) for run in runs}) == 1:
        said += f", {runs[0].card.size:,} items"
    yield Heading(f"{said}, {contents}" if contents else said)

    card = runs[0].card
    if len(runs) == 1:
        versions = list(card.versions)
        other = len(versions) == 1 and versions != [card.manifest.model]
        yield Note(f"Run {card.run.folder}" + (f", answered by {versions[0]}." if other else "."))
    settings = card.manifest.settings
    # A suite's name says more than its long lists of forms.
    if settings and not card.manifest.suite and all(run.manifest.settings == settings for run in runs):
        yield Note(f"Settings: {settings}")


def run_blocks(run: Group, report: Report) -> Iterator[Block]:
    """One run alone: by size if it has several, and otherwise by surface."""
    if run.manifest.grows_to:
        yield from _horizons([run], report)
        return
    task, scores = run.manifest.task, run.scores
    yield from _head([run])
    if scores.simple and scores.explained and scores.gap and run.complete:
        simple, explained, gap = (show(one.value) for one in (scores.simple, scores.explained, scores.gap))
        yield f"Decided {simple}% rightly and explained {explained}%: a gap of {gap} points."
    if task.scale and len(run.sizes) > 1:
        key, columns = task.scale.tag, _ACCURACIES + _SPENT
    else:
        key, columns = "model" if report.brief else "surface", _ACCURACIES
    groups = run.by(key)
    if len(groups) > 1:
        groups.append(Group(run.card, keys={key: "all"}))
    yield from _scores(groups, [key], columns, run, report)
    yield from _notes([run], report)
    if not (report.detail and scores.simple):
        return
    for by in dict.fromkeys(["surface", "variation", *task.reported.breakdowns]):
        if by == "decision":
            yield tables.decision_table(run)
        elif by != key and len(groups := run.by(by)) > 1:
            yield group_table(groups, [by], _ACCURACIES)
    if len(run.sizes) > 1 and (table := tables.shares_table(list(run.sizes.values()), [key])):
        yield table
    yield from _faults([run], ["fault_kind"])


def _board(runs: Sequence[Group], report: Report) -> Iterator[Block]:
    alike = is_leaderboard(runs)
    ranks = {run: rank for run in runs if alike and len(runs) > 1 and (rank := report.ranks.get(run))}
    by = ["model"] if alike else ["model", "condition"]
    yield from _head(runs)
    yield from _scores(runs, by, _ACCURACIES + _SPENT, _most_asked(runs), report, ranks)
    if len(set(ranks.values())) < len(ranks):
        yield Note(tables.RANK_MEANS)
    yield from _notes(runs, report)
    if report.detail:
        yield from _faults(runs, ["fault_kind"])


def _by_keys(report: Report) -> Iterator[Block]:
    by, runs = report.by, list(report.runs.values())
    yield from _head(runs, f"by {' and '.join(by)}")
    if report.of_faults:
        yield from _faults(runs, by, report.columns)
        yield from said_once(runs, cautions)
        return
    if report.comparable:
        groups = [group for run in report.comparable for group in run.by(*by)]
        same_items = len(report.boards) == 1 and not report.horizons
        yield from _scores(
            groups, by, _ACCURACIES + _SPENT, _most_asked(runs) if same_items else None, report
        )
    if others := [run for run in runs if not run.manifest.grows_to]:
        yield from _notes(others, report)
    yield from _horizons(report.horizons, report)


def _faults(runs: Sequence[Group], by: Sequence[str], columns: Sequence[str] = ()) -> Iterator[Block]:
    if faults := [group for run in runs for group in run.by(*by)]:
        table = group_table(faults, by, columns or tables.FAULT_COLUMNS)
        yield table
        yield Note("Percent is of all items.")
        if "depth" in table.header:
            yield Note("Depth is how far into its explanation a fault comes, on average.")
    else:
        yield "There are no faults."


def _most_asked(runs: Sequence[Group]) -> Group:
    return max(runs, key=lambda run: run.manifest.rules.explained)


def _scores(
    groups: Sequence[Group],
    by: Sequence[str],
    columns: Sequence[str],
    shortcuts_of: Group | None,
    report: Report,
    ranks: dict[Group, int] | None = None,
) -> Iterator[Block]:
    """The counts follow if they were asked for, and each run's if a reader could not follow the scores without them."""
    shortcuts = shortcuts_of.baselines if shortcuts_of else []
    scored = any(group.scores.simple for group in groups)
    if scored or report.columns:
        yield group_table(groups, by, report.columns or columns, shortcuts, ranks)
    if scored:
        yield Note("Percent, with 95% intervals.")
    hard = groups[0].manifest.task.reported.hard_means
    if report.detail and hard and any(group.scores.hard for group in groups):
        yield group_table(groups, by, ("hard", "thinking", "cost_per_explained"), shortcuts)
        yield Note(f"Hard is the percent explained of the items that {hard}.")
    runs = list(dict.fromkeys(report.runs[group.card] for group in groups))
    if report.detail:
        yield group_table(groups, by, tables.count_columns(runs))
    elif not report.columns and any(many_unreadable(run) or run.card.missing for run in runs):
        yield group_table(runs, ["model"], tables.count_columns(runs))


def _notes(runs: Sequence[Group], report: Report) -> Iterator[Block]:
    def notes_of(run: Group) -> list[str]:
        """A table of several runs has their tokens and cost, unless the cost needs words."""
        spending = run.card.spending
        unsure = spending.estimated or (spending.cost is None and spending.spent)
        spent = usage(spending) if unsure or len(runs) == 1 else None
        return [*filter(None, [spent]), *cautions(run)]

    yield from findings(*runs, detail=report.detail)
    yield from said_once(runs, notes_of)


def _horizons(runs: Sequence[Group], report: Report) -> Iterator[Block]:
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
            yield tables.rung_table(climb)
        else:
            yield group_table(searches, ["model"], report.columns or ("horizon", "items", *_SPENT))
        yield Note(meaning(climb.unit))
        yield from _notes(searches, report)


def _listing(run: Group, report: Report) -> Iterator[Block]:
    yield from _head([run])
    if report.items:
        rows = [(one.item.id, one.outcome, one.reason) for one in run.verdicts]
        yield Table(("item", "outcome", "reason"), rows)
    elif report.tally == "decision":
        yield tables.decision_table(run)
    else:
        yield tables.heuristic_table(run) if run.resemblances else "No heuristic answers these items."
    yield from cautions(run)
