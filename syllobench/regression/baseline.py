"""Remembers which run a check compares with."""

import json
import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ..errors import UsageError
from ..files import write_atomically
from ..options import as_flags
from ..runs.manifest import Manifest
from ..runs.store import Run
from ..scoring.scorecard import Scorecard
from ..study.placement import slug
from ..subjects.sampling import Sampling

_FOLDER = "baselines"
_WORDING = {"--prompt", "--system", "--shots", "--words", "--explain", "--empty-terms", "--column"}


class Pointer(NamedTuple):
    """A file that names a baseline's run."""

    path: Path
    run: Path
    sampling: str
    owner: list[str | None] | None
    """The model, its endpoint, and its name and condition in a study. Version 0.1 did not store them."""

    @classmethod
    def read(cls, path: Path) -> "Pointer":
        try:
            stored = json.loads(path.read_bytes())
            return cls(
                path, path.parents[1] / stored["run"], _public(stored["sampling"]), stored.get("owner")
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UsageError(f"{path} is damaged.") from None


def pointers(home: Path) -> Iterator[Pointer]:
    for path in sorted((home / _FOLDER).glob("*.json")):
        with suppress(UsageError, OSError):
            yield Pointer.read(path)


class BaselinePointer:
    """There is one for each model, endpoint and choice of items.

    It is not keyed by the sampling, so a change in that is refused and never taken for a first check.
    """

    def __init__(self, home: Path, manifest: Manifest, beside: Collection[str] = ()) -> None:
        """`beside` has the keys of the command's other checks."""
        # A dataset's default repeats follow its length, and an edited dataset is no first check either.
        spec = replace(manifest.spec, repeats=1) if manifest.spec.dataset else manifest.spec
        stem = f"{slug(manifest.model)}-{_digest([manifest.model, spec.flags()])}"
        self.home, self._manifest, self._owner = home, manifest, _owner(manifest)
        self._stem, self._beside = stem, beside
        self.key = f"{stem}-{_digest(self._owner)}"
        self._path = home / _FOLDER / f"{self.key}.json"
        self._unowned = home / _FOLDER / f"{stem}.json"
        self._sampling = " ".join(as_flags(manifest.sampling, Sampling()))
        self.lock = FileLock(self._path.with_suffix(".lock"), blocking=False, thread_local=False)

    def load(self) -> Scorecard | None:
        """None for a first check."""
        self._carry_over()
        self._inherit()
        if not self._path.exists():
            self._refuse_rewording()
            return None
        pointer = Pointer.read(self._path)
        if pointer.sampling != self._sampling:
            raise UsageError(
                f"It is for other settings ({pointer.sampling or 'the defaults'}); give this job its own --out."
            )
        return Scorecard.load(pointer.run)

    def move_to(self, run: Path) -> None:
        self._carry_over()
        self._write(run, self._sampling)

    def others(self) -> list[Run]:
        """The runs of the folder's other baselines, newest first."""
        runs = [run for pointer, run in self._readable() if pointer.path.stem != self.key]
        return sorted(runs, key=lambda run: run.manifest.created, reverse=True)

    def unused(self) -> list[Run]:
        """Those that no check of this command compares with, under any name."""
        used = {one.run.resolve() for one in pointers(self.home) if one.path.stem in self._beside}
        return [run for run in self.others() if run.folder.resolve() not in used]

    def _write(self, run: Path, sampling: str) -> None:
        # Relative, so that the folder of runs can be cached, moved or committed.
        stored = {"run": os.path.relpath(run.resolve(), self.home.resolve()), "sampling": sampling}
        write_atomically(self._path, [json.dumps(stored | {"owner": self._owner}), "\n"])

    def _carry_over(self) -> None:
        """A baseline with no owner goes to the endpoint that gave its replies, or else to the first to ask."""
        if self._path.exists() or not self._unowned.exists():
            return
        try:
            pointer = Pointer.read(self._unowned)
        except UsageError:
            self._unowned.replace(self._path)  # Loading it will say that it is damaged.
            return
        if self._manifest.condition and pointer.sampling != self._sampling:
            return  # It may be another condition's.
        with suppress(UsageError):
            theirs = Run(pointer.run).manifest
            if theirs.model == self._manifest.model and theirs.base_url != self._manifest.base_url:
                return
        self._write(pointer.run, pointer.sampling)
        self._unowned.unlink(missing_ok=True)

    def _inherit(self) -> None:
        """A new name for the same model, endpoint, items and sampling is no first check."""
        if self._path.exists():
            return
        alike = [
            pointer
            for pointer in pointers(self.home)
            if pointer.path.stem.rpartition("-")[0] == self._stem
            and pointer.path.stem not in self._beside
            and (pointer.owner or [])[:2] == self._owner[:2]
            and pointer.sampling == self._sampling
        ]
        if alike:
            self._write(max(alike, key=lambda pointer: pointer.path.stat().st_mtime).run, self._sampling)

    def _refuse_rewording(self) -> None:
        """Other items are another job. The same items in other words are this job, changed."""
        for pointer, run in self._readable():
            flags = run.manifest.spec.differing(self._manifest.spec)
            same = run.manifest.digest == self._manifest.digest
            reworded = set(flags) <= _WORDING or (same and "--dataset" in flags)
            if reworded and (pointer.owner or _owner(run.manifest)) == self._owner:
                raise UsageError(
                    f"It was recorded with other settings ({', '.join(flags) or 'the wording of the items'})."
                    + (f" The prompts are the same, so --baseline {run.folder} keeps it." if same else "")
                )

    def _readable(self) -> Iterator[tuple[Pointer, Run]]:
        for pointer in pointers(self.home):
            with suppress(UsageError):
                yield pointer, Run(pointer.run)


def _public(sampling: str) -> str:
    """Version 0.1 hid less of --body."""
    return shlex.join(
        Sampling(body=(word,)).public().body[0] if flag == "--body" else word
        for flag, word in pairwise(["", *shlex.split(sampling)])
    )


def _owner(manifest: Manifest) -> list[str | None]:
    return [manifest.model, manifest.base_url, manifest.name, manifest.condition]


def _digest(parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:8]
