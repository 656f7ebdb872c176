"""Scores stored runs."""

import filecmp
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import UsageError
from ..intake.bulk import no_collection
from ..items.item import Item
from ..runs.store import ITEMS, MANIFEST, REPORTS, Run, find_runs
from .comparison import Comparison, compare, compare_suites
from .profile import profiles
from .scorecard import Scorecard


def run_folders(paths: Sequence[Path]) -> list[Path]:
    """With no path, everything under `reports/`."""
    folders = find_runs(paths or [REPORTS])
    if not paths and folders == [REPORTS] and not (REPORTS / MANIFEST).exists():
        raise UsageError(
            f"There are no runs under {REPORTS}/. Start one with: syllobench run --model builtin/copy"
        )
    return folders


def _same_items(one: Run, other: Run) -> bool:
    """A digest leaves out the tags, so the files are compared too."""
    same_files, _, _ = filecmp.cmpfiles(one.folder, other.folder, [ITEMS], shallow=False)
    return bool(same_files) and one.manifest.briefing == other.manifest.briefing


@no_collection()
def load_runs(paths: Sequence[Path]) -> tuple[list[Scorecard], list[str]]:
    """The runs that can be read, and what is wrong with each that cannot."""
    cards, problems = [], []
    read: dict[str, tuple[Run, list[Item]]] = {}  # Runs of the same items share one reading of them.
    for folder in run_folders(paths):
        try:
            run = Run(folder)
            known = read.get(run.manifest.digest)
            if not known or not _same_items(known[0], run):
                known = read[run.manifest.digest] = run, run.items()
            cards.append(Scorecard(run, known[1]))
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


def compare_folders(old: Path, new: Path) -> Comparison:
    """Of two runs, or of two folders that each hold one model's runs of a suite."""
    folders = [path for path in (old, new) if find_runs([path]) != [path]]
    if not folders:
        cards = load_whole([old, new])
        return compare(cards[0], cards[-1])
    found = [profiles(load_whole([path])) for path in (old, new)]
    if len(folders) == 2 and all(len(some) == 1 for some in found):
        return compare_suites(found[0][0], found[1][0])
    raise UsageError(
        f"{folders[0]} is a folder of runs. Name two runs, or two folders that each hold one model's suite, "
        "or add --by condition, model, surface or variation."
    )
