"""Remembers which run a check compares with."""

import json
import os
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from ..errors import UsageError
from ..files import write_atomically
from ..options import as_flags
from ..runs.manifest import Manifest
from ..scoring.scorecard import Scorecard
from ..study.placement import slug
from ..subjects.sampling import Sampling


class Baseline:
    """There is one for each model and choice of items.

    It is not keyed by the prompts or the sampling, so a change in those is refused and never taken for a
    first check.
    """

    def __init__(self, home: Path, manifest: Manifest) -> None:
        # A dataset's default repeats follow its length, and an edited dataset is no first check either.
        spec = replace(manifest.spec, repeats=1) if manifest.spec.dataset else manifest.spec
        key = sha256(ascii([manifest.model, spec.flags()]).encode()).hexdigest()[:8]
        self._home = home
        self._path = home / "baselines" / f"{slug(manifest.model)}-{key}.json"
        self._sampling = " ".join(as_flags(manifest.sampling, Sampling()))
        self.lock = FileLock(self._path.with_suffix(".lock"), blocking=False)

    def load(self) -> Scorecard | None:
        if not self._path.exists():
            return None
        try:
            stored = json.loads(self._path.read_bytes())
            folder, sampling = self._home / stored["run"], stored["sampling"]
        except (ValueError, LookupError, TypeError):
            raise UsageError(f"{self._path} is damaged.") from None
        if sampling != self._sampling:
            raise UsageError(
                f"The baseline is for other settings ({sampling or 'the defaults'}); give this job its own --out."
            )
        return Scorecard.load(folder)

    def move_to(self, card: Scorecard) -> None:
        # Relative, so that the folder of runs can be cached, moved or committed.
        run = os.path.relpath(card.run.folder.resolve(), self._home.resolve())
        write_atomically(self._path, [json.dumps({"run": run, "sampling": self._sampling}), "\n"])
