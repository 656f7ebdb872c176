"""Finds the verdicts that are on one problem, within a run or between two."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter

from .judge import Verdict

Pairs = list[tuple[Verdict, Verdict]]
_FACETS = ("form", "repeat", "surface", "variation", "belief", "sample")


def _facets(verdict: Verdict) -> tuple[Hashable, ...]:
    item = verdict.item
    form, tags = item.problem.form, item.problem.tags
    return form, item.repeat, item.surface, item.variation, tags.get("belief"), tags.get("sample", 1)


def _all_but(differing: Sequence[str]) -> Callable[[tuple[Hashable, ...]], Hashable]:
    return itemgetter(*[place for place, name in enumerate(_FACETS) if name not in differing])


def askings(verdicts: Iterable[Verdict], *differing: str) -> list[list[Verdict]]:
    """The groups of items that differ only in the facets named, such as one problem in all its variations."""
    key, groups = _all_but(differing), defaultdict(list)
    for verdict in verdicts:
        groups[key(_facets(verdict))].append(verdict)
    return list(groups.values())


def pairs_by_problem(old: Sequence[Verdict], new: Sequence[Verdict]) -> Pairs:
    """On the surfaces that both sides have or, if each has one, across them. Likewise for variations.

    There are none if the sides give one name to different problems, as other seeds and datasets can.
    """
    differing: list[str] = []
    if _one_each(old, new, lambda verdict: verdict.item.surface):
        differing += ["surface", "belief"]
    if _one_each(old, new, lambda verdict: verdict.item.variation):
        differing += ["variation"]
    key, before = _all_but(differing), defaultdict(list)
    for verdict in old:
        before[key(_facets(verdict))].append(verdict)
    pairs = [(then, now) for now in new for then in before.get(key(_facets(now)), ())]
    of_each_form = {pair[0].item.form: pair for pair in pairs}.values()
    return pairs if all(_same_problem(*pair) for pair in of_each_form) else []


def _one_each(old: Sequence[Verdict], new: Sequence[Verdict], facet: Callable[[Verdict], str]) -> bool:
    before, after = set(map(facet, old)), set(map(facet, new))
    return len(before) == len(after) == 1 and before != after


def _same_problem(one: Verdict, other: Verdict) -> bool:
    """The question and answer are the same, and one has all the other's kinds of statement, in any order."""
    first, second = ((v.item.task.name, v.item.rules.empty_terms, v.truth.group) for v in (one, other))
    fewer, more = sorted((one.item.statements, other.item.statements), key=len)
    return first == second and Counter(s.mood for s in fewer) <= Counter(s.mood for s in more)
