"""Compares two runs item by item, and decides whether either accuracy really fell."""

from collections.abc import Callable, Sequence, Set
from operator import attrgetter
from typing import NamedTuple

from ..errors import UsageError
from ..runs.manifest import Manifest
from .judge import Verdict
from .scorecard import Scorecard
from .statistics import Estimate, chance_of_drop, clustered, detectable_drop, difference, noise_of

ALPHA = 0.005
"""For each of the two accuracies, so that an unchanged model raises an alarm at most once in a hundred."""
POWER = 0.8
_REJECTED_SHARE = 0.01

ACCURACIES: dict[str, Callable[[Verdict], bool]] = {
    "simple": attrgetter("decision_correct"),
    "explained": attrgetter("explained"),
}


class Change(NamedTuple):
    accuracy: str
    old: float
    new: float
    difference: Estimate
    p_drop: float
    detectable: float | None
    broke: list[Verdict]
    fixed: list[Verdict]

    @property
    def regressed(self) -> bool:
        return self.p_drop <= ALPHA


class Comparison(NamedTuple):
    old: Scorecard
    new: Scorecard
    paired: int
    changes: list[Change]
    obstacles: list[str]
    """Why the comparison is no verdict. Hard items go missing most, so what is left cannot be trusted."""

    @property
    def status(self) -> str:
        if self.obstacles:
            return "incomplete"
        return "regression" if any(change.regressed for change in self.changes) else "pass"


def compare(old: Scorecard, new: Scorecard) -> Comparison:
    before = {verdict.item.id: verdict for verdict in old.verdicts}
    after = {verdict.item.id: verdict for verdict in new.verdicts}
    require_pairing(old, before.keys(), new.manifest, after.keys())
    pairs = [
        (before[key], now)
        for key, now in after.items()
        if key in before and before[key].answered and now.answered
    ]
    obstacles = [reason for card in (old, new) if (reason := obstacle(card))]
    if not pairs:
        return Comparison(old, new, 0, [], obstacles or ["No item has a reply in both runs."])
    return Comparison(old, new, len(pairs), changes_in(pairs), obstacles)


def require_pairing(old: Scorecard, old_ids: Set[str], new: Manifest, new_ids: Set[str]) -> None:
    """One run's items must all be in the other. A mere overlap is a sign of other settings."""
    if old_ids - new_ids and new_ids - old_ids:
        differing = ", ".join(old.manifest.differences(new))
        raise UsageError(
            f"The items of {old.run.folder} do not pair with the new run's: they differ in {differing}."
        )


def changes_in(pairs: Sequence[tuple[Verdict, Verdict]]) -> list[Change]:
    changes = []
    for accuracy, right in ACCURACIES.items():
        marks = [(now, right(then), right(now)) for then, now in pairs]
        by_form = clustered([(now.item.form, is_right - was_right) for now, was_right, is_right in marks])
        changes.append(
            Change(
                accuracy,
                old=sum([was_right for _, was_right, _ in marks]) / len(marks),
                new=sum([is_right for _, _, is_right in marks]) / len(marks),
                difference=difference(by_form),
                p_drop=chance_of_drop(by_form),
                detectable=detectable_drop(noise_of(by_form), len(marks), len(by_form), ALPHA, POWER),
                broke=[now for now, was_right, is_right in marks if was_right > is_right],
                fixed=[now for now, was_right, is_right in marks if was_right < is_right],
            )
        )
    return changes


def expected_sensitivity(card: Scorecard) -> dict[str, float | None]:
    """The drop that a later run would show, if every one of this run's errors is chance."""
    forms = len({verdict.item.form for verdict in card.verdicts if verdict.answered})
    return {
        name: detectable_drop(2 * card.answered * share * (1 - share), card.answered, forms, ALPHA, POWER)
        for name, share in card.accuracies.items()
    }


def obstacle(card: Scorecard) -> str | None:
    """Why a run can be neither judged nor a baseline, if there is a reason."""
    items = card.manifest.items
    rejected = sum(verdict.fault == "rejected" for verdict in card.verdicts)
    if card.missing > rejected:
        return f"{card.name} has no reply to {card.missing} of its {items} items."
    if rejected > _REJECTED_SHARE * items:
        return f"The server rejected {rejected} of the {items} prompts of {card.name}, more than 1%."
    if len(card.versions) > 1:
        return f"{card.name} mixes model versions: {', '.join(card.versions)}."
    return None
