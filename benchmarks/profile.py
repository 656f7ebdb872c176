"""How often a profile is right about simulated models, on the suites' real items.

    python benchmarks/profile.py [RUNS]

Outcomes are drawn, and no reply is written or read. These are no model's results.
"""

import sys
from collections import defaultdict
from functools import cache
from random import Random
from typing import NamedTuple

from syllobench import make_items
from syllobench.scoring.changes import ranks_by_form, weighed
from syllobench.scoring.judge import Verdict
from syllobench.scoring.profile import sensitivities
from syllobench.scoring.statistics import proportion
from syllobench.suites import suite_named

WEAKNESS, GAP = 0.15, 0.10
VARIED = ("order", "wording", "distractors", "suggestion", "zh")


class Model(NamedTuple):
    accuracy: float
    uneven: bool
    """Whether forms differ in difficulty. They then account for half of the variance of an outcome."""

    def chances(self, random: Random) -> dict[str, float]:
        """Of explaining each form."""
        if self.uneven:
            return defaultdict(lambda: random.betavariate(self.accuracy, 1 - self.accuracy))
        return defaultdict(lambda: self.accuracy)


@cache
def outcomes(suite: str) -> list[list[tuple[Verdict, Verdict]]]:
    """For each item of each part, the verdicts on a wrong reply and on a right one."""
    return [
        [
            (
                Verdict(item, truth, "wrong_unexplained", None, None),
                Verdict(item, truth, "right_explained", None, None),
            )
            for item in make_items(**settings)
            for truth in [item.truth()]
        ]
        for settings in suite_named(suite).parts.values()
    ]


def drawn(
    suite: str, chances: dict[str, float], random: Random, kept: float = 1, variation: str | None = None
) -> list[list[Verdict]]:
    """One run. `kept` multiplies the chance of every item, or of those of one variation."""

    def verdict(wrong: Verdict, right: Verdict) -> Verdict:
        factor = kept if variation in (None, right.item.variation) else 1
        return right if random.random() < factor * chances[right.problem.cluster] else wrong

    return [[verdict(*pair) for pair in part] for part in outcomes(suite)]


def weakness_named(model: Model, runs: int) -> tuple[float, float]:
    """How often `standard` names a planted weakness, and how often the interval that it gives then covers."""
    random, covered = Random(1), []
    for run in range(runs):
        weak = VARIED[run % len(VARIED)]
        parts = drawn("standard", model.chances(random), random, 1 - WEAKNESS / model.accuracy, weak)
        covered += [
            one.change.low <= -WEAKNESS <= one.change.high for one in sensitivities(parts) if one.name == weak
        ]
    return len(covered) / runs, sum(covered) / max(1, len(covered))


def sound_model(suite: str, model: Model, runs: int) -> tuple[float, float]:
    """How often a model with no weakness is accused of one, and how often its score's interval covers."""
    random, accused, covered = Random(2), 0, 0
    for _ in range(runs):
        parts = drawn(suite, model.chances(random), random)
        accused += bool(sensitivities(parts))
        score = proportion(list(weighed(parts).values()))
        covered += bool(score and score.low <= model.accuracy <= score.high)
    return accused / runs, covered / runs


def two_models(suite: str, better: Model, gap: float, runs: int) -> tuple[float, float]:
    """How often the better of two has the higher score, and how often the two are shown as separate."""
    random, ordered, separate = Random(3), 0, 0
    for _ in range(runs):
        chances = better.chances(random)
        both = [weighed(drawn(suite, chances, random, kept)) for kept in (1, 1 - gap / better.accuracy)]
        first, second = (sum(total for total, _ in forms.values()) for forms in both)
        ordered += first > second + 1e-9
        separate += ranks_by_form(both) != [1, 1]
    return ordered / runs, separate / runs


def main(runs: int) -> None:
    for model in (Model(accuracy, uneven) for uneven in (False, True) for accuracy in (0.2, 0.57, 0.9)):
        print(
            f"{model.accuracy:.0%} explained, forms {'differing' if model.uneven else 'alike'} in difficulty"
        )
        print(
            "  standard: weakness named {:.1%}, its interval covers {:.1%}".format(
                *weakness_named(model, runs)
            )
        )
        for suite in ("standard", "quick"):
            accused, covered = sound_model(suite, model, runs)
            ordered, separate = two_models(suite, model, GAP, runs)
            _, parted = two_models(suite, model, 0, runs)
            print(f"  {suite}: falsely accused {accused:.1%}, the score's interval covers {covered:.1%}")
            print(f"  {suite}: 10 points apart, in order {ordered:.1%} and shown as separate {separate:.1%}")
            print(f"  {suite}: equal, but shown as separate {parted:.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
