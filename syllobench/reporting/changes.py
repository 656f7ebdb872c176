"""A comparison of two runs, for people and for programs."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..scoring.comparison import ALPHA, POWER, Comparison
from .blocks import Block, Heading, Table, show
from .rows import spread

_LISTED = 15


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    return {
        "status": comparison.status,
        "old": comparison.old.name,
        "new": comparison.new.name,
        "paired": comparison.paired,
        "notes": [*comparison.obstacles, *_what_differs(comparison)],
        "accuracies": {
            change.accuracy: {
                "old": change.old,
                "new": change.new,
                **spread("difference", change.difference),
                "p_drop": change.p_drop,
                "regressed": change.regressed and not comparison.obstacles,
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
    fallen = [
        f"{change.accuracy} accuracy fell from {show(change.old)}% to {show(change.new)}%"
        for change in comparison.changes
        if change.regressed
    ]
    if fallen:
        return f"Regression: {'; '.join(fallen)}."
    if not any(change.detectable for change in comparison.changes):
        return "No regression shown, but there are too few items to tell a drop from chance."
    return "No regression: neither accuracy fell by more than chance can explain."


def sensitivity(drops: Mapping[str, float | None]) -> str:
    sizes = [
        f"{show(drop)} points of {name} accuracy" if drop else f"none in {name} accuracy (too few items)"
        for name, drop in drops.items()
    ]
    return f"Smallest drop that would be caught {POWER:.0%} of the time: {', '.join(sizes)}."


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    """Everything but the conclusion."""
    changes = comparison.changes
    yield f"Old: {comparison.old.run.folder}"
    yield f"New: {comparison.new.run.folder}"
    yield from _what_differs(comparison)
    if not changes:
        return
    yield Table(
        ("accuracy", "old", "new", "change (95% interval)", "p of drop", "broke", "fixed"),
        [
            (c.accuracy, c.old, c.new, c.difference, f"{c.p_drop:.2g}", len(c.broke), len(c.fixed))
            for c in changes
        ],
    )
    yield f"{comparison.paired:,} paired items. A drop is real when its exact p is at most {ALPHA}."
    yield sensitivity({change.accuracy: change.detectable for change in changes})
    for title in ("broke", "fixed"):
        listed = {verdict.item.id: verdict for change in changes for verdict in getattr(change, title)}
        if listed:
            more = f", the first {_LISTED} (--format json lists all)" if len(listed) > _LISTED else ""
            yield Heading(f"Items {'that broke' if title == 'broke' else 'fixed'}: {len(listed)}{more}")
            rows = [(key, verdict.outcome, verdict.fault) for key, verdict in listed.items()]
            yield Table(("item", "now", "fault"), rows[:_LISTED])


def _what_differs(comparison: Comparison) -> Iterator[str]:
    old, new = comparison.old, comparison.new
    if old.manifest.model != new.manifest.model:
        yield f"The model changed from {old.manifest.model} to {new.manifest.model}."
    if old.versions and new.versions and old.versions.keys() != new.versions.keys():
        yield f"The server's model version changed from {', '.join(old.versions)} to {', '.join(new.versions)}."
    if differing := old.manifest.differences(new.manifest):
        yield f"The runs differ in {', '.join(differing)}."
