"""How well `horizon` finds the known horizons of simulated subjects, and what an even grid of sizes would cost.

    python benchmarks/horizon.py [TRIALS]

The sizes are chosen, and the horizon estimated, by the code that the command uses. Only the replies are simulated.
"""

import math
import sys
from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

import syllobench
from syllobench.horizon.estimate import Threshold, Trial
from syllobench.horizon.search import next_sizes

SIZES = range(6, 201)
HORIZONS = (10, 20, 40, 80, 150)
PAIRS = 64

Chance = Callable[[int], float]


def logistic(steepness: float, slips: float = 0) -> Callable[[float], Chance]:
    """The odds of a pass fall as this power of the size."""
    return lambda horizon: lambda size: (1 - slips) / (1 + (1 - 2 * slips) * (size / horizon) ** steepness)


SUBJECTS: dict[str, Callable[[float], Chance]] = {
    "very gradual": logistic(2),
    "gradual": logistic(3),
    "moderate": logistic(5),
    "steep": logistic(10),
    "moderate, slips 10%": logistic(5, 0.1),
    "sharp": lambda horizon: lambda size: float(size <= horizon),
    "sharp, slips 10%": lambda horizon: lambda size: 0.9 * (size <= horizon),
    # These two have another shape than the curve that is fitted.
    "Weibull": lambda horizon: lambda size: 0.5 ** ((size / horizon) ** 3),
    "straight line": lambda horizon: lambda size: min(1, max(0, 1.5 - size / horizon)),
}


class Summary(NamedTuple):
    within: float
    """The share of estimates within 20%."""
    covered: float
    items: float
    error: float
    """Root mean square, of the logarithm."""
    tokens: float


def search(chance: Chance, random: Random) -> list[Trial]:
    trials: list[Trial] = []
    while sizes := next_sizes(trials, len(trials), SIZES)[: PAIRS - len(trials)]:
        trials += [Trial(size, random.random() < chance(size)) for size in sizes]
    return trials


def summarise(runs: list[list[Trial]], horizon: float) -> Summary:
    found = [Threshold(trials, SIZES) for trials in runs]
    brackets = [one.estimate() for one in found]
    return Summary(
        np.mean([bool(value) and abs(value / horizon - 1) <= 0.2 for value, _, _ in brackets]),
        np.mean([(low or 0) <= horizon <= (high or math.inf) for _, low, high in brackets]),
        np.mean([2 * len(trials) for trials in runs]),
        math.sqrt(np.mean([math.log(one.quantile(0.5) / horizon) ** 2 for one in found])),
        np.mean([tokens_of([size for size, _ in trials]) for trials in runs]),
    )


def simulate(subject: str, horizon: float, count: int) -> Summary:
    random = Random(f"{subject} {horizon}")
    return summarise([search(SUBJECTS[subject](horizon), random) for _ in range(count)], horizon)


@cache
def _prompt_tokens() -> np.ndarray:
    """Of a pair: a straight line through real prompts, at three characters a token."""
    items = syllobench.make_items(task="sorites", terms=[6, 20, 40, 80], pairs=4)
    return np.polyfit([item.tags["terms"] for item in items], [2 * len(item.prompt) / 3 for item in items], 1)


def tokens_of(sizes: list[float]) -> float:
    return float(np.polyval(_prompt_tokens(), sizes).sum())


def grid_needs(subject: str, horizon: float, goal: Summary, count: int, spacing: Callable) -> float:
    """How many times the search's tokens a grid over the whole range needs, to be as precise."""
    chance, random = SUBJECTS[subject](horizon), Random(f"grid {subject} {horizon}")
    a_pair = tokens_of(spacing(SIZES[0], SIZES[-1], 100)) / 100
    before = None
    for times in 2.0 ** np.arange(-1, 9):
        sizes = [round(size) for size in spacing(SIZES[0], SIZES[-1], round(times * goal.tokens / a_pair))]
        runs = [[Trial(size, random.random() < chance(size)) for size in sizes] for _ in range(count)]
        if (error := summarise(runs, horizon).error) <= goal.error:
            # Between the last two budgets, the error is taken to fall as a power of the tokens.
            return (
                times * 0.5 ** (math.log(goal.error / error) / math.log(before / error)) if before else times
            )
        before = error
    return math.inf


def main(count: int) -> None:
    heading = f"| subject | {' | '.join(map(str, HORIZONS))} |\n|---|{'--:|' * len(HORIZONS)}"
    found = {name: [simulate(name, horizon, count) for horizon in HORIZONS] for name in SUBJECTS}
    print(f"Within 20% / covered, in percent, and the mean items. {count} trials each.\n\n{heading}")
    for name, row in found.items():
        cells = [f"{100 * one.within:.0f} / {100 * one.covered:.0f}, {one.items:.0f}" for one in row]
        print(f"| {name} | {' | '.join(cells)} |")
    every = [one for row in found.values() for one in row]
    print(
        f"\nIn all: {np.mean([one.within for one in every]):.1%} / {np.mean([one.covered for one in every]):.1%}"
    )
    for title, spacing in (("evenly", np.linspace), ("evenly on a log scale", np.geomspace)):
        print(f"\nTimes the prompt tokens that sizes spread {title} need.\n\n{heading}")
        for name in ("gradual", "moderate", "steep"):
            needs = [
                grid_needs(name, horizon, goal, count // 2, spacing)
                for horizon, goal in zip(HORIZONS, found[name], strict=True)
            ]
            print(f"| {name} | {' | '.join(f'{times:.1f}' for times in needs)} |", flush=True)
    for name, chance in (("fails", 0), ("passes", 1)):
        trials = search(lambda _, chance=chance: chance, Random(0))
        print(
            f"\nA subject that {name} everything: {2 * len(trials)} items, {Threshold(trials, SIZES).estimate()}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
