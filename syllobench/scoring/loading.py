"""Scores stored runs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import UsageError
from ..runs.store import MANIFEST, REPORTS, find_runs
from .scorecard import Scorecard


def run_folders(paths: Sequence[Path]) -> list[Path]:
    """With no path, everything under `reports/`."""
    folders = find_runs(paths or [REPORTS])
    if not paths and folders == [REPORTS] and not (REPORTS / MANIFEST).exists():
        raise UsageError(
            f"There are no runs under {REPORTS}/. Start one with: syllobench run --model builtin/copy"
        )
    return folders


def load_runs(paths: Sequence[Path]) -> tuple[list[Scorecard], list[str]]:
    """The runs that can be read, and what is wrong with each that cannot."""
    cards, problems = [], []
    for folder in run_folders(paths):
        try:
            cards.append(Scorecard.load(folder))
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
