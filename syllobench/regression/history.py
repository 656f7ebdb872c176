"""Every verdict, a line each, in one file that outlives the runs."""

import json
import logging
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import AwareDatetime, TypeAdapter

from ..errors import UsageError

HISTORY = "history.jsonl"
_log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Night:
    """One check of one model. Its runs are named from the history's own folder, which may be moved."""

    time: AwareDatetime
    model: str
    status: str
    simple_accuracy: float | None = None
    explained_accuracy: float | None = None
    model_versions: list[str] = field(default_factory=list)
    cost: float | None = None
    """What this check added to the run's cost."""
    run: str | None = None
    name: str | None = None
    condition: str | None = None
    endpoint: str | None = None
    settings: str = ""
    items: int = 0
    stopped_early: bool = False
    version_changed: bool = False
    """Since the last check that saw a version."""
    baseline: str | None = None
    message: str = ""
    job: str = ""
    """The key of its baseline, which ties one model's checks together. Empty if the command could not start."""
    made_run: bool = False
    """The run was begun by a check, and not by `run`."""

    @property
    def accuracies(self) -> dict[str, float]:
        shares = {"simple": self.simple_accuracy, "explained": self.explained_accuracy}
        return {name: share for name, share in shares.items() if share is not None}


_NIGHT = TypeAdapter(Night)


def append_night(home: Path, night: Night) -> None:
    line = json.dumps(asdict(night) | {"time": night.time.isoformat()}).encode() + b"\n"
    with FileLock(home / ".history.lock"), (home / HISTORY).open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read() == b"\n" else b"\n" + line  # After a line that a crash tore.
        file.write(line)
        file.flush()
        os.fsync(file.fileno())


def read_nights(home: Path, *, quiet: bool = False) -> list[Night]:
    """In the order of their verdicts. A line that cannot be read is left out."""
    nights, path = [], home / HISTORY
    for number, line in enumerate(path.read_bytes().splitlines() if path.is_file() else [], 1):
        try:
            nights.append(_NIGHT.validate_python(json.loads(line)))
        except (ValueError, RecursionError):
            if line.strip() and not quiet:
                _log.warning(f"Line {number} of {path} cannot be read, and is left out.")
    return nights


def load_history(home: Path) -> list[Night]:
    """Oldest first, with runs named from the working folder."""
    if not (home / HISTORY).is_file():
        raise UsageError(f"No check has been recorded in {home}. Name the folder that check has as --out.")
    nights = sorted(read_nights(home), key=lambda night: night.time)
    for night in nights:
        night.run, night.baseline = (run and f"{home}{os.sep}{run}" for run in (night.run, night.baseline))
    return nights


def night_row(night: Night) -> dict[str, Any]:
    row = vars(night) | {"time": night.time.isoformat(timespec="seconds")}
    return {name: value for name, value in row.items() if name != "made_run"}
