"""Decides whether a model has got worse. A suite gets one verdict, with the false alarms of one run."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from ..items.item import PLAIN
from ..reporting.records.changes import comparison_record
from ..reporting.text.blocks import show
from ..reporting.text.changes import conclusion
from ..runs.manifest import Manifest, titled
from ..scoring.changes import ALPHA, Change, changes_in, expected_sensitivity
from ..scoring.comparison import Comparison, compare, obstacle
from ..scoring.judge import Verdict
from ..scoring.scorecard import Scorecard
from ..study.settings import CheckOptions

# In order of precedence when several models are checked.
EXIT_CODES = {"regression": 1, "error": 2, "incomplete": 3, "busy": 3, "pass": 0, "baseline": 0}
_WHOLE = "the whole suite"
_ALPHA_WHOLE = ALPHA / 2


class Runs(list[Scorecard]):
    """What one check asked: a run, or one for each part of a suite."""

    @property
    def folder(self) -> Path:
        folders = [card.run.folder.parent if card.manifest.suite else card.run.folder for card in self]
        return Path(os.path.commonpath(folders))

    @property
    def accuracies(self) -> dict[str, float]:
        """Of a suite, the plain mean of its parts'."""
        return {name: fmean(card.accuracies[name] for card in self) for name in self[0].accuracies}

    @property
    def answered(self) -> int:
        return sum(card.answered for card in self)

    @property
    def ended_early(self) -> bool:
        return any(card.run.ended_early for card in self)

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(version for card in self for version in card.versions))

    @property
    def cost(self) -> float | None:
        costs = [card.spending.cost for card in self]
        return sum(filter(None, costs)) if costs and None not in costs else None

    def obstacle(self) -> str | None:
        """Why there can be no verdict."""
        mixed = f"{self.folder} mixes model versions: {', '.join(self.versions)}."
        return next(filter(None, map(obstacle, self)), mixed if len(self.versions) > 1 else None)

    def unfit(self, *, on_request: bool) -> str | None:
        """Why they cannot be a baseline."""
        if self.ended_early:
            return f"{self.folder} stopped early, so it lacks most of the items."
        if reason := self.obstacle():
            return reason
        outcomes = [verdict.outcome for card in self for verdict in card.verdicts]
        unreadable = outcomes.count("unreadable")
        if not any(self.accuracies.values()) or (2 * unreadable > len(outcomes) and not on_request):
            right = sum(card.right for card in self)
            return f"Of the {len(outcomes)} replies in {self.folder}, {right} are right and {unreadable} unreadable."
        return None


@dataclass
class CheckResult:
    status: str = "incomplete"
    message: str = ""
    planned: Manifest | None = None
    """None if the command could not start."""
    new: Runs = field(default_factory=Runs)
    old: Runs = field(default_factory=Runs)
    comparison: Comparison | None = None
    """A suite has none."""
    falls: Sequence[tuple[str, Change]] = ()
    """Each real drop, after the part or variation of a suite that it is in."""
    floors: dict[str, str | None] = field(default_factory=dict)
    """For each accuracy that has a floor, a sentence if it is below it."""
    detectable: dict[str, float | None] = field(default_factory=dict)
    recorded: bool = False
    """The new runs are to be the baseline."""
    news: bool = True
    """It differs from the last check of this model, in its status or the model's version."""

    @property
    def label(self) -> str:
        return titled(self.planned.label, self.planned.condition) if self.planned else "check"

    @property
    def judged(self) -> bool:
        return EXIT_CODES[self.status] <= 1

    def record(self) -> dict[str, Any]:
        accuracies = self.new.accuracies if self.judged and self.new else {}
        return {
            **{name: getattr(self.planned, name, None) for name in ("model", "name", "condition", "suite")},
            "endpoint": self.planned and self.planned.base_url,
            "status": self.status,
            "exit_code": EXIT_CODES[self.status],
            "message": self.message,
            "run": str(self.new.folder) if self.new else None,
            "model_versions": self.new.versions,
            "simple_accuracy": accuracies.get("simple"),
            "explained_accuracy": accuracies.get("explained"),
            "stopped_early": self.new.ended_early,
            "fell": list(dict.fromkeys(where for where, _ in self.falls if where != _WHOLE)),
            "detectable_drop": self.detectable,
            "comparison": self.comparison and comparison_record(self.comparison),
        }

    def judge(self, options: CheckOptions) -> None:
        new, old = self.new, self.old
        for name, floor in options.floors.items():
            share = new.accuracies[name]
            below = f"{name.capitalize()} accuracy {show(share)}% is below the floor of {show(floor)}%."
            self.floors[name] = below if share < floor else None
        broken = list(filter(None, self.floors.values()))
        alpha = ALPHA if len(new) == 1 else _ALPHA_WHOLE
        self.detectable = expected_sensitivity(new.accuracies, new.answered, options.stop_early, alpha)
        compared = self._compare() if old else ""
        if old and not options.accept:
            said = [compared, *broken] if self.falls or not broken else broken
        elif flaw := new.unfit(on_request=options.accept):
            self.status = "incomplete"
            said = [*(broken or ["No verdict."]), flaw, "It is not recorded as the baseline."]
        elif broken and not options.accept:
            said = [*broken, "The run is not recorded as the baseline."]
        else:
            self.status, self.recorded = "baseline", True
            said = [*broken, f"Recorded {new.folder} as the baseline."]
        if broken:
            self.status = "regression"
        before, now = ", ".join(old.versions), ", ".join(new.versions)
        if before and now and before != now:
            said.append(f"The server's model version changed from {before} to {now}.")
        elif before and now and self.status == "regression":
            said.append(f"Same model version as the baseline ({now}).")
        self.message = " ".join(said)

    def _compare(self) -> str:
        """Sets the status by the baseline alone, and returns it in words."""
        if len(self.new) == 1:
            self.comparison = compare(self.old[0], self.new[0])
            self.status = self.comparison.status
            self.falls = [(_WHOLE, change) for change in self.comparison.changes if change.regressed]
            self.detectable = {change.accuracy: change.detectable for change in self.comparison.changes}
            return conclusion(self.comparison)
        return self._compare_suites()

    def _compare_suites(self) -> str:
        pairs = []
        for before, after in zip(self.old, self.new, strict=True):
            theirs = {verdict.item.id: verdict for verdict in before.verdicts if verdict.answered}
            ours = [now for now in after.verdicts if now.answered and now.item.id in theirs]
            pairs += [(str(after.manifest.part), theirs[now.item.id], now) for now in ours]
        self.falls = suite_falls(pairs, list(self.new.accuracies))
        self.status = "regression" if self.falls else "pass"
        planned = self.old.answered if self.new.ended_early else None
        whole = changes_in([pair[1:] for pair in pairs], self.new.accuracies, planned, alpha=_ALPHA_WHOLE)
        self.detectable = {change.accuracy: change.detectable for change in whole}
        before_score, score = self.old.accuracies["explained"], self.new.accuracies["explained"]
        moved = f"from {show(before_score)} to {show(score)}"
        if self.falls:
            where, change = self.falls[0]
            fell = f"fell from {show(change.old)}% to {show(change.new)}%"
            said = f"Regression: in {where}, {change.accuracy} accuracy {fell}."
            if others := dict.fromkeys(other for other, _ in self.falls if other != where):
                said += f" It also fell in {', '.join(others)}."
            return f"{said} The score went {moved}."
        if score < before_score:
            return f"No regression shown. The score fell {moved}, which {len(pairs):,} items cannot tell from chance."
        return f"No regression. The score went {moved}, and no part or variation fell by more than chance can explain."


def suite_falls(
    pairs: Iterable[tuple[str, Verdict, Verdict]], accuracies: Sequence[str]
) -> list[tuple[str, Change]]:
    """The surest first. Half the chance of a false alarm goes to the whole, and its pieces share the rest."""
    groups: defaultdict[str, list[tuple[Verdict, Verdict]]] = defaultdict(list)
    for part, then, now in pairs:
        groups[_WHOLE].append((then, now))
        groups[f"the part {part}"].append((then, now))
        if now.item.variation != PLAIN:
            groups[f"the variation {now.item.variation}"].append((then, now))
    whole = changes_in(groups.pop(_WHOLE), accuracies)
    falls = [(_WHOLE, change) for change in whole if change.p_drop <= _ALPHA_WHOLE or change.collapsed]
    pieces = [(where, change) for where, own in groups.items() for change in changes_in(own, accuracies)]
    pieces.sort(key=lambda piece: (piece[1].p_drop, piece[1].new - piece[1].old))
    named = [(where, change) for where, change in pieces if change.p_drop <= ALPHA / 2 / len(groups)]
    # If only the whole fell, the piece that is most to blame is named.
    return (named or (pieces[:1] if falls else [])) + falls


def worst(results: Sequence[CheckResult]) -> str:
    return min((result.status for result in results), key=list(EXIT_CODES).index)
