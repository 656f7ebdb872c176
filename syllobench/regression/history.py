"""What a verdict leaves behind: its line in a file that outlives the runs, and fewer old runs."""

import json
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from pydantic import AwareDatetime, TypeAdapter

from ..errors import UsageError
from ..options import as_flags
from ..runs import migrations
from ..runs.store import KEPT, Run, find_runs
from ..runs.writer import remove_run

if TYPE_CHECKING:  # Reading a history need not wait for the code that scores runs.
    from .result import CheckResult

HISTORY = "history.jsonl"
_log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Night:
    """One check of one model. Its runs are named from the history's own folder, which may be moved."""

    time: AwareDatetime
    model: str | None
    """None if the command could not start."""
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
    """The name of its baseline's pointer, which ties one model's checks together."""

    @property
    def failed(self) -> bool:
        return self.status not in ("pass", "baseline")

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
            nights.append(_NIGHT.validate_python(migrations.night(json.loads(line))))
        except (ValueError, AttributeError, RecursionError):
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
        night.message = _without_path(night.message, home)
    return nights


def night_row(night: Night) -> dict[str, Any]:
    return vars(night) | {"time": night.time.isoformat(timespec="seconds")}


def record(result: "CheckResult", home: Path, job: str = "", keep: int | None = None) -> None:
    """Tells the result whether it is news."""
    try:
        history = read_nights(home, quiet=True)
        night = _night(result, home, job, [one for one in history if one.job == job])
        append_night(home, night)
    except OSError as error:
        _log.warning(f"Cannot add to the history under {home}: {error.strerror}.")
        return
    if keep:
        _remove_old_passes(home, job, [*history, night], keep)
    before = next((one.status for one in reversed(history) if one.job in (job, "")), None)
    usual = ("pass", "baseline") if night.status == "pass" else (night.status,)
    result.news = not job or result.recorded or before not in usual or night.version_changed


def _night(result: "CheckResult", home: Path, job: str, earlier: Sequence[Night]) -> Night:
    new, old, planned = result.new, result.old, result.planned
    night = _NIGHT.validate_python(result.record() | {"time": datetime.now(UTC), "job": job})
    night.message, night.items = _without_path(night.message, home), new.answered
    night.run = new.folder.name if new else None
    night.baseline = os.path.relpath(old.folder.resolve(), home.resolve()) if old else None
    if planned:
        items = ["--suite", planned.suite] if planned.suite else planned.item_flags
        night.settings = " ".join(items + as_flags(planned.sampling))
    seen = [old.versions, *(one.model_versions for one in earlier if one.model_versions)][-1]
    night.version_changed = bool(seen and new.versions) and set(seen) != set(new.versions)
    # A check that was left waiting for its batch has counted some of this already.
    counted = sum(one.cost or 0 for one in earlier if (one.run, one.status) == (night.run, "incomplete"))
    night.cost = new.cost and max(0.0, round(new.cost - counted, 9))
    return night


def _without_path(message: str, home: Path) -> str:
    """A history gets published, so it does not say where its folder lies."""
    return message.replace(f"{home.absolute().parent}{os.sep}", "")


def _remove_old_passes(home: Path, job: str, history: Sequence[Night], keep: int) -> None:
    """Only a run whose manifest says that a check began it is new enough to be marked by every baseline."""
    passes = [night for night in history if night.job == job and night.status == "pass"]
    # Names are of the second in which a run began, so a removed run's name can be taken again.
    last_use = {night.run: night for night in history}
    for night in passes[:-keep]:
        folder = home / Path(night.run or "").name
        if last_use[night.run] is not night or folder == home or folder.is_symlink() or not folder.exists():
            continue
        with suppress(UsageError, OSError):
            runs = list(map(Run, find_runs([folder])))
            if all(run.manifest.command == "check" and not (run.folder / KEPT).exists() for run in runs):
                for run in runs:
                    remove_run(run.folder)
                folder.rmdir()
