"""What the Python API gives for a run."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Result:
    """A run that has just been made, or the runs of a suite. It can be given wherever a run's folder can."""

    _cards: Sequence[Scorecard]
    stopped: str | None = None
    """Why it is incomplete, if it is."""

    @property
    def folders(self) -> list[Path]:
        """A suite has one for each part."""
        return [card.run.folder for card in self._cards]

    @property
    def folder(self) -> Path:
        if len(self._cards) > 1:
            raise UsageError(f"{self.suite} has a run for each of its parts. See the result's `folders`.")
        return self.folders[0]

    @property
    def name(self) -> str:
        """What reports call the model."""
        return self._cards[0].manifest.label

    @property
    def condition(self) -> str | None:
        return self._cards[0].manifest.condition

    @property
    def suite(self) -> str | None:
        return self._cards[0].manifest.suite

    @property
    def suite_score(self) -> float | None:
        """From 0 to 1, once every part is complete."""
        return next((one.score.value for one in profiles(self._cards) if one.score), None)

    @property
    def simple_accuracy(self) -> float | None:
        return self._accuracy("simple")

    @property
    def explained_accuracy(self) -> float | None:
        return self._accuracy("explained")

    @property
    def items(self) -> int:
        return sum(card.size for card in self._cards)

    @property
    def horizon(self) -> float | None:
        """Of a horizon run. With only one of its two ends, that end is a bound."""
        return self._horizon()[0]

    @property
    def horizon_low(self) -> float | None:
        return self._horizon()[1]

    @property
    def horizon_high(self) -> float | None:
        return self._horizon()[2]

    def _accuracy(self, name: str) -> float | None:
        """Of a suite, the mean over its parts but the horizon."""
        parts = [card for card in self._cards if not card.manifest.grows_to] or self._cards
        known = [card.accuracies[name] for card in parts if name in card.accuracies and not card.void]
        return fmean(known) if len(known) == len(parts) else None

    def _horizon(self) -> Sequence[float | None]:
        return Group(self._cards[-1]).horizon or (None, None, None)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return FORMATS["table"](Report(self._cards, brief=True)) + (self.stopped or "")


def folders_of(runs: Sequence[Where]) -> list[Path]:
    return [folder for run in runs for folder in (run.folders if isinstance(run, Result) else [Path(run)])]
