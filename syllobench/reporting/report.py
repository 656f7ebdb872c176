"""What a report is of: runs, how they are cut into rows, and which can be ranked together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..items.item import Item
from ..logic import FORMS
from ..options import require_choice
from ..scoring.judge import Verdict
from ..scoring.scorecard import Scorecard

GROUPINGS: dict[str, Callable[[Item], str | int | None]] = {
    "surface": lambda item: item.surface,
    "run": lambda _: "all",
    "form": lambda item: item.form,
    "figure": lambda item: FORMS[item.form].figure if item.form in FORMS else None,
    "mood": lambda item: item.form[:3] if item.form in FORMS else None,
    "length": lambda item: item.length,
    "belief": lambda item: item.belief,
}


@dataclass(frozen=True)
class Report:
    cards: Sequence[Scorecard]
    by: str | None = None
    items: bool = False
    paper: bool = False

    def __post_init__(self) -> None:
        require_choice("--by", self.by or "run", [*GROUPINGS, "fault", "heuristic"])


def grouped(verdicts: Sequence[Verdict], by: str) -> dict[str | int | None, list[Verdict]]:
    groups = defaultdict(list)
    key = GROUPINGS[by]
    for verdict in verdicts:
        groups[key(verdict.item)].append(verdict)
    return (
        groups
        if by == "surface"
        else dict(sorted(groups.items(), key=lambda group: (group[0] is None, group[0])))
    )


class Standing(NamedTuple):
    rank: int | None
    """By explained accuracy. A run that is incomplete or mixes model versions has none."""
    card: Scorecard


def leaderboards(cards: Sequence[Scorecard]) -> list[list[Standing]]:
    """One for each set of runs with the same prompts and settings."""
    alike = defaultdict(list)
    for card in cards:
        alike[card.manifest.likeness].append(card)
    boards = []
    for runs in alike.values():
        ranked = [card for card in runs if not card.missing and len(card.versions) <= 1]
        ranked.sort(key=lambda card: (-card.explained, -card.right))
        board = [
            Standing(1 + sum(other.explained > card.explained for other in ranked), card) for card in ranked
        ]
        boards.append(board + [Standing(None, card) for card in runs if card not in ranked])
    return boards
