"""What a verdict leaves behind: its line in the history, and fewer old runs."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..runs.manifest import Manifest
from ..runs.store import ENDED, ITEMS, MANIFEST, REPLIES
from .baseline import pointers
from .history import HISTORY, Night, append_night, read_nights
from .result import CheckResult

_log = logging.getLogger(__name__)
_RUN_FILES = (REPLIES, ITEMS, ENDED, "lock", MANIFEST)


def record(result: CheckResult, home: Path, job: str, planned: Manifest, keep: int | None) -> CheckResult:
    """Returns the result with whether it is news. The caller holds the job's lock."""
    try:
        history = read_nights(home, quiet=True)
        earlier = [night for night in history if night.job == job]
        night = _night(result, home, job, planned, earlier)
        append_night(home, night)
    except OSError as error:
        _log.warning(f"Cannot add to the history under {home}: {error.strerror}.")
        return result
    if keep:
        _remove_old_passes(home, job, [*history, night], keep)
    before = next((one.status for one in reversed(history) if one.job in (job, "")), None)
    usual = ("pass", "baseline") if night.status == "pass" else (night.status,)
    return replace(result, news=night.status == "baseline" or before not in usual or night.version_changed)


def record_false_start(result: CheckResult, home: Path) -> None:
    """A command that fails before it has any model to check begins no history, since `home` may be the mistake."""
    with suppress(OSError, ValueError):
        if (home / HISTORY).is_file():
            now = datetime.now(UTC)
            append_night(
                home, Night(time=now, model=result.model, status=result.status, message=result.message)
            )


def _night(result: CheckResult, home: Path, job: str, planned: Manifest, earlier: Sequence[Night]) -> Night:
    night = Night(
        time=datetime.now(UTC),
        model=result.model,
        status=result.status,
        name=planned.name,
        condition=planned.condition,
        endpoint=planned.base_url,
        settings=planned.settings,
        message=result.message,
        job=job,
    )
    if not (card := result.card):
        return night
    run, versions = card.run.folder.name, list(card.versions)
    sittings = [] if result.began_run else [one for one in earlier if one.run == run]
    seen = next((one.model_versions for one in reversed(earlier) if one.model_versions), None)
    seen = seen or (list(result.comparison.old.versions) if result.comparison else None)
    cost, old = card.spending.cost, result.comparison and result.comparison.old.run.folder
    return replace(
        night,
        simple_accuracy=result.accuracies.get("simple"),
        explained_accuracy=result.accuracies.get("explained"),
        model_versions=versions,
        cost=cost and max(0.0, round(cost - sum(one.cost or 0 for one in sittings), 9)),
        run=run,
        items=card.answered,
        stopped_early=bool(card.run.ended_early),
        version_changed=bool(seen and versions and set(seen) != set(versions)),
        baseline=os.path.relpath(old.resolve(), home.resolve()) if old else None,
        made_run=result.began_run or any(one.made_run for one in sittings),
    )


def _remove_old_passes(home: Path, job: str, history: Sequence[Night], keep: int) -> None:
    """A run that is or ever was a baseline stays, whichever job's it is."""
    kept = {pointer.run.resolve() for pointer in pointers(home)}
    kept |= {(home / name).resolve() for name in {night.baseline for night in history} if name}
    passes = [night for night in history if night.job == job and night.status == "pass"]
    # Names are of the second in which a run began, so a removed run's name can be taken again.
    last_use = {night.run: night for night in history}
    for night in passes[:-keep]:
        if not (night.run and night.made_run and last_use[night.run] is night):
            continue
        folder = home / Path(night.run).name
        if folder.is_symlink() or not (folder / MANIFEST).exists() or folder.resolve() in kept:
            continue
        try:
            for name in _RUN_FILES:
                (folder / name).unlink(missing_ok=True)
        except OSError as error:
            _log.warning(f"Cannot remove {folder}: {error.strerror}.")
        with suppress(OSError):
            folder.rmdir()  # Unless the user has put something there.
