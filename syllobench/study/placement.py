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
        folders = _subfolders(out, plans) if len(plans) > 1 else [out]
        return [
            stack.enter_context(Writer(f, p.manifest, p.items)) for f, p in zip(folders, plans, strict=True)
        ]
    try:
        home.mkdir(parents=True, exist_ok=True)
        # Two commands that start together must pick the same folder, so that one of them is refused.
        with FileLock(home / ".lock"):
            found = [_candidates(home, plan) for plan in plans]
            unfinished = [
                next((run for run in runs if _open(run, plan, idle_hours)), None)
                for runs, plan in zip(found, plans, strict=True)
            ]
            # While one model of a command is unfinished, the others are not paid for again.
            resumed = {run.manifest.created for run in unfinished if run}
            now, writers = datetime.now(UTC), []
            for run, runs, plan in zip(unfinished, found, plans, strict=True):
                manifest = replace(plan.manifest, created=now)
                run = run or next((one for one in runs if one.manifest.created in resumed), None)
                folder = run.folder if run else _unused(home, manifest)
                writers.append(stack.enter_context(Writer(folder, manifest, plan.items)))
            _mention_other_batches(home, plans, writers)
            return writers
    except OSError as error:
        raise UsageError(f"Cannot write a run under {home}: {error.strerror}.") from None


def _subfolders(out: Path, plans: Sequence[Plan]) -> list[Path]:
    """Two names can have one slug. A folder's own run says whose it is, so the order given does not matter."""
    chosen: list[Path] = []
    for plan in plans:
        name = slug(plan.manifest.model)
        options = [out / (f"{name}-{n}" if n > 1 else name) for n in range(1, len(plans) + 2)]
        # Some file systems ignore case.
        options = [one for one in options if one.name.lower() not in {taken.name.lower() for taken in chosen}]
        owners = {one: _model_in(one) for one in options}
        own = [one for one in options if owners[one] == plan.manifest.model]
        chosen.append([*own, *(one for one in options if owners[one] is None), *options][0])
    return chosen


def _model_in(folder: Path) -> str | None:
    with suppress(UsageError):
        return Run(folder).manifest.model
    return None


def _candidates(home: Path, plan: Plan) -> list[Run]:
    """The runs that the plan may continue: any with a batch to collect, and then the latest.

    A date in the future says nothing about order, so such a run neither hides the latest nor is hidden.
    """
    alike = []
    for folder in home.glob(f"{slug(plan.manifest.model)}-*") if plan.command else ():
        with suppress(UsageError):
            if not mismatch((run := Run(folder)).manifest, plan.manifest):
                alike.append(run)
    alike.sort(key=lambda run: run.manifest.created.timestamp(), reverse=True)
    future = [run for run in alike if run.manifest.created.timestamp() > time.time()]
    return [run for run in alike if has_open_batch(run.folder)] + alike[len(future) :][:1] + future


def _mention_other_batches(home: Path, plans: Sequence[Plan], writers: Sequence[Writer]) -> None:
    """A changed option starts a new run, and the old one's batch is paid for all the same."""
    ours = {writer.run.folder for writer in writers}
    for wanted in (plan.manifest for plan in plans):
        for folder in set(filter(has_open_batch, home.glob(f"{slug(wanted.model)}-*"))) - ours:
            if _model_in(folder) == wanted.model:
                old = Run(folder).manifest
                _log.warning(
                    f"{folder} has a batch that is paid for and not collected. Its settings differ "
                    f"({', '.join(mismatch(old, wanted))}), so this is another run. To collect the batch, "
                    f"give its own settings ({old.settings or 'the defaults'}) and --out {folder}."
                )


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
