"""Pairs the verdicts of runs that ask the same problems under other prompts or on other surfaces."""

from collections.abc import Hashable, Sequence

from ..tasks.sets import shape_of
from .judge import Verdict

Pairs = list[tuple[Verdict, Verdict]]


def pairs_by_problem(old: Sequence[Verdict], new: Sequence[Verdict]) -> Pairs:
    """On the surfaces that both runs have or, if each has one, across them.

    There are none if the runs give one name to different problems, as other seeds and datasets can.
    """
    surfaces = [{verdict.item.surface for verdict in run} for run in (old, new)]
    across = len(surfaces[0]) == len(surfaces[1]) == 1 and surfaces[0] != surfaces[1]

    def place(verdict: Verdict) -> Hashable:
        item = verdict.item
        return item.form, (item.repeat, item.tags.get("sample", 1)) if across else item.version

    # Across surfaces, a problem's two beliefs both stand beside its one item in the other run.
    swapped = across and len({place(verdict) for verdict in old}) < len(old)
    single, other = (new, old) if swapped else (old, new)
    found = {place(verdict): verdict for verdict in single}
    pairs = [(found[key], verdict) for verdict in other if (key := place(verdict)) in found]
    if any(
        _problem(one) != _problem(two) for one, two in {pair[0].item.form: pair for pair in pairs}.values()
    ):
        return []
    return [(two, one) for one, two in pairs] if swapped else pairs


def _problem(verdict: Verdict) -> Hashable:
    item = verdict.item
    return item.task.name, item.rules.empty_terms, verdict.truth.group, shape_of(item.statements)
