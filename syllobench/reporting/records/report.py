"""What a report is of: runs, how they are cut into rows, and which can be ranked together."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import UsageError
from ...intake.table import column_key
from ...options import require_choice
from ...scoring.judge import Verdict
from ...scoring.people import People
from ...scoring.scorecard import Scorecard
from ...tasks import TASKS, Tag

Key = Tag | None
_COMMON: dict[str, Callable[[Verdict], Key]] = {
    "surface": lambda verdict: verdict.item.surface,
    "run": lambda _: "all",
    "form": lambda verdict: verdict.item.form,
    "answer": lambda verdict: verdict.truth.group,
}
OF_A_RUN = ("task", "model", "condition", "run")
TALLIES = ("fault", "heuristic", "decision")
"""The keys of --by that count something, and do not cut the scores into rows."""


def usual_tags() -> list[str]:
    return [*dict.fromkeys(task.scale.tag for task in TASKS.values() if task.scale), "belief"]


@dataclass(frozen=True)
class Report:
    cards: Sequence[Scorecard]
    by: Sequence[str] = ()
    items: bool = False
    paper: bool = False
    people: People | None = None
    brief: bool = False
    """Without long tables, as after a run."""

    def __post_init__(self) -> None:
        if not self.by:
            return
        own = [name for task in TASKS.values() for name in task.reported.groupings]
        tags = [name for card in self.cards for verdict in card.verdicts for name in verdict.item.tags]
        keys = dict.fromkeys([*_COMMON, *OF_A_RUN, *own, *usual_tags(), *tags, *TALLIES])
        # As in a dataset's header, case and spacing do not matter.
        spelled = {column_key(key): key for key in reversed(keys)}
        named = tuple(key if key in keys else spelled.get(column_key(key), key) for key in self.by)
        object.__setattr__(self, "by", named)
        for key in self.by:
            require_choice("--by", key, keys)
        if len(self.by) > 2 or len(set(self.by)) < len(self.by):
            raise UsageError(f"--by takes one key or two different ones, not {', '.join(self.by)}.")
        if len(self.by) == 2 and (tally := next((key for key in self.by if key in TALLIES), None)):
            raise UsageError(f"--by {tally} is a table of its own, and takes no second key.")

    @property
    def key(self) -> str | None:
        """What each run's own table is cut by."""
        return self.by[0] if self.by and not self.crossed else None

    @property
    def comparable(self) -> list[Scorecard]:
        """The runs whose accuracies may stand side by side. A horizon run's may only size by size."""
        return [
            card
            for card in self.cards
            if not card.manifest.grows_to or ((scale := card.manifest.task.scale) and scale.tag in self.by)
        ]

    @property
    def crossed(self) -> bool:
        """Whether all the runs go into one table."""
        return len(self.by) == 2 or bool(set(self.by) & set(OF_A_RUN[:-1]))


def split_keys(by: str | Sequence[str] | None) -> tuple[str, ...]:
    """Keys may be given apart, or joined by a comma."""
    return tuple(key.strip() for one in ([by] if isinstance(by, str) else by or ()) for key in one.split(","))


def cells(verdicts: Sequence[Verdict], by: Sequence[str]) -> list[tuple[dict[str, Key], Sequence[Verdict]]]:
    """One run's verdicts, cut by each of the keys that vary within a run."""
    found: list[tuple[dict[str, Key], Sequence[Verdict]]] = [({}, verdicts)]
    for name in by:
        if name not in OF_A_RUN:
            found = [
                ({**keys, name: key}, group)
                for keys, some in found
                for key, group in grouped(some, name).items()
            ]
    return found


def grouped(verdicts: Sequence[Verdict], by: str) -> dict[Key, list[Verdict]]:
    groups = defaultdict(list)
    key, own = _COMMON.get(by), verdicts[0].item.task.reported.groupings.get(by)
    for verdict in verdicts:
        if key:
            groups[key(verdict)].append(verdict)
        else:
            groups[verdict.item.tags.get(by, own and own(verdict.problem))].append(verdict)
    if by == "surface":
        return groups
    return dict(sorted(groups.items(), key=lambda one: _in_order(one[0])))


def _in_order(key: Key) -> tuple[bool, list[str | int]]:
    """A file's tags are text, and 2 still comes before 10."""
    pieces = re.split(r"([0-9]{1,18})", str(key))
    return key is None, [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


class Standing(NamedTuple):
    rank: int | None
    """By explained accuracy, or else simple. A run that is incomplete or mixes model versions has none."""
    card: Scorecard


def leaderboards(cards: Sequence[Scorecard]) -> list[list[Standing]]:
    """One for each set of runs with the same prompts and settings."""
    alike = defaultdict(list)
    for card in cards:
        alike[card.manifest.likeness].append(card)
    boards = []
    for runs in alike.values():
        # The sizes of a horizon run follow its answers, so its accuracy says nothing.
        sound = [card for card in runs if not card.manifest.grows_to]
        ranked = [card for card in sound if not card.missing and len(card.versions) <= 1]
        ranked.sort(key=lambda card: (-_solved(card), -card.right / card.size))
        board = [
            Standing(1 + sum(_solved(other) > _solved(card) for other in ranked), card) for card in ranked
        ]
        boards.append(board + [Standing(None, card) for card in runs if card not in ranked])
    return boards


def _solved(card: Scorecard) -> float:
    return card.accuracies.get("explained", card.accuracies["simple"])
