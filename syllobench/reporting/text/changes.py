"""A comparison of two runs, or of two runs of a suite, in words and tables."""

from collections.abc import Iterator, Mapping

from ...horizon.views import stated
from ...scoring.comparison import ALPHA, POWER, Change, Comparison
from ...scoring.horizon_change import FALSE_ALARMS, HorizonChange
from ...scoring.suite_change import SuiteChange
from ..records.changes import AnyChange, what_differs
from .blocks import Block, Heading, Table, show
from .contrast_tables import contrast_blocks

_LISTED, _NAMED_FORMS = 15, 5


def change_blocks(change: AnyChange) -> list[Block]:
    """All that `compare` says, beginning with its conclusion."""
    if isinstance(change, Comparison):
        return [Heading(conclusion(change)), *comparison_blocks(change)]
    return list(_suite_blocks(change) if isinstance(change, SuiteChange) else _horizon_blocks(change))


def conclusion(comparison: Comparison) -> str:
    if comparison.obstacles:
        return f"No verdict. {' '.join(comparison.obstacles)}"
    changes = comparison.changes
    fallen = "; ".join(_movement(change) for change in changes if change.regressed)
    risen = "; ".join(_movement(change) for change in changes if change.improved)
    if fallen:
        return f"Regression: {fallen}." + (f" But {risen}." if risen else "")
    if risen:
        return f"Improvement: {risen}."
    if reason := comparison.new.run.ended_early:
        return f"No regression. {reason}"
    if comparison.by_problem:
        return "No difference shown: no accuracy differs by more than chance can explain."
    if not any(change.detectable for change in changes):
        return "No regression shown, but there are too few items to tell a drop from chance."
    return "No regression: no accuracy fell by more than chance can explain."


def _movement(change: Change) -> str:
    forms = change.collapsed
    more = f" and {len(forms) - _NAMED_FORMS} more" if len(forms) > _NAMED_FORMS else ""
    return (
        f"{change.accuracy} accuracy {'rose' if change.new > change.old else 'fell'} from {show(change.old)}% "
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
    changes = comparison.changes
    yield f"Old: {comparison.old.run.folder}"
    yield f"New: {comparison.new.run.folder}"
    yield from what_differs(comparison.old, comparison.new)
    if not changes:
        return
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
    for title in ("broke", "fixed"):
        listed = {verdict.item.id: verdict for change in changes for verdict in getattr(change, title)}
        if listed:
            more = f", the first {_LISTED} (--format json lists all)" if len(listed) > _LISTED else ""
            yield Heading(f"Items {'that broke' if title == 'broke' else 'fixed'}: {len(listed)}{more}")
            rows = [(key, verdict.outcome, verdict.fault) for key, verdict in listed.items()]
            yield Table(("item", "now", "fault"), rows[:_LISTED])


def _horizon_blocks(change: HorizonChange) -> Iterator[Block]:
    old, new, ratio = change.brackets
    if change.obstacles:
        yield Heading(f"No verdict. {' '.join(change.obstacles)}")
    elif change.regressed or change.improved:
        word, verb = ("Regression", "fell") if change.regressed else ("Improvement", "rose")
        yield Heading(f"{word}: the horizon {verb} from {stated(old)} to {stated(new)}.")
    else:
        yield Heading("No regression: the horizon did not fall by more than chance can explain.")
    yield from (f"Old: {change.old.run.folder}", f"New: {change.new.run.folder}")
    yield from what_differs(change.old, change.new)
    yield Table(
        ("", "old", "new", "new / old"), [("horizon", stated(old), stated(new), stated(ratio, digits=".2f"))]
    )
    yield f"With 95% intervals. A change is real when it is at least {1 - FALSE_ALARMS:.0%} certain."


def _suite_blocks(change: SuiteChange) -> Iterator[Block]:
    if change.obstacles:
        yield Heading(f"No verdict. {' '.join(change.obstacles)}")
        return
    if change.fallen:
        yield Heading(f"Regression on {change.old.suite}, in: {', '.join(change.fallen)}.")
    else:
        yield Heading("No regression: nothing fell by more than chance can explain.")
    yield f"The score was {show(change.old.score)}, and is {show(change.new.score)}."
    yield from what_differs(*change.cards)
    yield from contrast_blocks(change.contrasts, "run", 2 * ALPHA)[1:]
    if change.horizon:
        yield from _horizon_blocks(change.horizon)
