"""What the Python API gives for a run."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..reporting.formats import FORMATS
from ..reporting.records.report import Report
from ..reporting.text.horizon_views import horizon_fields
from ..scoring.scorecard import Scorecard

Where = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    """A run that has just been made. It can be given wherever a run's folder can."""

    _card: Scorecard
    stopped: str | None = None
    """Why the run is incomplete, if it is."""

    @property
    def folder(self) -> Path:
        return self._card.run.folder

    @property
    def name(self) -> str:
        """What reports call the model."""
        return self._card.manifest.label

    @property
    def condition(self) -> str | None:
        return self._card.manifest.condition

    @property
    def simple_accuracy(self) -> float | None:
        return self._card.accuracies.get("simple")

    @property
    def explained_accuracy(self) -> float | None:
        return self._card.accuracies.get("explained")

    @property
    def items(self) -> int:
        return self._card.size

    @property
    def horizon(self) -> float | None:
        """Of a horizon run. With only one of its two ends, that end is a bound."""
        return horizon_fields(self._card).get("horizon")

    @property
    def horizon_low(self) -> int | None:
        return horizon_fields(self._card).get("horizon_low")

    @property
    def horizon_high(self) -> int | None:
        return horizon_fields(self._card).get("horizon_high")

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return FORMATS["table"](Report([self._card], brief=True)) + (self.stopped or "")
