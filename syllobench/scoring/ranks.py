"""Ranks for a leaderboard, in which runs that the data cannot separate tie."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from .judge import Verdict
from .statistics import LEVEL, Cluster, chance_of_sum, holm


def weighed(parts: Sequence[Sequence[Verdict]]) -> dict[str, Cluster]:
    """What each form adds to the mean of the parts' scores. An item of the smallest part counts as one."""
    totals: dict[str, float] = defaultdict(float)
    sizes: dict[str, float] = defaultdict(float)
    for part in parts:
        weight = min(map(len, parts)) / len(part)
        tally = Counter([(one.item.problem.cluster, one.solved) for one in part])
        for (form, solved), count in tally.items():
            totals[form] += weight * count * solved
            sizes[form] += weight * count
    return {form: Cluster(totals[form], size) for form, size in sorted(sizes.items())}


def ranks_by_form(entrants: Sequence[dict[str, Cluster]]) -> list[int | None]:
    """One more than the number of entrants that are clearly better, after correcting for all the pairs.

    An entrant that solves nothing is never first, and then has no rank.
    """
    totals = [[cluster.total for cluster in entrant.values()] for entrant in entrants]
    best_first = sorted(range(len(totals)), key=lambda place: -sum(totals[place]))
    pairs = list(combinations(best_first, 2))
    p_values = [
        2 * chance_of_sum([low - high for high, low in zip(totals[better], totals[worse], strict=True)])
        for better, worse in pairs
    ]
    beaten = Counter(worse for (_, worse), p in zip(pairs, holm(p_values), strict=True) if p <= LEVEL)
    return [1 + beaten[place] if beaten[place] or any(own) else None for place, own in enumerate(totals)]
