"""A comparison of two runs, for people and for programs."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...scoring.comparison import ALPHA, POWER, Change, Comparison
from ...scoring.scorecard import Scorecard
from ..records.rows import spread
from .blocks import Block, Heading, Table, show

_LISTED, _NAMED_FORMS = 15, 5


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    return {
        "status": comparison.status,
        "old": comparison.old.name,
        "new": comparison.new.name,
        "paired": comparison.paired,
        "paired_by": "problem" if comparison.by_problem else "item",
        "notes": [*comparison.obstacles, *what_differs(comparison.old, comparison.new)],
        "accuracies": {
            change.accuracy: {
                "old": change.old,
                "new": change.new,
                **spread("difference", change.difference),
                "p_drop": change.p_drop,
                "p_value": change.p_value,
                "regressed": change.regressed and not comparison.obstacles,
                "improved": change.improved and not comparison.obstacles,
                "collapsed_forms": change.collapsed,
                "detectable_drop": change.detectable,
                "broke": [verdict.item.id for verdict in change.broke],
                "fixed": [verdict.item.id for verdict in change.fixed],
            }
            for change in comparison.changes
        },
    }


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


def version_change(comparison: Comparison) -> str | None:
    return _version_change(comparison.old.versions, comparison.new.versions)


def _version_change(old: Mapping[str, int], new: Mapping[str, int]) -> str | None:
    if old and new and old.keys() != new.keys():
        return f"The server's model version changed from {', '.join(old)} to {', '.join(new)}."
    return None


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    """Everything but the conclusion."""
    changes = comparison.changes
    yield f"Old: {comparison.old.run.folder}"
    yield f"New: {comparison.new.run.folder}"
    yield from what_differs(comparison.old, comparison.new)
    if not changes:
        return
    yield Table(
        ("accuracy", "old", "new", "change (95% interval)", "p", "broke", "fixed"),
        [
            (c.accuracy, c.old, c.new, c.difference, f"{c.p_value:.2g}", len(c.broke), len(c.fixed))
            for c in changes
        ],
    )
    yield f"{comparison.paired:,} paired items. A change is real when its exact two-sided p is at most {2 * ALPHA}."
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


def what_differs(old: Scorecard, new: Scorecard) -> Iterator[str]:
    if old.manifest.model != new.manifest.model:
        yield f"The model changed from {old.manifest.model} to {new.manifest.model}."
    if old.manifest.base_url != new.manifest.base_url:
        before, now = (card.manifest.base_url or "none" for card in (old, new))
        yield f"The endpoint changed from {before} to {now}."
    if changed := _version_change(old.versions, new.versions):
        yield changed
    if differing := old.run.manifest.differences(new.run.manifest):
        yield f"The runs differ in {', '.join(differing)}."
