"""What a report is of, and what it says of its runs together. Each record is computed once, when wanted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...errors import UsageError
from ...options import require_choice
from ...scoring.contrasts import Contrast
from ...scoring.people import People
from ...scoring.profile import Profile, profiles
from ...scoring.ranks import ranks
from ...scoring.scorecard import Scorecard
from .conditions import between_conditions, between_variations, in_order, studies
from .groups import Group
from .keys import OF_A_FAULT, TALLIES, known_keys

WIDTHS = ("one", "two")


class Board(NamedTuple):
    """Runs that ask the same problems, and so share a table."""

    runs: list[Group]
    ranked: bool
    """They have the same prompts and settings, and come best first. Otherwise they keep their study's order."""


@dataclass(frozen=True)
class Report:
    cards: Sequence[Scorecard]
    by: Sequence[str] = ()
    items: bool = False
    paper: bool = False
    people: People | None = None
    brief: bool = False
    """It follows a run, and ends by saying how to see more."""
    detail: bool = False
    full: bool = False
    """Rows of items have their texts."""
    columns: Sequence[str] = ()
    """Of the tables of scores, in place of the usual ones."""
    width: str = "one"
    """How many columns of a paper a figure or a LaTeX table takes."""

    def __post_init__(self) -> None:
        require_choice("--width", self.width, WIDTHS)
        if self.full and not self.items:
            raise UsageError("--full adds the texts to the rows of --items, and needs it.")
        object.__setattr__(self, "cards", in_order(self.cards))
        if self.by:
            object.__setattr__(self, "by", known_keys(self.by, self.cards))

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
        """The profiles on each suite, best first. One that explains nothing is never first."""
        found = defaultdict(list)
        for profile in profiles(self.cards):
            idle = profile.rank == 1 and not profile.bounds[0]
            found[profile.suite].append(profile._replace(rank=None) if idle else profile)
        return dict(found)

    @cached_property
    def leaderboards(self) -> list[list[Group]]:
        """Each set of runs with the same prompts and settings, best first."""
        alike = defaultdict(list)
        for run in self.runs.values():
            alike[run.manifest.likeness].append(run)
        return [sorted(runs, key=_merit, reverse=True) for runs in alike.values()]

    @cached_property
    def ranks(self) -> dict[Group, int]:
        """Within a leaderboard. Runs that the data cannot separate tie, but one that solves nothing is never first."""
        found: dict[Group, int] = {}
        for board in self.leaderboards:
            if runs := [run for run in board if _can_be_ranked(run)]:
                found |= dict(zip(runs, ranks([run.card for run in runs]), strict=True))
        return {run: rank for run, rank in found.items() if rank > 1 or _solved(run)}

    @cached_property
    def boards(self) -> list[Board]:
        """Of all but the horizon runs: each study with several conditions, then leaderboards of the rest."""
        varied = [
            study for study in studies(self.cards) if len({card.manifest.likeness for card in study}) > 1
        ]
        found = [Board([self.runs[card] for card in study], ranked=False) for study in varied]
        placed = {run for board in found for run in board.runs} | set(self.horizons)
        for board in self.leaderboards:
            if runs := [run for run in board if run not in placed]:
                found.append(Board(runs, ranked=True))
        return found

    @cached_property
    def between_conditions(self) -> list[Contrast]:
        """Outside suites, whose profiles are compared as wholes."""
        return between_conditions([card for card in self.cards if not card.manifest.suite])

    @cached_property
    def between_variations(self) -> list[Contrast]:
        return between_variations(self.cards)


def _can_be_ranked(run: Group) -> bool:
    """The sizes of a horizon run follow its answers, so its accuracy says nothing."""
    card = run.card
    return not (card.missing or card.void or card.manifest.grows_to) and len(card.versions) <= 1


def _solved(run: Group) -> int:
    return run.card.explained if run.manifest.rules.explained else run.card.right


def _merit(run: Group) -> tuple[float, ...]:
    """Empty, and so the least, for a run that has no rank."""
    return (_solved(run) / run.card.size, run.card.right / run.card.size) if _can_be_ranked(run) else ()
