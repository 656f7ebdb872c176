"""Which of the questions that are due a run asks next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..draw import Draw
from ..scoring.scorecard import Scorecard
from ..subjects.protocol import Question


class Enough(NamedTuple):
    """The run ends here on purpose, and is complete without the items that it has not asked."""

    reason: str


Schedule = Callable[[Scorecard, Sequence[Question]], Sequence[Question] | Enough]
"""Given the scores so far and what is due. It is called again when its questions have been asked."""


def everything(_: Scorecard, due: Sequence[Question]) -> Sequence[Question]:
    """Shuffled, so that running scores and a run cut short are a fair sample."""
    return Draw("order").shuffled(due)
