"""Runs that ask the same problems in different ways: what to call each way, and which to compare."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from itertools import combinations
from math import inf
from zlib import crc32

from ...errors import UsageError
from ...items.item import PLAIN
from ...options import as_flags, require_choice
from ...scoring.changes import Contrast, Side, adjusted_together, contrasts
from ...scoring.comparison import change_of_score
from ...scoring.judge import Verdict
from ...scoring.profile import profiles
from ...scoring.scorecard import Scorecard
from .keys import grouped

_COMPARED = ("condition", "model", "variation", "surface")
NamedRun = tuple[str, Scorecard]


def in_order(cards: Sequence[Scorecard]) -> list[Scorecard]:
    """Models as they come, and each one's conditions as its file gives them, or else the plainest first."""
    models = list(dict.fromkeys(card.manifest.label for card in cards))

    def place(card: Scorecard) -> tuple[int, float, int, datetime]:
        manifest = card.manifest
        if manifest.position is not None:
            return models.index(manifest.label), manifest.position, 0, manifest.created
        return models.index(manifest.label), inf, len(_settings(card)), manifest.created

    return sorted(cards, key=place)


def studies(cards: Sequence[Scorecard], *, checks: bool = False) -> list[list[Scorecard]]:
    """The runs that ask each set of problems. Horizon runs and void runs are in none; checks, if wanted."""
    alike: dict[Hashable, list[Scorecard]] = defaultdict(list)
    problems: dict[str, Hashable] = {}
    for card in in_order(cards):
        manifest, spec = card.manifest, card.manifest.spec
        if (checks or not card.run.is_check) and not manifest.grows_to and not card.void:
            digest = manifest.digest
            if digest not in problems:
                problems[digest] = frozenset([(one.item.form, one.truth.group) for one in card.verdicts])
            alike[spec.task, spec.seed, spec.empty_terms, manifest.part, problems[digest]].append(card)
    return list(alike.values())


def condition_names(cards: Sequence[Scorecard], *, surfaces: bool = True) -> dict[Scorecard, str]:
    """Its name in the study's file or else, as they would be typed, the settings that set it apart in its task."""
    settings = {card: _settings(card, surfaces) for card in cards}
    common: dict[str, set[str]] = {}
    for card, own in settings.items():
        common.setdefault(card.manifest.spec.task, set(own)).intersection_update(own)
    return {
        card: card.manifest.condition
        or " ".join(one for one in settings[card] if one not in common[card.manifest.spec.task])
        or "default"
        for card in cards
    }


def _settings(card: Scorecard, surfaces: bool = True) -> list[str]:
    settings = spelled(card.manifest.item_flags + as_flags(card.manifest.sampling))
    return [one for one in settings if surfaces or not one.startswith("--surface ")]


def spelled(words: Sequence[str]) -> list[str]:
    """Each option with its value."""
    settings: list[str] = []
    for word in words:
        if word.startswith("--"):
            settings.append(word)
        else:
            # A long value is cut, with a digest to tell it from another that starts alike.
            settings[-1] += (
                f" {word}" if len(word) <= 28 else f" {word[:18]}...{crc32(ascii(word).encode()) % 16**4:04x}"
            )
    return settings


def model_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    """With the endpoint, where one name is on several."""
    hosts = Counter(name for name, _ in {(card.manifest.label, card.manifest.base_url) for card in cards})
    return {
        card: f"{name} at {card.manifest.base_url}" if hosts[name := card.manifest.label] > 1 else name
        for card in cards
    }


def _by_model(study: Sequence[Scorecard]) -> dict[str, dict[str, Scorecard]]:
    """The newest run of each model under each of its conditions, which keep their order."""
    names, runs = condition_names(study), defaultdict[str, dict[str, Scorecard]](dict)
    for card, model in model_names(study).items():
        earlier = runs[model].get(names[card], card)
        runs[model][names[card]] = max(card, earlier, key=lambda one: one.manifest.created)
    return runs


def between(cards: Sequence[Scorecard], by: str) -> list[Contrast]:
    """Each of a model's conditions or variations against its first, or each two surfaces or models."""
    found, wanted = studies(cards, checks=by != "condition"), []
    places = [study[0].manifest.part or study[0].manifest.spec.task for study in found]
    for study, place in zip(found, places, strict=True):
        for within, old, new in _sides(study, by):
            wanted.append((f"{within}, {place}" if len(set(places)) > 1 else within, old, new))
    return contrasts(wanted)


def _between_suites(cards: Sequence[Scorecard], by: str) -> Iterator[Contrast]:
    """The scores of whole suites, for the models or conditions that `between` pairs part by part."""
    whole = {profile.cards[0]: profile for profile in profiles(cards) if profile.forms}
    for study in studies(list(whole), checks=by != "condition"):
        for within, (old, one), (new, other) in _OF_TWO_RUNS[by](study):
            before, after = whole[one], whole[other]
            if before.suite == after.suite:
                yield Contrast(f"{within}, score", old, new, before.items, change_of_score(before, after))


def _sides(study: Sequence[Scorecard], by: str) -> Iterator[tuple[str, Side, Side]]:
    if by in _OF_TWO_RUNS:
        for within, (old, one), (new, other) in _OF_TWO_RUNS[by](study):
            yield within, (old, one.verdicts), (new, other.verdicts)
    else:
        yield from _within_models(study, by)


def _within_models(study: Sequence[Scorecard], by: str) -> Iterator[tuple[str, Side, Side]]:
    """The surfaces of a model under one condition may be in one run or in several."""
    names = condition_names(study, surfaces=by != "surface")
    sides: dict[str, dict[str, Sequence[Verdict]]] = defaultdict(dict)
    for model, runs in _by_model(study).items():
        for card in sorted(runs.values(), key=lambda card: card.manifest.created):
            within = f"{model}, {names[card]}" if len(set(names.values())) > 1 else model
            sides[within] |= {str(key): some for key, some in grouped(card.verdicts, by).items()}
    for within, some in sides.items():
        for old, new in combinations(some.items(), 2):
            if by == "surface" or old[0] == PLAIN:
                yield within, old, new


def _two_conditions(study: Sequence[Scorecard]) -> Iterator[tuple[str, NamedRun, NamedRun]]:
    for model, runs in _by_model(study).items():
        first, *others = runs.items()
        for other in others:
            yield model, first, other


def _two_models(study: Sequence[Scorecard]) -> Iterator[tuple[str, NamedRun, NamedRun]]:
    """Under each condition that both have or, if they share none, under the first of each."""

    def side(model: str, card: Scorecard, other: Scorecard) -> NamedRun:
        own = " ".join(one for one in _settings(card) if one not in _settings(other))
        return f"{model} ({own})" if own else model, card

    for (old, before), (new, after) in combinations(_by_model(study).items(), 2):
        shared = {name: (before[name], after[name]) for name in before if name in after}
        firsts = {"own settings": (next(iter(before.values())), next(iter(after.values())))}
        for name, (one, other) in (shared or firsts).items():
            yield name, side(old, one, other), side(new, other, one)


_OF_TWO_RUNS = {"condition": _two_conditions, "model": _two_models}


def contrasted(cards: Sequence[Scorecard], by: str | None) -> tuple[str, list[Contrast]]:
    """By the key that is given, or else the first that has anything to compare."""
    require_choice("--by", by or "model", _COMPARED)
    left_out = [f"{card.name} is left out, as it has no score. {card.void}" for card in cards if card.void]
    if climbing := [str(card.run.folder) for card in cards if card.manifest.grows_to]:
        left_out.append(
            f"A horizon run chooses its own problems, so this leaves out {', '.join(climbing)}. "
            "Name two of them without --by to compare their horizons, or list them all with: syllobench report"
        )
    for key in [by] if by else _COMPARED:
        if found := between(cards, key):
            for reason in left_out:
                logging.getLogger(__name__).warning(reason)
            scores = _between_suites(cards, key) if key in _OF_TWO_RUNS else ()
            return key, adjusted_together([*scores, *found])
    kinds = f"{by}s" if by else "conditions, models, variations or surfaces"
    raise UsageError(" ".join([f"Among these runs, no two {kinds} ask the same problems.", *left_out]))
