"""What a report is of: runs, how they are cut into rows, and which can be ranked together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..options import require_choice
from ..scoring.judge import Verdict
from ..scoring.scorecard import Scorecard
from ..tasks import TASKS, Tag

Key = Tag | None
_COMMON: dict[str, Callable[[Verdict], Key]] = {
    "surface": lambda verdict: verdict.item.surface,
    "run": lambda _: "all",
    "form": lambda verdict: verdict.item.form,
    "answer": lambda verdict: verdict.truth.group,
}
TALLIES = ("fault", "heuristic", "decision")
"""The keys of --by that count something, and do not cut the scores into rows."""


def usual_tags() -> list[str]:
    return [*dict.fromkeys(task.scale.tag for task in TASKS.values() if task.scale), "belief"]


@dataclass(frozen=True)
class Report:
    cards: Sequence[Scorecard]
    by: str | None = None
    items: bool = False
    paper: bool = False
    brief: bool = False
    """Without long tables, as after a run."""

    def __post_init__(self) -> None:
        if self.by:
            own = [name for task in TASKS.values() for name in task.groupings]
            tags = [name for card in self.cards for verdict in card.verdicts for name in verdict.item.tags]
            require_choice("--by", self.by, dict.fromkeys([*_COMMON, *own, *usual_tags(), *tags, *TALLIES]))


def grouped(verdicts: Sequence[Verdict], by: str) -> dict[Key, list[Verdict]]:
    groups = defaultdict(list)
    key, own = _COMMON.get(by), verdicts[0].item.task.groupings.get(by)
    for verdict in verdicts:
        if key:
            groups[key(verdict)].append(verdict)
        else:
            groups[verdict.item.tags.get(by, own and own(verdict.problem))].append(verdict)
    if by == "surface":
        return groups
    return dict(sorted(groups.items(), key=lambda one: (one[0] is None, isinstance(one[0], str), one[0])))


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
        ranked = [card for card in runs if not card.missing and len(card.versions) <= 1]
        ranked.sort(key=lambda card: (-_solved(card), -card.right / card.size))
        board = [
            Standing(1 + sum(_solved(other) > _solved(card) for other in ranked), card) for card in ranked
        ]
        boards.append(board + [Standing(None, card) for card in runs if card not in ranked])
    return boards


def _solved(card: Scorecard) -> float:
    return card.accuracies.get("explained", card.accuracies["simple"])
