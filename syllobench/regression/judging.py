"""Decides whether a model has got worse. A suite gets one verdict, with the false alarms of one run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..items.item import PLAIN
from ..reporting.text.blocks import show
from ..reporting.text.changes import conclusion
from ..scoring.changes import ALPHA, Change, changes_in, expected_sensitivity
from ..scoring.comparison import compare
from ..scoring.judge import Verdict
from ..study.check_options import CheckOptions
from .result import CheckResult, Floor, Runs, Test

_NAMED = 3


def judge(result: CheckResult, new: Runs, old: Runs | None, options: CheckOptions) -> CheckResult:
    """The result's `recorded` says whether the new runs are to become the baseline."""
    floors = [Floor(name, new.accuracies[name], floor) for name, floor in options.floors.items()]
    broken = [str(floor) for floor in floors if floor.broken]
    result = replace(result, floors=floors)
    if len(new.cards) == 1:
        result = replace(result, detectable=expected_sensitivity(new.cards[0], options.stop_early))
    if old:
        result = _compared(replace(result, old=old), old, new)
    if old and not options.accept:
        status, said = result.status, [result.message]
        said = [*said, *broken] if status == "regression" else broken or said
    elif flaw := new.unfit() or (not options.accept and new.mostly_unreadable()):
        status, said = (
            "incomplete",
            [*(broken or ["No verdict."]), flaw, "It is not recorded as the baseline."],
        )
    elif broken and not options.accept:
        status, said = "regression", [*broken, "The run is not recorded as the baseline."]
    else:
        status, said = "baseline", [*broken, f"Recorded {new.folder} as the baseline."]
    recorded, status = status == "baseline", "regression" if broken else status
    if old and old.versions and new.versions:
        before, now = ", ".join(old.versions), ", ".join(new.versions)
        if before != now:
            said.append(f"The server's model version changed from {before} to {now}.")
        elif status == "regression":
            said.append(f"Same model version as the baseline ({now}).")
    return replace(result, status=status, message=" ".join(said), recorded=recorded)


def suite_tests(pairs: Iterable[tuple[str, Verdict, Verdict]], accuracies: Sequence[str]) -> list[Test]:
    """Half the chance of a false alarm goes to all the items together. The parts and variations share the rest."""
    groups: defaultdict[str | None, list[tuple[Verdict, Verdict]]] = defaultdict(list)
    for part, then, now in pairs:
        groups[None].append((then, now))
        groups[f"the part {part}"].append((then, now))
        if now.item.variation != PLAIN:
            groups[f"the variation {now.item.variation}"].append((then, now))
    tests = []
    for group, own in groups.items():
        level = ALPHA / 2 / (len(groups) - 1 if group else 1)
        for change in changes_in(own, accuracies):
            fell = change.p_drop <= level or (not group and bool(change.collapsed))
            tests.append(Test(group, change, fell))
    return tests


def _compared(result: CheckResult, old: Runs, new: Runs) -> CheckResult:
    if len(new.cards) == 1:
        comparison = compare(old.cards[0], new.cards[0])
        tests = [Test(None, change, change.regressed) for change in comparison.changes]
        result = replace(
            result, comparison=comparison, status=comparison.status, message=conclusion(comparison)
        )
    else:
        pairs = []
        for before, after in zip(old.cards, new.cards, strict=True):
            theirs = {verdict.item.id: verdict for verdict in before.verdicts if verdict.answered}
            ours = [now for now in after.verdicts if now.answered and now.item.id in theirs]
            pairs += [(str(after.manifest.part), theirs[now.item.id], now) for now in ours]
        tests = suite_tests(pairs, list(new.accuracies))
        status = "regression" if any(test.fell for test in tests) else "pass"
        result = replace(result, status=status, message=_suite_conclusion(tests))
    detectable = {test.change.accuracy: test.change.detectable for test in tests if not test.group}
    return replace(result, tests=tests, detectable=detectable if result.comparison else {})


def _suite_conclusion(tests: Sequence[Test]) -> str:
    """Names each part and variation that fell or, if only the whole did, the one that is most to blame."""
    if not any(test.fell for test in tests):
        return "No regression: no part or variation fell by more than chance can explain."
    surest = sorted(tests, key=lambda test: (test.change.p_drop, test.change.new - test.change.old))
    fallen: dict[str | None, Change] = {}
    for test in (test for test in surest if test.fell):
        fallen.setdefault(test.group, test.change)
    whole = fallen.pop(None, None)
    said = [_fall(change, f"in {group}") for group, change in fallen.items()][:_NAMED]
    if len(fallen) > _NAMED:
        said.append(f"and {len(fallen) - _NAMED} more")
    if whole and not fallen:
        most = next(test for test in surest if test.group)
        said = [_fall(whole, "over all the items"), _fall(most.change, f"most plainly in {most.group}")]
    return f"Regression: {'; '.join(said)}."


def _fall(change: Change, where: str) -> str:
    return f"{where}, {change.accuracy} accuracy fell from {show(change.old)}% to {show(change.new)}%"
