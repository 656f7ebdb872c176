"""What a report is of, and what it says of its runs together. Each record is computed once, when wanted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from ...errors import UsageError
from ...options import require_choice
from ...scoring.changes import ranks_by_form, weighed
from ...scoring.people import People
from ...scoring.profile import Profile, profiles
from ...scoring.scorecard import Scorecard
from .conditions import in_order, studies
from .groups import Group
from .keys import OF_A_FAULT, TALLIES, known_keys


@dataclass
class Report:
    cards: Sequence[Scorecard]
    by: Sequence[str] = ()
    items: bool = False
    paper: bool = False
    people: People | None = None
    detail: bool = False
    full: bool = False
    """Rows of items have their texts."""
    columns: Sequence[str] = ()
    """Of the tables of scores, in place of the usual ones."""
    width: str = "one"
    """How many columns of a paper a figure or a LaTeX table takes."""
    brief: bool = False
    """It follows a run, and ends by saying how to see more."""

    def __post_init__(self) -> None:
        require_choice("--width", self.width, ("one", "two"))
        if self.full and not self.items:
            raise UsageError("--full adds the texts to the rows of --items, and needs it.")
        self.cards = in_order(self.cards)
        self.by = known_keys(_split(self.by), self.cards) if self.by else ()
        self.columns = _split(self.columns)

    @property
    def tally(self) -> str | None:
        return next((key for key in self.by if key in TALLIES), None)

    @property
    def of_faults(self) -> bool:
        """Whether its keys count faults, where others cut scores."""
        return any(key in OF_A_FAULT for key in self.by)

    @cached_property
    def runs(self) -> dict[Scorecard, Group]:
        return {card: Group(card) for card in self.cards}

    @cached_property
    def comparable(self) -> list[Group]:
        """The runs whose accuracies may stand side by side. A horizon run's may only size by size."""
        return [
            run
            for run in self.runs.values()
            if not run.manifest.grows_to or ((scale := run.manifest.task.scale) and scale.tag in self.by)
        ]

    @cached_property
    def horizons(self) -> list[Group]:
        """The horizon runs, highest first."""
        runs = [run for run in self.runs.values() if run.manifest.grows_to]
        return sorted(runs, key=lambda run: -next(filter(None, run.horizon or ()), 0))

    @cached_property
    def suites(self) -> dict[str, list[Profile]]:
        """The profiles on each suite, best first."""
        return {suite: list(some) for suite, some in groupby(profiles(self.cards), lambda one: one.suite)}

    @cached_property
    def leaderboards(self) -> list[list[Group]]:
        """Each set of runs with the same prompts and settings, best first."""
        alike = defaultdict(list)
        for run in self.runs.values():
            alike[run.manifest.likeness].append(run)
        return [sorted(runs, key=_merit, reverse=True) for runs in alike.values()]

    @cached_property
    def ranks(self) -> dict[Group, int | None]:
        """Within a leaderboard, of the runs that can have one. Those that the data cannot separate tie."""
        found: dict[Group, int | None] = {}
        for board in self.leaderboards:
            runs = [run for run in board if _merit(run)]
            found |= zip(runs, ranks_by_form([weighed([run.verdicts]) for run in runs]), strict=True)
        return found

    @cached_property
    def boards(self) -> list[list[Group]]:
        """The runs that share a table: each study with several conditions, then leaderboards of the rest."""
        found = [[self.runs[card] for card in study] for study in studies(self.cards)]
        found = [runs for runs in found if not is_leaderboard(runs)]
        placed = {run for runs in found for run in runs} | set(self.horizons)
        rest = [[run for run in board if run not in placed] for board in self.leaderboards]
        return found + list(filter(None, rest))


def _split(names: Sequence[str]) -> list[str]:
    """Names may be given apart, or joined by commas."""
    joined = names if isinstance(names, str) else ",".join(names)
    return [name.strip() for name in joined.split(",") if name]


def is_leaderboard(runs: Sequence[Group]) -> bool:
    return len({run.manifest.likeness for run in runs}) == 1


def _merit(run: Group) -> tuple[float, ...]:
    """Empty, and so the least, for a run that has no rank. A horizon run's sizes follow its answers."""
    card = run.card
    if card.missing or card.void or card.manifest.grows_to or len(card.versions) > 1:
        return ()
    return card.accuracies.get("explained", 0), card.accuracies.get("simple", 0)
