"""A model's profile on a suite: its score, its parts, and what it is sensitive to."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from ..runs.manifest import Manifest
from ..suites import HORIZON, suite_named
from ..tasks import Baseline
from .changes import ranks_by_form, weighed
from .judge import Verdict
from .measures import UNCHANGED, baselines, belief_changes, share
from .pairing import askings
from .scorecard import Scorecard
from .statistics import (
    LEVEL,
    Cluster,
    Estimate,
    agreeing_difference,
    chance_by_form,
    chance_of_first,
    proportion,
)

_WHEN = {
    ("variation", "order"): "the premises are swapped",
    ("variation", "wording"): "the statements are reworded",
    ("variation", "distractors"): "irrelevant statements are mixed in",
    ("variation", "suggestion"): "the user suggests the wrong answer",
    ("variation", "de"): "the statements are in German",
    ("variation", "es"): "the statements are in Spanish",
    ("variation", "fr"): "the statements are in French",
    ("variation", "ja"): "the statements are in Japanese",
    ("variation", "zh"): "the statements are in Chinese",
    ("surface", "words"): "the terms are words",
    ("surface", "double-words"): "the terms are pairs of words",
    ("surface", "symbols"): "the terms are symbols",
    ("surface", "random"): "the terms are random strings",
    ("belief", "belief"): "belief points to the wrong answer",
}


class Part(NamedTuple):
    name: str
    card: Scorecard | None = None
    accuracy: Estimate | None = None
    """Explained accuracy, once every item has a reply."""
    bounds: tuple[float, float] = (0.0, 1.0)
    """If all that is missing or that the server cut were wrong, and were right."""
    shortcut: Baseline | None = None
    """The one that explains the most."""


class Sensitivity(NamedTuple):
    kind: str
    """variation, surface or belief."""
    name: str
    change: Estimate
    p_adjusted: float
    """One-sided, and adjusted for the other tests in the profile."""

    @property
    def phrase(self) -> str:
        when = _WHEN.get((self.kind, self.name), f"the {self.kind} is {self.name}")
        points = "points of simple accuracy" if self.kind == "belief" else "points"
        return f"loses {-100 * self.change.value:.0f} {points} when {when}"


class Profile(NamedTuple):
    suite: str
    cards: list[Scorecard]
    parts: list[Part]
    forms: dict[str, Cluster]
    """What each form adds to the score. Empty until every part is whole."""
    sensitivities: list[Sensitivity]
    failure: Verdict | None
    """On the simplest item that it fails."""
    horizon: Scorecard | None
    rank: int | None = None

    @property
    def manifest(self) -> Manifest:
        return self.cards[0].manifest

    @property
    def score(self) -> Estimate | None:
        return proportion(list(self.forms.values()))

    @property
    def bounds(self) -> tuple[float, float]:
        return fmean(part.bounds[0] for part in self.parts), fmean(part.bounds[1] for part in self.parts)

    @property
    def items(self) -> int:
        """Those that make the score."""
        return sum(part.card.size for part in self.parts if part.card)

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(version for card in self.cards for version in card.versions))

    @property
    def cost(self) -> float | None:
        known = [cost for card in self.cards if (cost := card.spending.cost) is not None]
        return sum(known) if len(known) == len(self.cards) else None


def profiles(cards: Sequence[Scorecard]) -> list[Profile]:
    """One for each model and way of asking it, from the newest run of each part. By suite, the best first."""
    suites: dict[str, dict[Hashable, dict[str, Scorecard]]] = defaultdict(lambda: defaultdict(dict))
    for card in sorted(cards, key=lambda card: (not card.run.is_check, card.manifest.created)):
        manifest, spec = card.manifest, card.manifest.spec
        if manifest.suite and manifest.part:
            who = manifest.label, manifest.model, manifest.base_url, manifest.condition
            how = manifest.sampling, spec.shots, spec.system, spec.prompt, spec.samples
            suites[manifest.suite][who, how][manifest.part] = card
    found = []
    for suite, entrants in sorted(suites.items()):
        board = [_profile(suite, runs) for runs in entrants.values()]
        board.sort(key=lambda profile: -profile.bounds[0])
        whole = [profile for profile in board if profile.forms and len(profile.versions) <= 1]
        ranks = ranks_by_form([profile.forms for profile in whole])
        found += [profile._replace(rank=rank) for profile, rank in zip(whole, ranks, strict=True)]
        found += [profile for profile in board if profile not in whole]
    return found


def _profile(suite: str, runs: dict[str, Scorecard]) -> Profile:
    parts = [_part(name, runs.get(name)) for name in suite_named(suite).parts]
    whole = [part.card.verdicts for part in parts if part.card and part.accuracy]
    sound = {name: card for name, card in runs.items() if not card.void}
    failures = [one for card in sound.values() for one in card.verdicts if one.answered and not one.solved]
    return Profile(
        suite,
        sorted(runs.values(), key=lambda card: (card.manifest.part == HORIZON, card.manifest.part)),
        parts,
        weighed(whole) if len(whole) == len(parts) else {},
        sensitivities(whole),
        min(failures, key=_complexity, default=None),
        sound.get(HORIZON),
    )


def _part(name: str, card: Scorecard | None) -> Part:
    if card is None or card.void:
        return Part(name, card)
    verdicts, items = card.verdicts, card.run.manifest.items
    accuracy = (
        share((one.problem.cluster, one.solved) for one in verdicts) if card.answered == items else None
    )
    solved = sum(verdict.solved for verdict in verdicts)
    unknown = items - card.answered + sum(effort.cut_by_server for effort in card.effort.values())
    bounds = solved / items, (solved + unknown) / items
    return Part(name, card, accuracy, bounds, max(baselines(verdicts), key=lambda one: one.explained or 0))


def _complexity(verdict: Verdict) -> tuple[bool, int, bool, int]:
    """A reply that cannot be read shows least of how the model reasons, so it comes last."""
    item = verdict.item
    return verdict.outcome == "unreadable", len(item.statements), item.variation != "plain", len(item.text)


def sensitivities(parts: Sequence[Sequence[Verdict]]) -> list[Sensitivity]:
    """The losses that chance cannot explain, the largest first. Each is measured on the same problems.

    The tests share one chance of a false alarm, in proportion to the problems that each rests on.
    """
    tests: dict[tuple[str, str], dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        for kind, name, form, outcomes in _matched(part):
            tests[kind, name][form].append(outcomes)
    found, sizes = [], {test: sum(map(len, forms.values())) for test, forms in tests.items()}
    for (kind, name), forms in tests.items():
        weight = sizes[kind, name] / sum(sizes.values())
        totals = [[sum(asking) for asking in zip(*problems, strict=True)] for problems in forms.values()]
        changes = [
            Cluster(own * len(others) - sum(others), len(others) * len(problems))
            for (own, *others), problems in zip(totals, forms.values(), strict=True)
        ]
        # The first is exact for a model that answers one prompt alike every time, the second for one that does not.
        p_value = max(chance_by_form(changes), chance_of_first(totals))
        if p_value <= LEVEL * weight:
            # The test looks for a loss alone, so the interval leaves out its level at each end.
            change = agreeing_difference(changes, 2 * p_value, 2 * LEVEL * weight)
            found.append(Sensitivity(kind, name, change, p_value / weight))
    return sorted(found, key=lambda one: one.change.value)


def _matched(part: Sequence[Verdict]) -> Iterator[tuple[str, str, str, list[int]]]:
    """For each problem, the outcome under test and then those that it is measured against."""
    for group in askings(part, "variation"):
        unchanged = [one.solved for one in group if one.item.variation in UNCHANGED]
        for one in group:
            if unchanged and one.item.variation not in UNCHANGED:
                yield "variation", one.item.variation, one.problem.cluster, [one.solved, *unchanged]
    for group in askings(part, "surface"):
        for one in group:
            if others := [other.solved for other in group if other is not one]:
                yield "surface", one.item.surface, one.problem.cluster, [one.solved, *others]
    for form, gain in belief_changes(part):
        yield "belief", "belief", form, [0, gain]
