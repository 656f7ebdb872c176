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
from typing import NamedTuple

from filelock import FileLock

from ..errors import UsageError
from ..runs.manifest import Manifest
from ..runs.store import MANIFEST, REPLIES, Run, has_replies
from ..runs.writer import Writer, mismatch
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from .plan import Plan

_log = logging.getLogger(__name__)

IDLE_HOURS = 12
_HELD = ".held"
"""Marks a finished run whose command failed on another model, so that the mended command does not pay again."""


def slug(model: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", model).strip("-.")[:80] or "model"


class Opened(NamedTuple):
    writer: Writer
    card: Scorecard
    holds_place: bool = False
    """Even empty it must stay, or an older run would make its study look finished, to be paid for again."""


def _card(run: Run, plan: Plan) -> Scorecard:
    """The stored items are read only if they are not the plan's."""
    return Scorecard(run, plan.items if run.manifest.digest == plan.manifest.digest else None)


class _Found:
    """A stored run that a plan may continue. Its replies are read and judged once."""

    def __init__(self, run: Run, plan: Plan) -> None:
        self.run, self._plan = run, plan
        self._read: tuple[int, Scorecard] | None = None

    def card(self) -> Scorecard:
        log = self.run.folder / REPLIES
        size = log.stat().st_size if log.exists() else 0
        # Another process may have added replies before this one took the lock.
        if not self._read or self._read[0] != size:
            try:
                self._read = size, _card(self.run, self._plan)
            except UsageError as error:
                raise UsageError(f"{error} Mend it to resume it, or move it away to start again.") from None
        return self._read[1]

    @property
    def finished(self) -> bool:
        return not has_open_batch(self.run.folder) and self.card().agenda.finished

    def held(self, idle_hours: float) -> bool:
        mark = self.run.folder / _HELD
        return mark.exists() and time.time() - mark.stat().st_mtime <= 3600 * idle_hours

    def resumable(self, idle_hours: float) -> bool:
        folder, plan = self.run.folder, self._plan
        if has_open_batch(folder) or self.finished:
            return not self.finished
        if not has_replies(folder):  # It was still waiting for its turn, so nothing in it is stale.
            return True
        # Logged failures touch the file, but only a reply shows that the model was still the same.
        last = self.card().spending.last_reply_at or self.run.manifest.created.timestamp()
        idle = (time.time() - min(last, (folder / REPLIES).stat().st_mtime)) / 3600
        if idle > idle_hours:
            _log.warning(
                f"{folder} is unfinished, but it has been idle for {idle:.0f} hours and the model may have "
                f"changed, so this is a new run. To finish the old one: {plan.command} --out {folder}"
            )
        return idle <= idle_hours


def open_runs(
    stack: ExitStack, plans: Sequence[Plan], out: Path | None, home: Path, idle_hours: float = IDLE_HOURS
) -> list[Opened]:
    """All of a command's runs are opened at once and share their time of creation, which ties them together."""

    def open_one(folder: Path, plan: Plan, found: _Found | None = None) -> Opened:
        writer = stack.enter_context(Writer(folder, replace(plan.manifest, created=now), plan.items))
        return Opened(writer, found.card() if found else _card(writer.run, plan))

    now = datetime.now(UTC)
    if out:
        folders = _subfolders(out, plans) if len(plans) > 1 or plans[0].tabled else [out]
        return list(map(open_one, folders, plans))
    try:
        home.mkdir(parents=True, exist_ok=True)
        # Two commands that start together must pick the same folder, so that one of them is refused.
        with FileLock(home / ".lock"):
            stored = [[_Found(run, plan) for run in _candidates(home, plan)] for plan in plans]
            opened = []
            for found, earlier, plan in zip(
                _continued(stored, plans, idle_hours), stored, plans, strict=True
            ):
                one = open_one(found.run.folder if found else _unused(home, plan.manifest, now), plan, found)
                worked_before = any(other.finished for other in earlier) or bool(found)
                opened.append(one._replace(holds_place=worked_before and len(plans) > 1))
            _mention_other_batches(home, plans, [one.writer for one in opened])
            return opened
    except OSError as error:
        raise UsageError(f"Cannot write a run under {home}: {error.strerror}.") from None


def hold(folder: Path, held: bool) -> None:
    """A mark is never renewed, so a command that fails every day does not live on old replies."""
    with suppress(OSError):
        (folder / _HELD).touch(exist_ok=False) if held else (folder / _HELD).unlink()


def _continued(stored: list[list[_Found]], plans: Sequence[Plan], idle_hours: float) -> list[_Found | None]:
    """While one run of a command is unfinished, the others are not paid for again."""
    unfinished = [next((one for one in runs if one.resumable(idle_hours)), None) for runs in stored]
    # A check that stopped early has only a part of the items.
    finished = [[one for one in runs if one.finished and not one.run.ended_early] for runs in stored]
    if not plans[0].tabled:
        together = {one.run.manifest.created for one in unfinished if one}
        finished = [
            [
                one
                for one in runs
                if one.run.manifest.created in together or (len(plans) > 1 and one.held(idle_hours))
            ]
            for runs in finished
        ]
    elif all(finished) and not any(unfinished):
        return [None] * len(plans)
    return [one or next(iter(runs), None) for one, runs in zip(unfinished, finished, strict=True)]


def _stem(manifest: Manifest) -> str:
    return "-".join(slug(part) for part in (manifest.label, manifest.condition) if part)


def _who(manifest: Manifest) -> tuple[str, str | None]:
    return manifest.label, manifest.condition


def _subfolders(out: Path, plans: Sequence[Plan]) -> list[Path]:
    """Two names can have one slug. A folder's own run says whose it is, so the order given does not matter."""
    if (out / MANIFEST).exists():
        raise UsageError(f"{out} is one run. Here --out names the folder that holds the runs.")
    chosen: list[Path] = []
    for plan in plans:
        name = _stem(plan.manifest)
        options = [out / (f"{name}-{n}" if n > 1 else name) for n in range(1, len(plans) + 2)]
        # Some file systems ignore case.
        taken = {one.name.lower() for one in chosen}
        options = [one for one in options if one.name.lower() not in taken]
        owners = {one: _manifest_in(one) for one in options}
        own = [one for one, owner in owners.items() if owner and _who(owner) == _who(plan.manifest)]
        chosen.append([*own, *(one for one in options if owners[one] is None), *options][0])
    return chosen


def _manifest_in(folder: Path) -> Manifest | None:
    with suppress(UsageError):
        return Run(folder).manifest
    return None


def _candidates(home: Path, plan: Plan) -> list[Run]:
    """The runs that the plan may continue: any with a batch to collect, and then the latest.

    A date in the future says nothing about order, so such a run neither hides the latest nor is hidden.
    """
    alike = []
    for folder in home.glob(f"{_stem(plan.manifest)}-*") if plan.command else ():
        with suppress(UsageError):
            run = Run(folder)
            if _who(run.manifest) == _who(plan.manifest) and not mismatch(run.manifest, plan.manifest):
                alike.append(run)
    alike.sort(key=lambda run: run.manifest.created.timestamp(), reverse=True)
    future = [run for run in alike if run.manifest.created.timestamp() > time.time()]
    return [run for run in alike if has_open_batch(run.folder)] + alike[len(future) :][:1] + future


def _mention_other_batches(home: Path, plans: Sequence[Plan], writers: Sequence[Writer]) -> None:
    """A changed option starts a new run, and the old one's batch is paid for all the same."""
    ours = {writer.run.folder for writer in writers}
    for wanted in (plan.manifest for plan in plans):
        for folder in set(filter(has_open_batch, home.glob(f"{_stem(wanted)}-*"))) - ours:
            if (old := _manifest_in(folder)) and _who(old) == _who(wanted):
                _log.warning(
                    f"{folder} has a batch that is paid for and not collected. Its settings differ "
                    f"({', '.join(mismatch(old, wanted))}), so this is another run. To collect the batch, "
                    f"give its own settings ({old.settings or 'the defaults'}) and --out {folder}."
                )


def _unused(home: Path, manifest: Manifest, now: datetime) -> Path:
    name = f"{_stem(manifest)}-{now:%Y%m%d-%H%M%S}"
    candidates = (home / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in candidates if not folder.exists())
