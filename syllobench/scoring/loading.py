"""Scores stored runs."""

import filecmp
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import UsageError
from ..intake.bulk import no_collection
from ..items.item import Item
from ..runs.store import ITEMS, MANIFEST, REPORTS, Run, find_runs
from .scorecard import Scorecard


def run_folders(paths: Sequence[Path]) -> list[Path]:
    """With no path, everything under `reports/`."""
    folders = find_runs(paths or [REPORTS])
    if not paths and folders == [REPORTS] and not (REPORTS / MANIFEST).exists():
        raise UsageError(
            f"There are no runs under {REPORTS}/. Start one with: syllobench run --model builtin/copy"
        )
    return folders


class Loader:
    """Runs of the same items share one reading of them."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[Run, list[Item]]] = {}

    def load(self, folder: Path) -> Scorecard:
        run = Run(folder)
        known = self._read.get(run.manifest.digest)
        if not known or not _same_items(known[0], run):
            known = self._read[run.manifest.digest] = run, run.items()
        return Scorecard(run, known[1])


def _same_items(one: Run, other: Run) -> bool:
    """A digest leaves out the tags, so the files are compared too."""
    same_files, _, _ = filecmp.cmpfiles(one.folder, other.folder, [ITEMS], shallow=False)
    return bool(same_files) and one.manifest.briefing == other.manifest.briefing


@no_collection()
def load_runs(paths: Sequence[Path]) -> tuple[list[Scorecard], list[str]]:
    """The runs that can be read, and what is wrong with each that cannot."""
    cards, problems, loader = [], [], Loader()
    for folder in run_folders(paths):
        try:
            cards.append(loader.load(folder))
        except UsageError as error:
            problems.append(str(error))
    names = Counter(card.name for card in cards)
    for card in cards:
        if names[card.name] > 1:
            card.name = str(card.run.folder)
    return cards, problems


def load_whole(paths: Sequence[Path]) -> list[Scorecard]:
    """Every run, or an error."""
    cards, problems = load_runs(paths)
    if problems:
        raise UsageError(" ".join(problems))
    return cards
