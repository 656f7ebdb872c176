"""Which runs a check compares with. Like a run, a baseline is known by what it asks and whom."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from filelock import BaseFileLock, FileLock
from pydantic import TypeAdapter

from ..errors import UsageError
from ..files import write_atomically
from ..runs import migrations
from ..runs.manifest import titled
from ..runs.store import KEPT, Run, find_runs
from ..scoring.comparison import require_pairing
from ..scoring.scorecard import Scorecard
from ..study.placement import claim, numbered, slug
from ..study.plan import Plan
from ..study.settings import CheckOptions
from ..subjects.sampling import Sampling
from .result import Runs


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """What a file under baselines/ holds."""

    run: str
    """From the folder of checks, so that it can be cached, moved or committed."""
    parts: list[str]
    """The folders of its runs, from that one."""
    asks: str
    """A digest of the model and the items."""
    base_url: str | None
    sampling: Sampling
    title: str


_POINTER = TypeAdapter(Pointer)


class Job:
    """One model under one condition, with a plan for each part of its suite. It has one baseline."""

    def __init__(self, plans: Sequence[Plan], home: Path) -> None:
        self.plans, self.home = plans, home
        self.options = plans[0].arm.settings.get(CheckOptions)
        self.manifest = ours = plans[0].manifest
        self.title = titled(ours.label, ours.condition)
        self.asks = _digest(ours.model, *(plan.manifest.digest for plan in plans))
        self.named = self.options.baseline
        self.path = home / "baselines" / slug(ours.model, _digest(self.asks, ours.base_url, ours.sampling))
        """Of its pointer, which need not exist yet. `assign_baselines` settles it."""

    @cached_property
    def lock(self) -> BaseFileLock:
        return FileLock(self.path.with_suffix(".lock"), blocking=False, thread_local=False)

    def fits(self, pointer: Pointer) -> bool:
        ours = self.manifest
        same = (pointer.base_url, pointer.sampling) == (ours.base_url, ours.sampling)
        return same and pointer.asks in (self.asks, migrations.former_asks(ours.model, ours.spec, ours.suite))

    def baseline(self) -> Runs:
        """Whatever would keep the comparison from being made is found here, before anything is paid for."""
        if self.named:
            return self._adopt(self._runs_under(self.named))
        if not self.path.exists():
            return Runs()
        try:
            if not (pointer := _read(self.path)):
                raise UsageError(f"{self.path} is damaged.")
            return self._adopt([Run(self.home / pointer.run / part) for part in pointer.parts])
        except UsageError as error:
            if self.options.accept:
                return Runs()
            raise UsageError(f"The baseline cannot be used. {error} To replace it, add --accept.") from None

    def move_baseline(self, runs: Runs) -> None:
        for card in runs:
            with suppress(OSError):  # What cannot be written to cannot be removed either.
                (card.run.folder / KEPT).write_text("A check has had this run as its baseline.\n")
        pointer = Pointer(
            run=os.path.relpath(runs.folder.resolve(), self.home.resolve()),
            parts=[os.path.relpath(card.run.folder, runs.folder) for card in runs],
            asks=self.asks,
            base_url=self.manifest.base_url,
            sampling=self.manifest.sampling,
            title=self.title,
        )
        write_atomically(self.path, [json.dumps(asdict(pointer)), "\n"])

    def _adopt(self, stored: Sequence[Run]) -> Runs:
        runs = Runs(map(Scorecard, stored))
        if reason := runs.unfit(on_request=True):
            raise UsageError(f"{reason} It cannot be a baseline.")
        for card, plan in zip(runs, self.plans, strict=True):
            theirs, stamp = {one.item.id: one.item for one in card.verdicts}, plan.manifest.task.stamp
            require_pairing(card, theirs.keys(), plan.manifest, {item.id for item in plan.items})
            for item in plan.items:  # An id says what was asked, and not what a file calls the right answer.
                if stamp(theirs.get(item.id, item).problem) != stamp(item.problem):
                    raise UsageError(f"The label of {item.form} has changed since {card.run.folder}.")
        self.move_baseline(runs)
        return runs

    def _runs_under(self, path: Path) -> list[Run]:
        stored, chosen = list(map(Run, find_runs([path]))), []
        for part in (plan.manifest.part for plan in self.plans):
            if len(found := [run for run in stored if part in (None, run.manifest.part)]) != 1:
                of_part = f" of the part {part}" if part else ""
                raise UsageError(f"{path} holds {len(found)} runs{of_part}, and --baseline needs one.")
            chosen += found
        return chosen


def assign_baselines(jobs: Sequence[Job], home: Path) -> None:
    """Refuses a command that would record a baseline unasked, and leave unused one that the folder holds."""
    _share_out_named(jobs)
    paths = sorted(home.glob("baselines/*.json"))
    pointers = {path: pointer for path in paths if (pointer := _read(path))}
    titles = {path: pointer.title for path, pointer in pointers.items()}
    claimed = claim(titles, [job.title for job in jobs], lambda path, index: jobs[index].fits(pointers[path]))
    used: set[Path] = set()
    for job, path in zip(jobs, claimed, strict=True):
        names = (Path(f"{stem}.json") for stem in numbered(job.path))
        job.path = path or next(name for name in names if name not in pointers and name not in used)
        used.add(job.path)
    named = {job.named.resolve() for job in jobs if job.named}
    used |= {path for path, pointer in pointers.items() if (home / pointer.run).resolve() in named}
    unused = [path for path in paths if path not in used]
    for job in jobs:
        if unused and not (job.path in paths or job.options.accept or job.named):
            alone = "" if len(jobs) == 1 else " Choose this check alone, with --model and --condition."
            raise UsageError(_refusal(job, unused) + alone)


def _share_out_named(jobs: Sequence[Job]) -> None:
    """A --baseline that several jobs were given is for the one whose run it is."""
    for path in filter(None, {job.named for job in jobs}):
        if len(given := [job for job in jobs if job.named == path]) > 1:
            stored = [Run(folder).manifest for folder in find_runs([path])]
            for job in given:
                job.named = path if any(one.can_become(job.manifest) for one in stored) else None
            if not any(job.named for job in given):
                raise UsageError(
                    f"--baseline {path} is a run of none of these {len(given)} checks. "
                    "Choose the one that it is for with --model and --condition."
                )


def _refusal(job: Job, unused: Sequence[Path]) -> str:
    """Names the unused baseline that is most like the job."""
    alike = []
    for pointer in filter(None, map(_read, unused)):
        with suppress(UsageError):
            theirs = Run(job.home / pointer.run / pointer.parts[0]).manifest
            alike.append((theirs.digest != job.manifest.digest, theirs.mismatch(job.manifest), pointer.run))
    which, offer = f"This command leaves {unused[0]} unused", "RUN"
    if alike:
        other_items, differing, run = min(alike, key=lambda one: (one[0], len(one[1])))
        which = f"The closest is {job.home / run}, which differs in {', '.join(differing) or 'nothing'}"
        offer = "RUN" if other_items else str(job.home / run)
    return (
        f"{job.title} has no baseline. {which}. "
        f"To compare with an earlier run, add --baseline {offer}. To record a new baseline, add --accept."
    )


def _read(path: Path) -> Pointer | None:
    def endpoint_of(run: str) -> str | None:
        return Run(path.parents[1] / run).manifest.base_url

    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError, UsageError):
        stored = migrations.pointer(json.loads(path.read_bytes()), path.stem, endpoint_of)
        return _POINTER.validate_python(stored)
    return None


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:12]
