"""Chooses a run's folder: the unfinished run that the same command began, or a new one."""

import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..errors import UsageError
from ..items.item import Item
from ..runs.manifest import Manifest
from ..runs.store import REPLIES, Run
from ..runs.writer import Writer, mismatch
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch

_log = logging.getLogger(__name__)

REPORTS = Path("reports")
_IDLE_HOURS = 12


def slug(model: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", model).strip("-.")[:80] or "model"


def open_under(
    home: Path, manifest: Manifest, items: Sequence[Item], *, resume: bool, command: str
) -> Writer:
    try:
        home.mkdir(parents=True, exist_ok=True)
        # Two commands that start together must pick the same folder, so that one of them is refused.
        with FileLock(home / ".lock"):
            folder = (_unfinished(home, manifest, items, command) if resume else None) or _unused(
                home, manifest
            )
            return Writer(folder, manifest, items)
    except OSError as error:
        raise UsageError(f"Cannot write a run under {home}: {error.strerror}.") from None


def _unfinished(home: Path, manifest: Manifest, items: Sequence[Item], command: str) -> Path | None:
    alike = []
    for folder in home.glob(f"{slug(manifest.model)}-*"):
        with suppress(UsageError):
            if not mismatch((run := Run(folder)).manifest, manifest):
                alike.append(run)
    if not alike:
        return None
    latest = max(alike, key=lambda run: run.manifest.created)
    if has_open_batch(latest.folder):
        return latest.folder
    try:
        if Scorecard(latest, items).finished:
            return None
    except UsageError as error:
        raise UsageError(f"{error} Mend it to resume it, or move it away to start again.") from None
    idle = (time.time() - (latest.folder / REPLIES).stat().st_mtime) / 3600
    if idle <= _IDLE_HOURS:
        return latest.folder
    _log.warning(
        "%s is unfinished, but it has been idle for %.0f hours and the model may have changed, so this is a new run.%s",
        latest.folder,
        idle,
        f" To finish the old one: {command} --out {latest.folder}" if command else "",
    )
    return None


def _unused(home: Path, manifest: Manifest) -> Path:
    name = f"{slug(manifest.model)}-{manifest.created:%Y%m%d-%H%M%S}"
    candidates = (home / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in candidates if not folder.exists())
