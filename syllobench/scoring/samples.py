"""What asking each item several times shows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import comb
from typing import NamedTuple

from .judge import Verdict
from .measures import share
from .statistics import Cluster, Estimate, proportion


class Sampled(NamedTuple):
    pass_at: dict[int, Estimate | None]
    """By k: the chance that one of k replies has all that was asked for right."""
    majority: Estimate | None
    """The commonest readable decision is right. A tie that includes a wrong one counts as wrong."""


def sampled(verdicts: Sequence[Verdict], samples: int) -> Sampled:
    """Of the items that have all their replies."""
    asked: dict[Hashable, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.answered:
            item = verdict.item
            asked[item.form, item.surface, item.tags.get("belief"), item.repeat].append(verdict)
    whole = [group for group in asked.values() if len(group) == samples]
    sizes = sorted({samples, *(k for k in (1, 2, 5, 10, 100) if k < samples)})
    return Sampled(
        {k: _pass_at(k, whole) for k in sizes},
        share((group[0].problem.cluster, _majority_is_right(group)) for group in whole),
    )


def _pass_at(k: int, groups: Sequence[Sequence[Verdict]]) -> Estimate | None:
    """Over every choice of k of an item's replies, which is unbiased."""
    chances: dict[str, list[float]] = defaultdict(list)
    for group in groups:
        failed = sum(not verdict.solved for verdict in group)
        chances[group[0].problem.cluster].append(1 - comb(failed, k) / comb(len(group), k))
    # With k = 1 each reply is an observation, as in the accuracy that this equals.
    each = len(groups[0]) if groups and k == 1 else 1
    return proportion([Cluster(each * sum(some), each * len(some)) for some in chances.values()])  # type: ignore[arg-type]


def _majority_is_right(group: Sequence[Verdict]) -> bool:
    votes = Counter(verdict.decision for verdict in group if verdict.decision)
    most = max(votes.values(), default=0)
    return bool(votes) and all(
        one in group[0].truth.decisions for one, count in votes.items() if count == most
    )
