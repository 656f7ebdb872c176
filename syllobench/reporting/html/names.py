"""Names fit for a page that gets published: short, printable, and silent about where files live."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from ...scoring.scorecard import Scorecard
from ..text.escaping import one_line

_LONGEST = 120
_ABSOLUTE = re.compile(r"~?[/\\]|[A-Za-z]:[/\\]")
_FOLDERS = re.compile(r"""(?<![^\s"'=(\[,])(?:~|[A-Za-z]:)?[/\\]{1,2}+(?:[\w.@+~-]++[/\\]{1,2}+)++""")


def label(text: str) -> str:
    """A local server may name its model by the path of its weights; only the last part is kept."""
    if _ABSOLUTE.match(text):
        text = re.split(r"[/\\]", text.rstrip("/\\"))[-1]
    return one_line(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}\u2026")


def without_folders(text: str) -> str:
    """For notes and servers' errors. Prompts and replies are evidence, and stay as they are."""
    return _FOLDERS.sub("", text)


def publishable(cards: Sequence[Scorecard]) -> Callable[[str], str]:
    """Makes one line of a report's text, in which each run goes by its name and not by its folder."""
    names = {f"Run {card.run.folder}": f"Run {card.name}" for card in cards}
    runs = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return lambda text: one_line(without_folders(runs.sub(lambda run: names[run[0]], text)))


def renamed(cards: Sequence[Scorecard]) -> list[Scorecard]:
    """Copies whose notes use labels. Runs that share a folder name are numbered, not told apart by path."""
    copies = [copy(card) for card in cards]
    models = list(dict.fromkeys(card.manifest.label for card in cards))
    labels = dict(zip(models, _numbered(list(map(label, models))), strict=True))
    for card, name in zip(copies, _numbered([_run_name(card) for card in cards]), strict=True):
        card.name = name
        card.manifest = replace(card.manifest, name=labels[card.manifest.label])
        versions = _numbered([label(version) for version in card.versions])
        card.versions = dict(zip(versions, card.versions.values(), strict=True))
    return copies


def _run_name(card: Scorecard) -> str:
    """A run's folder is named after its model by default, so it can spell out that path too."""
    model, name = card.manifest.model, card.run.name
    path, folder = (re.sub("[^A-Za-z0-9]", "", text) for text in (model, name))
    if _ABSOLUTE.match(model) and folder.startswith(path[:40]):
        return f"{label(model)}-{card.manifest.created:%Y%m%d-%H%M%S}"
    return label(name)


def _numbered(names: Sequence[str]) -> list[str]:
    total, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if total[name] > 1 else name)
    return numbered
