"""Runs that ask the same problems in different ways: what to call each way, and which to compare."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from zlib import crc32

from ...errors import UsageError
from ...options import as_flags, require_choice
from ...scoring.contrasts import Contrast, Side, contrasts
from ...scoring.scorecard import Scorecard
from .report import grouped

_log = logging.getLogger(__name__)


def studies(cards: Sequence[Scorecard]) -> list[list[Scorecard]]:
    """The runs, sorted by the problems that they ask. A horizon run chooses its own, and is in none."""
    alike: dict[Hashable, list[Scorecard]] = defaultdict(list)
    for card in (card for card in cards if not card.manifest.grows_to):
        spec = card.manifest.spec
        alike[spec.task, spec.seed, spec.dataset, spec.empty_terms, spec.limit, str(spec.options)].append(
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


def _settings(card: Scorecard, surfaces: bool) -> list[str]:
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
    return {
        card: card.manifest.label + f" at {card.manifest.base_url}" * (len(hosts[card.manifest.label]) > 1)
        for card in cards
    }


def run_names(cards: Sequence[Scorecard]) -> dict[Scorecard, str]:
    """The shortest names that tell the runs apart."""
    if not cards:
        return {}
    models, conditions = model_names(cards), condition_names(cards)
    several = len(set(conditions.values())) > 1
    tasks = len({card.manifest.spec.task for card in cards}) > 1
    names = {
        card: models[card] + f", {card.manifest.spec.task}" * tasks + f", {conditions[card]}" * several
        for card in cards
    }
    counts = Counter(names.values())
    return {card: name if counts[name] == 1 else card.name for card, name in names.items()}


def between_conditions(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each of a model's conditions against its plainest, by the newest run of each."""

    def wanted() -> Iterator[tuple[str, Side, Side]]:
        for study in studies(cards):
            names = condition_names(study)
            newest: dict[str, dict[str, Scorecard]] = defaultdict(dict)
            for card, model in sorted(model_names(study).items(), key=lambda one: one[0].manifest.created):
                newest[model][names[card]] = card
            for model, runs in newest.items():
                plain, *others = sorted(runs.values(), key=lambda card: len(_settings(card, True)))
                yield from ((model, _side(names, plain), _side(names, other)) for other in others)

    return contrasts(wanted())


def between_models(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each two models under one condition."""

    def wanted() -> Iterator[tuple[str, Side, Side]]:
        for study in studies(cards):
            names, models = condition_names(study), model_names(study)
            for one, other in combinations(study, 2):
                if names[one] == names[other]:
                    apart = models if models[one] != models[other] else {card: card.name for card in study}
                    yield names[one], _side(apart, one), _side(apart, other)

    return contrasts(wanted())


def between_surfaces(cards: Sequence[Scorecard]) -> list[Contrast]:
    """Each two surfaces of a model under one condition, in one run or in several."""

    def wanted() -> Iterator[tuple[str, Side, Side]]:
        for study in studies(cards):
            names, models = condition_names(study, surfaces=False), model_names(study)
            sides: dict[str, dict[str, Side]] = defaultdict(dict)
            for card in sorted(study, key=lambda card: card.manifest.created):
                within = models[card] + f", {names[card]}" * (len(set(names.values())) > 1)
                for surface, verdicts in grouped(card.verdicts, "surface").items():
                    sides[within][str(surface)] = Side(str(surface), verdicts)
            for within, surfaces in sides.items():
                yield from ((within, *two) for two in combinations(surfaces.values(), 2))

    return contrasts(wanted())


def _side(names: dict[Scorecard, str], card: Scorecard) -> Side:
    return Side(names[card], card.verdicts)


def contrasted(cards: Sequence[Scorecard], by: str | None) -> tuple[str, list[Contrast]]:
    """By the key that is given, or else the first that has anything to compare."""
    ways = {"condition": between_conditions, "model": between_models, "surface": between_surfaces}
    require_choice("--by", by or "model", ways)
    climbing = [str(card.run.folder) for card in cards if card.manifest.grows_to]
    left_out = (
        f"A horizon run chooses its own problems, so this leaves out {', '.join(climbing)}. "
        "Name two of them without --by to compare their horizons, or list them all with: syllobench report"
    ) * bool(climbing)
    for key in [by] if by else ways:
        if found := ways[key](cards):
            if left_out:
                _log.warning(left_out)
            return key, found
    kinds = f"{by}s" if by else "conditions, models or surfaces"
    raise UsageError(f"Among these runs, no two {kinds} ask the same problems. {left_out}".strip())
