"""Chooses where runs go: the unfinished ones that the same command began, or new folders."""

import logging
import re
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..errors import UsageError
from ..runs.manifest import Manifest
from ..runs.store import REPLIES, Run
from ..runs.writer import Writer, mismatch
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from .plan import Plan

_log = logging.getLogger(__name__)

IDLE_HOURS = 12


def slug(model: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", model).strip("-.")[:80] or "model"


def open_runs(
    stack: ExitStack, plans: Sequence[Plan], out: Path | None, home: Path, idle_hours: float = IDLE_HOURS
) -> list[Writer]:
    """All of a command's runs are opened at once and share their time of creation, which ties them together."""
    if out:
        folders = [out / slug(plan.manifest.model) if len(plans) > 1 else out for plan in plans]
        return [
            stack.enter_context(Writer(f, p.manifest, p.items)) for f, p in zip(folders, plans, strict=True)
        ]
    try:
        home.mkdir(parents=True, exist_ok=True)
        # Two commands that start together must pick the same folder, so that one of them is refused.
        with FileLock(home / ".lock"):
            latest = [_latest(home, plan) for plan in plans]
            # While one model of a command is unfinished, the others are not paid for again.
            resumed = {
                run.manifest.created
                for run, plan in zip(latest, plans, strict=True)
                if run and _open(run, plan, idle_hours)
            }
            now, writers = datetime.now(UTC), []
            for run, plan in zip(latest, plans, strict=True):
                manifest = replace(plan.manifest, created=now)
                folder = run.folder if run and run.manifest.created in resumed else _unused(home, manifest)
                writers.append(stack.enter_context(Writer(folder, manifest, plan.items)))
            return writers
    except OSError as error:
        raise UsageError(f"Cannot write a run under {home}: {error.strerror}.") from None


def _latest(home: Path, plan: Plan) -> Run | None:
    alike = []
    for folder in home.glob(f"{slug(plan.manifest.model)}-*") if plan.command else ():
        with suppress(UsageError):
            if not mismatch((run := Run(folder)).manifest, plan.manifest):
                alike.append(run)
    return max(alike, key=lambda run: run.manifest.created, default=None)


def _open(run: Run, plan: Plan, idle_hours: float) -> bool:
    if has_open_batch(run.folder):
        return True
    try:
        card = Scorecard(run, plan.items)
    except UsageError as error:
        raise UsageError(f"{error} Mend it to resume it, or move it away to start again.") from None
    if card.agenda.finished:
        return False
    # Logged failures touch the file, but only a reply shows that the model was still the same.
    last = card.spending.last_reply_at or run.manifest.created.timestamp()
    idle = (time.time() - min(last, (run.folder / REPLIES).stat().st_mtime)) / 3600
    if idle > idle_hours:
        _log.warning(
            f"{run.folder} is unfinished, but it has been idle for {idle:.0f} hours and the model may have "
            f"changed, so this is a new run. To finish the old one: {plan.command} --out {run.folder}"
        )
    return idle <= idle_hours


def _unused(home: Path, manifest: Manifest) -> Path:
    name = f"{slug(manifest.model)}-{manifest.created:%Y%m%d-%H%M%S}"
    candidates = (home / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in candidates if not folder.exists())
