"""Comparisons as records, for JSON and DataFrames."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...scoring.changes import Contrast
from ...scoring.comparison import Comparison
from ...scoring.statistics import spread


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    notes = [*comparison.obstacles, *what_differs(comparison)]
    record: dict[str, Any] = {"status": comparison.status, "notes": notes}
    if horizons := comparison.horizons:
        record["horizon"] = {"regressed": horizons.regressed, "improved": horizons.improved}
        for name in ("old", "new", "ratio"):
            record["horizon"] |= spread(name, getattr(horizons, name))
    if comparison.suite:
        return record | {"suite": comparison.suite, "contrasts": contrast_records(comparison.parts, "part")}
    record |= {"old": comparison.old.name, "new": comparison.new.name}
    if horizons:
        return record
    accuracies = {
        change.accuracy: {
            "old": change.old,
            "new": change.new,
            **spread("difference", change.difference),
            "confidence": change.confidence,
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
    }
    paired_by = "problem" if comparison.by_problem else "item"
    return record | {"paired": comparison.paired, "paired_by": paired_by, "accuracies": accuracies}


def contrast_records(found: Sequence[Contrast], by: str) -> list[dict[str, Any]]:
    return [
        {
            "by": by,
            "within": one.within,
            "old": one.old,
            "new": one.new,
            "paired": one.paired,
            "accuracy": one.change.accuracy,
            "old_accuracy": one.change.old,
            "new_accuracy": one.change.new,
            **spread("difference", one.change.difference),
            "confidence": one.change.confidence,
            "p_value": one.change.p_value,
            "p_adjusted": one.p_adjusted,
        }
        for one in found
    ]


def what_differs(comparison: Comparison) -> Iterator[str]:
    old, new = comparison.old, comparison.new
    if old.manifest.model != new.manifest.model:
        yield f"The model changed from {old.manifest.model} to {new.manifest.model}."
    if old.manifest.base_url != new.manifest.base_url:
        yield f"The endpoint changed from {old.manifest.base_url or 'none'} to {new.manifest.base_url or 'none'}."
    if old.versions and new.versions and old.versions.keys() != new.versions.keys():
        yield f"The server's model version changed from {', '.join(old.versions)} to {', '.join(new.versions)}."
    if differing := old.run.manifest.differences(new.run.manifest):
        yield f"The runs differ in {', '.join(differing)}."
