"""What the Python API gives for a run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean

from ..errors import UsageError
from ..reporting.formats import FORMATS
from ..reporting.records.groups import Group
from ..reporting.records.report import Report
from ..scoring.profile import profiles
from ..scoring.scorecard import Scorecard

Where = str | PathLike[str]


class Result:
    """A run that has just been made, or the runs of a suite. It can be given wherever a run's folder can."""

    def __init__(self, cards: Sequence[Scorecard], stopped: str | None = None) -> None:
        self._cards = cards
        self.stopped = stopped
        """Why it is incomplete, if it is."""
        self.folders = [card.run.folder for card in cards]
        """A suite has one for each part."""
        self.name = cards[0].manifest.label
        """What reports call the model."""
        self.condition = cards[0].manifest.condition
        self.suite = cards[0].manifest.suite
        self.suite_score = next((one.score.value for one in profiles(cards) if one.score), None)
        """From 0 to 1, once every part is complete."""
        self.items = sum(card.size for card in cards)
        self.simple_accuracy = _accuracy(cards, "simple")
        self.explained_accuracy = _accuracy(cards, "explained")
        ends: Sequence[float | None] = Group(cards[-1]).horizon or (None, None, None)
        self.horizon, self.horizon_low, self.horizon_high = ends
        """Of a horizon run. With only one of its two ends, that end is a bound."""

    @property
    def folder(self) -> Path:
        if len(self.folders) > 1:
            raise UsageError(f"{self.suite} has a run for each of its parts. See the result's `folders`.")
        return self.folders[0]

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return FORMATS["table"](Report(self._cards, brief=True)) + (self.stopped or "")


def _accuracy(cards: Sequence[Scorecard], name: str) -> float | None:
    """Of a suite, the mean over its parts but the horizon."""
    parts = [card for card in cards if not card.manifest.grows_to] or cards
    known = [card.accuracies[name] for card in parts if name in card.accuracies and not card.void]
    return fmean(known) if len(known) == len(parts) else None


def folders_of(runs: Sequence[Where]) -> list[Path]:
    return [folder for run in runs for folder in (run.folders if isinstance(run, Result) else [Path(run)])]
