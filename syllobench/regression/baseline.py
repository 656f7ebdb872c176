"""Which runs a check compares with. Like a run, a baseline is known by what it asks and whom."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import TypeAdapter

from ..errors import UsageError
from ..files import write_atomically
from ..runs import migrations
from ..runs.manifest import Manifest
from ..runs.store import KEPT, Run, find_runs
from ..scoring.comparison import require_pairing
from ..scoring.scorecard import Scorecard
from ..study.check_options import CheckOptions
from ..study.design import Arm, titled
from ..study.placement import claim, numbered, slug
from ..study.plan import Plan
from ..subjects.sampling import Sampling
from .result import Runs

_FOLDER = "baselines"


class Job(NamedTuple):
    """One model under one condition. It has one baseline, and gets one verdict."""

    plans: list[Plan]
    """One, or one for each part of a suite."""
    arm: Arm
    options: CheckOptions

    @property
    def manifest(self) -> Manifest:
        return self.plans[0].manifest

    @property
    def title(self) -> str:
        return titled(self.manifest.label, self.manifest.condition)

    @property
    def asks(self) -> str:
        return _digest(self.manifest.model, *(plan.manifest.digest for plan in self.plans))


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

    def fits(self, job: Job) -> bool:
        ours = job.manifest
        same = (self.base_url, self.sampling) == (ours.base_url, ours.sampling)
        return same and self.asks in (job.asks, ours.suite or migrations.former_asks(ours.model, ours.spec))


_POINTER = TypeAdapter(Pointer)


class Baseline:
    """A job's pointer, which need not exist yet."""

    def __init__(self, path: Path, job: Job) -> None:
        self.path, self.home, self._job = path, path.parents[1], job
        self.lock = FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)

    def load(self) -> Runs | None:
        """Whatever would keep the comparison from being made is found here, before anything is paid for."""
        if named := self._job.options.baseline:
            return self._adopt(_runs_under(named, self._job))
        if not self.path.exists():
            return None
        try:
            if not (pointer := _read(self.path)):
                raise UsageError(f"{self.path} is damaged.")
            return self._adopt([Run(self.home / pointer.run / part) for part in pointer.parts])
        except UsageError as error:
            if self._job.options.accept:
                return None
            raise UsageError(
                f"The baseline cannot be used. {error} To record a new one, add --accept."
            ) from None

    def move_to(self, runs: Runs) -> None:
        for card in runs.cards:
            with suppress(OSError):  # What cannot be written to cannot be removed either.
                (card.run.folder / KEPT).write_text(
                    "A check has had this run as its baseline, so --keep spares it.\n"
                )
        pointer = Pointer(
            run=os.path.relpath(runs.folder.resolve(), self.home.resolve()),
            parts=[os.path.relpath(card.run.folder, runs.folder) for card in runs.cards],
            asks=self._job.asks,
            base_url=self._job.manifest.base_url,
            sampling=self._job.manifest.sampling,
            title=self._job.title,
        )
        write_atomically(self.path, [json.dumps(asdict(pointer)), "\n"])

    def _adopt(self, stored: Sequence[Run]) -> Runs:
        runs = Runs(list(map(Scorecard, stored)))
        if reason := runs.unfit():
            raise UsageError(f"{reason} It cannot be a baseline.")
        for card, plan in zip(runs.cards, self._job.plans, strict=True):
            _require_same_items(card, plan)
        self.move_to(runs)
        return runs


def baselines_for(jobs: Sequence[Job], home: Path) -> list[Baseline]:
    """Refuses a command that would record a baseline unasked, and leave unused one that the folder holds."""
    paths = sorted((home / _FOLDER).glob("*.json"))
    pointers = {path: pointer for path in paths if (pointer := _read(path))}
    claimed = claim(
        list(pointers),
        [job.title for job in jobs],
        lambda path: pointers[path].title,
        lambda path, index: pointers[path].fits(jobs[index]),
    )
    taken, baselines = set(pointers), []
    for job, path in zip(jobs, claimed, strict=True):
        ours = job.manifest
        stem = home / _FOLDER / slug(ours.model, _digest(job.asks, ours.base_url, ours.sampling))
        free = (new for one in numbered(stem) if (new := Path(f"{one}.json")) not in taken)
        baselines.append(Baseline(path or next(free), job))
        taken.add(baselines[-1].path)

    named = {job.options.baseline.resolve() for job in jobs if job.options.baseline}
    used = {baseline.path for baseline in baselines}
    used |= {path for path, pointer in pointers.items() if (home / pointer.run).resolve() in named}
    unused = [path for path in paths if path not in used]
    for job, baseline in zip(jobs, baselines, strict=True):
        if unused and not (baseline.path in paths or job.options.accept or job.options.baseline):
            raise UsageError(_refusal(job, unused, alone=len(jobs) == 1))
    return baselines


def given_baselines(jobs: Sequence[Job]) -> list[Job]:
    """A --baseline that several jobs were given is for the one whose run it is."""
    jobs = list(jobs)
    for path in filter(None, {job.options.baseline for job in jobs}):
        given = [index for index, job in enumerate(jobs) if job.options.baseline == path]
        if len(given) == 1:
            continue
        stored = [Run(folder).manifest for folder in find_runs([path])]
        others = [index for index in given if not any(one.can_become(jobs[index].manifest) for one in stored)]
        if len(others) == len(given):
            raise UsageError(
                f"--baseline {path} is a run of none of these {len(given)} checks. "
                "Choose the one that it is for with --model, and with --condition in a study."
            )
        for index in others:
            jobs[index] = jobs[index]._replace(options=replace(jobs[index].options, baseline=None))
    return jobs


def _refusal(job: Job, unused: Sequence[Path], *, alone: bool) -> str:
    """Names the unused baseline that is most like the job."""
    home, alike = unused[0].parents[1], []
    for pointer in filter(None, map(_read, unused)):
        with suppress(UsageError):
            theirs = Run(home / pointer.run / pointer.parts[0]).manifest
            alike.append((theirs.digest != job.manifest.digest, theirs.mismatch(job.manifest), pointer.run))
    which, offer = str(unused[0]), "RUN"
    if alike:
        other_items, differing, run = min(alike, key=lambda one: (one[0], len(one[1])))
        which = f"{home / run}, which differs in {', '.join(differing) or 'nothing'}"
        offer = "RUN" if other_items else str(home / run)
    return (
        f"{job.title} has no baseline, and this command leaves one in {home} unused: {which}. "
        f"To compare with an earlier run, add --baseline {offer}. To record a new baseline, add --accept."
        + ("" if alone else " Do so for this check alone, with --model, and with --condition in a study.")
    )


def _read(path: Path) -> Pointer | None:
    def endpoint_of(run: str) -> str | None:
        return Run(path.parents[1] / run).manifest.base_url

    try:
        return _POINTER.validate_python(
            migrations.pointer(json.loads(path.read_bytes()), path.stem, endpoint_of)
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError, UsageError):
        return None


def _runs_under(path: Path, job: Job) -> list[Run]:
    stored, chosen = list(map(Run, find_runs([path]))), []
    for part in (plan.manifest.part for plan in job.plans):
        found = [run for run in stored if part is None or run.manifest.part == part]
        if len(found) != 1:
            of_part = f" of the part {part}" if part else ""
            raise UsageError(f"{path} holds {len(found)} runs{of_part}, and --baseline needs exactly one.")
        chosen += found
    return chosen


def _require_same_items(old: Scorecard, plan: Plan) -> None:
    theirs = {verdict.item.id: verdict.item for verdict in old.verdicts}
    require_pairing(old, theirs.keys(), plan.manifest, {item.id for item in plan.items})
    # An id says what was asked, and not what a file calls the right answer.
    stamp = plan.manifest.task.stamp
    if changed := [one for one in plan.items if stamp(theirs.get(one.id, one).problem) != stamp(one.problem)]:
        raise UsageError(f"The label of {changed[0].form} has changed since {old.run.folder}.")


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:12]
