"""Runs that ask the same problems in different ways: what to call each way, and which to compare."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime
from itertools import combinations
from math import inf
from zlib import crc32

from ...errors import UsageError
from ...items.item import PLAIN
from ...options import as_flags, require_choice
from ...scoring.contrasts import Contrast, Side, contrasts
from ...scoring.scorecard import Scorecard
from .keys import grouped

_log = logging.getLogger(__name__)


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
            if manifest.digest not in problems:
                problems[manifest.digest] = frozenset(
                    [(one.item.form, one.truth.group) for one in card.verdicts]
                )
            alike[spec.task, spec.seed, spec.empty_terms, manifest.part, problems[manifest.digest]].append(
                card
            )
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
    settings: list[str] = []
    manifest = card.manifest
    for word in manifest.item_flags + as_flags(manifest.sampling):
        if word.startswith("--"):
            settings.append(word)
        else:
            # A long value is cut, with a digest to tell it from another that starts alike.
            settings[-1] += (
                f" {word}" if len(word) <= 28 else f" {word[:18]}...{crc32(ascii(word).encode()) % 16**4:04x}"
            )
    return [one for one in settings if surfaces or not one.startswith("--surface ")]


def model_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    """With the endpoint, where one name is on several."""
    hosts = defaultdict(set)
    for card in cards:
        hosts[card.manifest.label].add(card.manifest.base_url)
    labels = {card: card.manifest.label for card in cards}
    return {
        card: f"{name} at {card.manifest.base_url}" if len(hosts[name]) > 1 else name
        for card, name in labels.items()
    }


def run_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    """The shortest names that tell the runs apart."""
    if not cards:
        return {}
    models, conditions = model_names(cards), condition_names(cards)
    tasks = {card: card.manifest.spec.task for card in cards}
    telling = [models, *(names for names in (tasks, conditions) if len(set(names.values())) > 1)]
    names = {card: ", ".join(some[card] for some in telling) for card in cards}
    counts = Counter(names.values())
    return {card: name if counts[name] == 1 else card.name for card, name in names.items()}


def _by_model(study: Sequence[Scorecard]) -> dict[str, dict[str, Scorecard]]:
    """The newest run of each model under each of its conditions, which keep their order."""
    names, runs = condition_names(study), defaultdict[str, dict[str, Scorecard]](dict)
    for card, model in model_names(study).items():
        earlier = runs[model].get(names[card], card)
        runs[model][names[card]] = max(card, earlier, key=lambda one: one.manifest.created)
    return runs


def _within(card: Scorecard, *names: str) -> str:
    return ", ".join(filter(None, (*names, card.manifest.part)))


def between_conditions(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each of a model's conditions against its first."""
    wanted = []
    for study in studies(cards):
        for model, runs in _by_model(study).items():
            first, *others = (Side(name, card.verdicts) for name, card in runs.items())
            wanted += [(_within(study[0], model), first, other) for other in others]
    return contrasts(wanted)


def between_models(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each two models under each condition that both have or, if they share none, under the first of each."""

    def side(model: str, card: Scorecard, other: Scorecard) -> Side:
        own = " ".join(one for one in _settings(card) if one not in _settings(other))
        return Side(f"{model} ({own})" if own else model, card.verdicts)

    wanted = []
    for study in studies(cards, checks=True):
        for (old, before), (new, after) in combinations(_by_model(study).items(), 2):
            shared = {name: (before[name], after[name]) for name in before if name in after}
            firsts = {"own settings": (next(iter(before.values())), next(iter(after.values())))}
            for name, (one, other) in (shared or firsts).items():
                wanted.append((_within(one, name), side(old, one, other), side(new, other, one)))
    return contrasts(wanted)


def between_surfaces(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each two surfaces of a model under one condition, in one run or in several."""
    wanted = []
    for study in studies(cards, checks=True):
        names, models = condition_names(study, surfaces=False), model_names(study)
        several = len(set(names.values())) > 1
        places = {card: _within(card, models[card], names[card] if several else "") for card in study}
        sides: dict[str, dict[str, Side]] = {within: {} for within in places.values()}
        for card in sorted(study, key=lambda card: card.manifest.created):
            sides[places[card]] |= _sides(card, "surface")
        wanted += [(within, *two) for within, some in sides.items() for two in combinations(some.values(), 2)]
    return contrasts(wanted)


def between_variations(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each variation of a run against its plain items."""
    wanted = []
    varied = [card for card in in_order(cards) if card.manifest.spec.variations and not card.void]
    for card, name in run_names(varied).items():
        sides = _sides(card, "variation")
        wanted += [
            (name, sides[PLAIN], side) for key, side in sides.items() if key != PLAIN and PLAIN in sides
        ]
    return contrasts(wanted)


def _sides(card: Scorecard, by: str) -> dict[str, Side]:
    return {str(key): Side(str(key), verdicts) for key, verdicts in grouped(card.verdicts, by).items()}


def contrasted(cards: Sequence[Scorecard], by: str | None) -> tuple[str, list[Contrast]]:
    """By the key that is given, or else the first that has anything to compare."""
    ways = {
        "condition": between_conditions,
        "model": between_models,
        "variation": between_variations,
        "surface": between_surfaces,
    }
    require_choice("--by", by or "model", ways)
    left_out = [f"{card.name} is left out, as it has no score. {card.void}" for card in cards if card.void]
    if climbing := [str(card.run.folder) for card in cards if card.manifest.grows_to]:
        left_out.append(
            f"A horizon run chooses its own problems, so this leaves out {', '.join(climbing)}. "
            "Name two of them without --by to compare their horizons, or list them all with: syllobench report"
        )
    for key in [by] if by else ways:
        if found := ways[key](cards):
            for reason in left_out:
                _log.warning(reason)
            return key, found
    kinds = f"{by}s" if by else "conditions, models, variations or surfaces"
    raise UsageError(" ".join([f"Among these runs, no two {kinds} ask the same problems.", *left_out]))
