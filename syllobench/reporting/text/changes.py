"""Comparisons in words and tables."""

from collections.abc import Iterator, Mapping, Sequence

from ...horizon.views import stated
from ...scoring.changes import ALPHA, POWER, Change, Contrast
from ...scoring.comparison import HORIZON_ALPHA, Comparison
from ...scoring.statistics import LEVEL
from ..records.changes import what_differs
from .blocks import Block, Heading, Note, Table, show

_LISTED, _NAMED_FORMS = 15, 5


def conclusion(comparison: Comparison) -> str:
    if comparison.obstacles:
        return f"No verdict. {' '.join(comparison.obstacles)}"
    named = [(f"{change.accuracy} accuracy", change) for change in comparison.changes]
    named += [(part.within, part.change) for part in comparison.parts]
    fallen = [_movement(name, change) for name, change in named if change.regressed]
    risen = [_movement(name, change) for name, change in named if change.improved]
    if (horizons := comparison.horizons) and horizons.old and horizons.new:
        span = f"from {stated(horizons.old)} to {stated(horizons.new)}"
        if horizons.regressed:
            fallen.append(f"the horizon fell {span}")
        if horizons.improved:
            risen.append(f"the horizon rose {span}")
    if fallen:
        return f"Regression: {'; '.join(fallen)}." + (f" But {'; '.join(risen)}." if risen else "")
    if risen:
        return f"Improvement: {'; '.join(risen)}."
    if reason := comparison.new.run.ended_early:
        return f"No regression. {reason}"
    if comparison.by_problem:
        return "No difference shown: no accuracy differs by more than chance can explain."
    if comparison.changes and not any(change.detectable for change in comparison.changes):
        return "No regression shown, but there are too few items to tell a drop from chance."
    return f"No regression: no {'accuracy' if named else 'horizon'} fell by more than chance can explain."


def _movement(name: str, change: Change) -> str:
    forms = change.collapsed
    more = f" and {len(forms) - _NAMED_FORMS} more" if len(forms) > _NAMED_FORMS else ""
    return (
        f"{name} {'rose' if change.new > change.old else 'fell'} from {show(change.old)}% "
        f"to {show(change.new)}% ({show(abs(change.new - change.old))} points"
        + (f", in {', '.join(forms[:_NAMED_FORMS])}{more})" if forms else ")")
    )


def sensitivity(drops: Mapping[str, float | None]) -> str:
    sizes = [
        f"{show(drop)} points of {name} accuracy"
        if drop
        else f"none in {name} accuracy (too few items, or too few right)"
        for name, drop in drops.items()
    ]
    return f"Smallest drop that would be caught {POWER:.0%} of the time: {', '.join(sizes)}."


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    """Everything but the conclusion."""
    for side, card in (("Old", comparison.old), ("New", comparison.new)):
        where = f"{card.manifest.label} on {comparison.suite}" if comparison.suite else card.run.folder
        yield f"{side}: {where}"
    yield from what_differs(comparison)
    if comparison.changes:
        yield from _item_blocks(comparison)
    if comparison.parts:
        yield from contrast_blocks(comparison.parts, "run", 2 * ALPHA)[1:]
    if horizons := comparison.horizons:
        brackets = [one and stated(one) for one in (horizons.old, horizons.new)]
        ratio = horizons.ratio and stated(horizons.ratio, digits=".2f")
        yield Table(("", "old", "new", "new / old"), [("horizon", *brackets, ratio)])
        yield f"With 95% intervals. A change is real when it is at least {1 - HORIZON_ALPHA:.0%} certain."


def _item_blocks(comparison: Comparison) -> Iterator[Block]:
    changes = comparison.changes
    yield Table(
        ("accuracy", "old", "new", f"change ({changes[0].confidence:.0%} interval)", "p", "broke", "fixed"),
        [
            (c.accuracy, c.old, c.new, c.difference, f"{c.p_value:.2g}", len(c.broke), len(c.fixed))
            for c in changes
        ],
    )
    yield (
        f"{comparison.paired:,} paired items. A change is real when its exact two-sided p is at most {2 * ALPHA}, "
        "and then its interval leaves out zero."
    )
    if comparison.by_problem:
        yield "The prompts differ, so items are paired by problem, and the form is the unit of the test."
    else:
        yield sensitivity({change.accuracy: change.detectable for change in changes})
    for side, title in (("broke", "Items that broke"), ("fixed", "Items fixed")):
        if listed := {verdict.item.id: verdict for change in changes for verdict in getattr(change, side)}:
            more = f", the first {_LISTED} (--format json lists all)" if len(listed) > _LISTED else ""
            yield Heading(f"{title}: {len(listed)}{more}")
            rows = [(key, verdict.outcome, verdict.fault) for key, verdict in listed.items()]
            yield Table(("item", "now", "fault"), rows[:_LISTED])


def contrast_blocks(found: Sequence[Contrast], by: str, level: float = LEVEL) -> list[Block]:
    rows = [
        (
            one.within,
            f"{one.new} \N{MINUS SIGN} {one.old}",
            one.paired,
            one.change.accuracy,
            one.change.difference,
            f"{one.change.p_value:.2g}",
            f"{one.p_adjusted:.2g}*" if one.real else f"{one.p_adjusted:.2g}",
        )
        for one in found
    ]
    header = ("within", f"{by}s", "items", "accuracy", "points\n(interval)", "p", "adjusted\np")
    note = Note(
        "Paired by problem. Each p is two-sided, with the form as the unit, and is adjusted for all the table's "
        f"tests by Holm's method; * marks {level} or less. The intervals are widened to match "
        f"({100 * found[0].change.confidence:.4g}%), so those that are marked leave out zero."
    )
    return [Heading(f"Differences between {by}s"), Table(header, rows, names=2), note]
