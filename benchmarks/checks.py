"""Seeded simulations of `check`, through its own decision code: python benchmarks/checks.py [TRIALS]

A simulated model has a chance of being right on each form. Nothing here says anything of a real model.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from statistics import fmean
from types import SimpleNamespace
from typing import Any, NamedTuple

from syllobench import make_items
from syllobench.regression.result import suite_falls
from syllobench.regression.stopping import StopEarly
from syllobench.scoring.changes import ACCURACIES, Change, changes_in
from syllobench.scoring.statistics import Cluster, difference, proportion
from syllobench.study.plan import Enough
from syllobench.subjects.protocol import Question

Accuracies = tuple[float, float]
"""Simple and explained."""


class Mark(NamedTuple):
    """As much of a verdict as a check reads."""

    item: Any
    decision_correct: bool
    explained: bool
    answered: bool = True


class Night(NamedTuple):
    changes: list[Change]
    asked: float

    @property
    def alarm(self) -> bool:
        return any(change.regressed for change in self.changes)


@cache
def _marks() -> list[list[Mark]]:
    return [[Mark(item, errs < 2, errs < 1) for errs in range(3)] for item in make_items()]


def _difficulties(random: Random, spread: float) -> dict[str, float]:
    """What each form's rate of error is multiplied by: a gamma variate, with `spread` its deviation."""
    forms = dict.fromkeys(marks[0].item.form for marks in _marks())
    return {form: random.gammavariate(spread**-2, spread**2) if spread else 1.0 for form in forms}


def _error_rates(difficulties: dict[str, float], accuracy: float) -> dict[str, float]:
    """Scaled until their mean is right, though none may pass 1."""
    rates = difficulties
    for _ in range(6):
        scale = (1 - accuracy) / (fmean(rates.values()) or 1)
        rates = {form: min(1.0, rate * scale) for form, rate in rates.items()}
    return rates


def _run(random: Random, difficulties: dict[str, float], accuracies: Accuracies) -> list[Mark]:
    simple, explained = (_error_rates(difficulties, accuracy) for accuracy in accuracies)
    draws = [(marks, marks[0].item.form, random.random()) for marks in _marks()]
    return [marks[(draw < simple[form]) + (draw < explained[form])] for marks, form, draw in draws]


def _asked_until_enough(old: list[Mark], new: list[Mark]) -> set[str]:
    baseline: Any = SimpleNamespace(verdicts=old, accuracies=ACCURACIES)
    schedule = StopEarly(baseline, [mark.item for mark in old], {})
    due = {mark.item.id: Question(mark.item) for mark in new}
    card: Any = SimpleNamespace(verdicts=new, versions={}, agenda=SimpleNamespace(questions=due.values))
    while due and not isinstance(picked := schedule(card, list(due.values())), Enough):
        for question in picked:
            del due[question.item.id]
    return {mark.item.id for mark in new} - due.keys()


def nights(old: Accuracies, new: Accuracies, trials: int, *, spread: float, stop_early: bool) -> list[Night]:
    """Each trial has a model, a baseline and a later run of its own, at 1,024 items."""
    random, found = Random(7), []
    for _ in range(trials):
        difficulties = _difficulties(random, spread)
        before, after = _run(random, difficulties, old), _run(random, difficulties, new)
        pairs: list[Any] = list(zip(before, after, strict=True))
        if stop_early:
            asked = _asked_until_enough(before, after)
            pairs = [pair for pair in pairs if pair[0].item.id in asked]
        planned = len(before) if len(pairs) < len(before) else None
        found.append(Night(changes_in(pairs, planned=planned), len(pairs) / len(before)))
    return found


def alarm_rate(found: Sequence[Night]) -> float:
    return fmean(night.alarm for night in found)


@cache
def _suite_marks(suite: str) -> list[list[Mark]]:
    return [[Mark(item, errs < 2, errs < 1) for errs in range(3)] for item in make_items(suite=suite)]


def suite_alarms(suite: str, trials: int, falls: Callable[[Any], float] = lambda item: 0) -> list[set[Any]]:
    """The groups that fell in each trial, for a model at 90% and 75% whose explanations then lose `falls`."""
    random, found = Random(7), []
    for _ in range(trials):
        pairs: list[Any] = []
        for marks in _suite_marks(suite):
            item, then, now = marks[0].item, random.random(), random.random()
            before, after = (then < 0.1) + (then < 0.25), (now < 0.1) + (now < 0.25 + falls(item))
            pairs.append((item.tags["part"], marks[before], marks[after]))
        found.append({where for where, _ in suite_falls(pairs, list(ACCURACIES))})
    return found


POPULATIONS: dict[str, tuple[float, Callable[[Random], float]]] = {
    "all alike": (0.85, lambda random: 0.85),
    "uniform": (0.5, lambda random: random.random()),
    "mostly easy": (0.85, lambda random: random.betavariate(1.7, 0.3)),
    "all or nothing": (0.9, lambda random: float(random.random() < 0.9)),
    "a few hopeless": (0.873, lambda random: 0.97 * (random.random() < 0.9)),
}
"""The true accuracy over all forms, and how to draw one form's."""


def coverage(population: str, forms: int, repeats: int, trials: int) -> tuple[float, float]:
    """Of the interval of an accuracy, and of the difference when every form that could be right breaks."""
    random, (truth, draw), hits = Random(forms), POPULATIONS[population], []
    for _ in range(trials):
        chances = [draw(random) for _ in range(forms)]
        rights = [sum([random.random() < chance for _ in range(repeats)]) for chance in chances]
        share = proportion([Cluster(right, repeats) for right in rights])
        change = difference([Cluster(-right, repeats) for right in rights])
        assert share
        hits.append((share.low <= truth <= share.high, change.low <= -truth <= change.high))
    return fmean(hit for hit, _ in hits), fmean(hit for _, hit in hits)


CASES: dict[str, tuple[Accuracies, Accuracies]] = {
    "unchanged at 99% and 93%": ((0.99, 0.93), (0.99, 0.93)),
    "unchanged at 93% and 85%": ((0.93, 0.85), (0.93, 0.85)),
    "explanations fall from 93% to 88%": ((0.99, 0.93), (0.99, 0.88)),
}


def main(trials: int) -> None:
    print("| model | spread | alarms | with --stop-early | requests |\n|---|--:|--:|--:|--:|")
    for name, (old, new) in CASES.items():
        for spread in (0, 1):
            whole, early = (nights(old, new, trials, spread=spread, stop_early=on) for on in (False, True))
            asked = fmean(night.asked for night in early)
            print(f"| {name} | {spread} | {alarm_rate(whole):.1%} | {alarm_rate(early):.1%} | {asked:.1%} |")
    for accuracy in (1.0, 0.93, 0.6):
        for on in (False, True):
            quiet = nights((1, accuracy), (1, accuracy), 50, spread=1 * (accuracy < 1), stop_early=on)
            stated = fmean(night.changes[1].detectable or 1 for night in quiet)
            fallen = nights((1, accuracy), (1, accuracy - stated), trials // 4, spread=1, stop_early=on)
            print(
                f"At {accuracy:.0%}, stop early {on}: states {stated:.1%}, catches {alarm_rate(fallen):.1%}."
            )
    for suite in ("quick", "standard"):
        print(f"{suite}, unchanged: {fmean(map(bool, suite_alarms(suite, trials))):.1%} alarms.")
    for points in (0.15, 0.2, 0.3):
        falls = suite_alarms("standard", trials // 4, lambda item: points * (item.variation == "order"))  # noqa: B023
        named = fmean("the variation order" in groups for groups in falls)
        print(
            f"standard, order loses {points:.0%}: {fmean(map(bool, falls)):.1%} alarms, {named:.1%} name it."
        )
    for forms in (2, 3, 5, 10, 20, 64, 256):
        rates = [coverage(name, forms, max(4, 200 // forms), trials) for name in POPULATIONS]
        share, change = (min(column) for column in zip(*rates, strict=True))
        print(f"{forms} forms: intervals cover at least {share:.1%}, and of differences {change:.1%}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3000)
