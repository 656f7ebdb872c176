"""Comparisons as records, for JSON and DataFrames."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...horizon.views import bracket_fields
from ...intake.bulk import no_collection
from ...runs.store import find_runs
from ...scoring.comparison import Comparison, compare
from ...scoring.contrasts import Contrast
from ...scoring.horizon_change import HorizonChange, compare_horizons
from ...scoring.loading import Loader, load_whole
from ...scoring.profile import profiles
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import spread
from ...scoring.suite_change import SuiteChange, compare_suites

AnyChange = Comparison | HorizonChange | SuiteChange


@no_collection()
def change_between(old: Path, new: Path) -> AnyChange:
    """Of two runs, or of two folders that each hold one model's runs of a suite."""
    folders = [path for path in (old, new) if find_runs([path]) != [path]]
    if not folders:
        before, after = map(Loader().load, (old, new))
        return compare_horizons(before, after) or compare(before, after)
    found = [profiles(load_whole([path])) for path in (old, new)]
    if len(folders) == 2 and all(len(some) == 1 for some in found):
        return compare_suites(found[0][0], found[1][0])
    raise UsageError(
        f"{folders[0]} is a folder of runs. Name two runs, or two folders that each hold one model's suite, "
        "or add --by condition, model, surface or variation."
    )


def comparison_record(comparison: AnyChange) -> dict[str, Any]:
    if isinstance(comparison, SuiteChange):
        return {
            "status": comparison.status,
            "suite": comparison.old.suite,
            "notes": [*comparison.obstacles, *what_differs(*comparison.cards)],
            "contrasts": contrast_records(comparison.contrasts, "part"),
            "horizon": comparison.horizon and comparison_record(comparison.horizon)["horizon"],
        }
    old, new = comparison.old, comparison.new
    notes = [*comparison.obstacles, *what_differs(old, new)]
    record = {"status": comparison.status, "old": old.name, "new": new.name, "notes": notes}
    if isinstance(comparison, HorizonChange):
        horizon: dict[str, Any] = {"regressed": comparison.regressed, "improved": comparison.improved}
        for name, bracket in zip(("old", "new", "ratio"), comparison.brackets, strict=True):
            horizon |= bracket_fields(name, bracket)
        return {**record, "horizon": horizon}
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
    return {**record, "paired": comparison.paired, "paired_by": paired_by, "accuracies": accuracies}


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


def version_change(old: Scorecard, new: Scorecard) -> str | None:
    if old.versions and new.versions and old.versions.keys() != new.versions.keys():
        return (
            f"The server's model version changed from {', '.join(old.versions)} to {', '.join(new.versions)}."
        )
    return None


def what_differs(old: Scorecard, new: Scorecard) -> Iterator[str]:
    if old.manifest.model != new.manifest.model:
        yield f"The model changed from {old.manifest.model} to {new.manifest.model}."
    if old.manifest.base_url != new.manifest.base_url:
        before, now = (card.manifest.base_url or "none" for card in (old, new))
        yield f"The endpoint changed from {before} to {now}."
    if changed := version_change(old, new):
        yield changed
    if differing := old.run.manifest.differences(new.run.manifest):
        yield f"The runs differ in {', '.join(differing)}."
