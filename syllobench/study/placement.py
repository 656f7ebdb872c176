"""Chooses where runs go.

A command continues the newest stored run that asks the same items of the same model in the same way.
It starts afresh only when all its runs are finished, and it has neither a study's file nor --out.
"""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock

from ..errors import UsageError
from ..runs.manifest import Manifest
from ..runs.store import KEPT, MANIFEST, REPORTS, Run, readable_runs
from ..runs.writer import Writer, move_run
from ..scoring.scorecard import Scorecard
from ..subjects.blame import server_limit
from ..subjects.builtin import is_remote
from ..subjects.endpoint.ledger import has_open_batch
from .plan import Plan

T = TypeVar("T")
_log = logging.getLogger(__name__)
_VOID = ".void"


class Opened(NamedTuple):
    writer: Writer
    card: Scorecard
    holds_place: bool = False
    """Even empty it must stay, or an older run would make its command look finished, to be paid for again."""


def open_runs(stack: ExitStack, plans: Sequence[Plan], out: Path | None) -> list[Opened]:
    """One for each plan. They stay locked until the stack is closed."""
    try:
        # Two commands that start together must pick the same folder, so that one of them is refused.
        with nullcontext() if out else FileLock(REPORTS / ".lock"):
            return list(_opened(stack, plans, out))
    except OSError as error:
        raise UsageError(f"Cannot write a run under {out or REPORTS}: {error.strerror}.") from None


def is_repeatable(manifest: Manifest, out: Path | None) -> bool:
    """Whether the command starts afresh once all its runs are finished."""
    return not (out or manifest.study)


def other_runs(plans: Sequence[Plan], out: Path | None, opened: Sequence[Opened]) -> list[Run]:
    """The rest of the study: all that is under `out` or, without it, all that was made from its file."""
    if out:
        runs = readable_runs([*out.glob("*/"), *out.glob(f"*/{_VOID}*/")])
    else:
        study = plans[0].manifest.study
        runs = [run for run in runs_in(REPORTS) if study and run.manifest.study == study]
    ours = {one.writer.run.folder for one in opened}
    return [run for run in runs if run.folder not in ours and not run.is_check]


def runs_in(folder: Path) -> list[Run]:
    """The newest first. A date in the future says nothing about order."""

    def order(run: Run) -> tuple[bool, float, Path]:
        created = run.manifest.created.timestamp()
        return created <= time.time(), created, run.folder

    return sorted(readable_runs(folder.glob("[!.]*/")), key=order, reverse=True)


def claim(stored: Mapping[T, str], titles: Sequence[str], fits: Callable[[T, int], bool]) -> list[T | None]:
    """For each title, the first that fits and is free. Titles only tell apart those that ask the very same."""
    found: list[T | None] = [None] * len(titles)
    for by_title in (True, False):
        for index, wanted in enumerate(titles):
            offered = (one for one, title in stored.items() if title == wanted or not by_title)
            free = (one for one in offered if fits(one, index) and one not in found)
            found[index] = found[index] or next(free, None)
    return found


def claim_runs(stored: Sequence[Run], plans: Sequence[Plan]) -> list[Run | None]:
    titles, wanted = {run: run.manifest.title for run in stored}, [plan.manifest.title for plan in plans]
    return claim(titles, wanted, lambda run, index: run.manifest.can_become(plans[index].manifest))


def slug(*names: str | None) -> str:
    """For the name of a file."""
    words = (re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("-.")[:80] for name in names if name)
    return "-".join(word or "model" for word in words)


def numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_name(f"{path.name}-{number}") for number in count(2))


def dated_folder(home: Path, manifest: Manifest, part: str | None) -> Path:
    """A new one. It is made at once, so that no other process takes it."""
    name = slug(manifest.label, manifest.condition, part, f"{manifest.created:%Y%m%d-%H%M%S}")
    folder = next(folder for folder in numbered(home / name) if not folder.exists())
    folder.mkdir(parents=True)
    return folder


def _opened(stack: ExitStack, plans: Sequence[Plan], out: Path | None) -> Iterator[Opened]:
    own = out if out and _is_own_folder(out, plans) else None
    repeatable = is_repeatable(plans[0].manifest, out)
    claimed = claim_runs(readable_runs([own]), plans) if own else _claim_among(plans, out)
    found = [
        _open(stack, run.folder, plan) if run else None for run, plan in zip(claimed, plans, strict=True)
    ]
    afresh = repeatable and all(one and _is_finished(one.card) for one in found)
    for one, plan in zip(found, plans, strict=True):
        ours, holds_place = plan.manifest, bool(one) and repeatable and len(plans) > 1
        if one and not (afresh or one.card.void):
            one.writer.adopt(ours)
            one.card.manifest = one.card.manifest.labelled_as(ours)
            yield one._replace(holds_place=holds_place)
            continue
        if one:
            one.writer.close()
        folder = own or (_named_folder(out, ours) if out else dated_folder(REPORTS, ours, ours.part))
        _set_aside_if_void(folder)
        yield _open(stack, folder, plan)._replace(holds_place=holds_place)


def _is_own_folder(out: Path, plans: Sequence[Plan]) -> bool:
    """Or else `out` is a folder of runs. It becomes one when a study outgrows the one run that it had."""
    if not (out / MANIFEST).exists():
        return len(plans) == 1 and not plans[0].tabled and not runs_in(out)
    run = Run(out)
    wanted = any(claim_runs([run], plans))
    if wanted and len(plans) == 1:
        return True
    of_study = wanted or (run.manifest.study and run.manifest.study == plans[0].manifest.study)
    if of_study and not (out / KEPT).exists():
        move_run(out, folder := _named_folder(out, run.manifest))
        _log.warning(f"{out} now holds several runs, so the one that it was has moved to {folder}.")
        return False
    if len(plans) > 1:
        raise UsageError(f"{out} is one run. Here --out names the folder that holds the runs.")
    return True


def _claim_among(plans: Sequence[Plan], out: Path | None) -> list[Run | None]:
    first = plans[0].manifest
    if not out and is_remote(first.model) and not first.base_url:
        return [None] * len(plans)  # Two functions, or two files of replies, can share a name.
    stored = [run for run in runs_in(out or REPORTS) if not run.is_check]
    # A void run must not hide one that has a score, unless that one is from an earlier time of asking.
    if not is_repeatable(first, out):
        stored = [run for run in stored if not (any(claim_runs([run], plans)) and _is_void(run))]
    claimed = claim_runs(stored, plans)
    titles = {plan.manifest.title for plan in plans}
    for run in (run for run in stored if run not in claimed and run.manifest.title in titles):
        settings = run.manifest.settings or "the defaults"
        if has_open_batch(run.folder):
            _log.warning(
                f"{run.folder} has a batch that is paid for and not collected. "
                f"To collect it, give its own settings ({settings}) and --out {run.folder}."
            )
        elif out:
            _log.warning(
                f"{run.folder} is not asked for now ({settings}). Reports use it until you move it away."
            )
    return claimed


def _open(stack: ExitStack, folder: Path, plan: Plan) -> Opened:
    writer = stack.enter_context(closing(Writer(folder, plan.manifest, plan.items)))
    same = writer.run.manifest.digest == plan.manifest.digest
    try:
        return Opened(writer, Scorecard(writer.run, plan.items if same else None))
    except UsageError as error:
        raise UsageError(f"{error} Mend it to resume it, or move it away to start again.") from None


def _is_finished(card: Scorecard) -> bool:
    return card.agenda.finished and not card.void and not has_open_batch(card.run.folder)


def _is_void(run: Run) -> bool:
    """Scoring is slow, and only a run that a server has cut can be void."""
    cap = run.manifest.sampling.cap()
    with suppress(UsageError):  # Damage is reported if the run is opened.
        return any(server_limit(reply, cap) for reply in run.replies()) and bool(Scorecard(run).void)
    return False


def _named_folder(out: Path, manifest: Manifest) -> Path:
    folders = numbered(out / slug(manifest.label, manifest.condition, manifest.part))
    return next(one for one in folders if not (one / MANIFEST).exists() or _is_void(Run(one)))


def _set_aside_if_void(folder: Path) -> None:
    if (folder / MANIFEST).exists() and _is_void(Run(folder)):
        aside = next(one for one in numbered(folder / _VOID) if not (one / MANIFEST).exists())
        move_run(folder, aside)
        _log.warning(f"The run in {folder} has no score, so it has moved to {aside}, and this is a new run.")
