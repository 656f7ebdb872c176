"""The names that checks still import."""

from collections.abc import Sequence

from ...scoring.scorecard import Scorecard
from ..records.groups import Group
from . import remarks


def cautions(card: Scorecard, _: object) -> list[str]:
    return remarks.cautions(Group(card))


def findings(card: Scorecard, _: object, *, brief: bool = False) -> list[str]:
    return remarks.findings(Group(card), detail=not brief)


def common_cautions(cards: Sequence[Scorecard]) -> list[str]:
    if len(cards) < 2:
        return []
    first, *others = (remarks.of_the_items(Group(card)) for card in cards)
    return [note for note in first if all(note in notes for notes in others)]
