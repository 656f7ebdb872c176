"""Compares two runs item by item, and decides whether an accuracy really fell or rose."""

from collections.abc import Callable, Iterable, Sequence, Set
from operator import attrgetter
from typing import NamedTuple

from ..errors import UsageError
from ..runs.manifest import Manifest
from .judge import Verdict
from .pairing import Pairs, pairs_by_problem
from .scorecard import Scorecard
from .statistics import (
    Cluster,
    Collapse,
    Estimate,
    agreeing_difference,
    chance_by_form,
    chance_of_drop,
    clustered,
    collapse,
    detectable_loss,
)

ALPHA, ALPHA_COLLAPSE = 0.0048, 0.0002
"""For each of two accuracies, so that an unchanged model raises an alarm at most once in a hundred."""
POWER = 0.8
MARGIN = 0.05
"""The drop that a run must rule out before it may stop early."""
_STOPPING_LOSS = 0.05
"""The most power that stopping early costs, against a drop of MARGIN or more."""
REJECTED_SHARE = 0.01

ACCURACIES: dict[str, Callable[[Verdict], bool]] = {
    "simple": attrgetter("decision_correct"),
    "explained": attrgetter("explained"),
}


class Change(NamedTuple):
    accuracy: str
    old: float
    new: float
    moves: list[Cluster]
    """The net change of each unit of the test: an item, or a form."""
    p_drop: float
    p_gain: float
    collapse: Collapse
    detectable: float | None
    broke: list[Verdict]
    fixed: list[Verdict]
    level: float = 2 * ALPHA
    """The change is real if `p_value` is at most this."""

    @property
    def difference(self) -> Estimate:
        return agreeing_difference(self.moves, self.p_value, self.level)

    @property
    def confidence(self) -> float:
        """Of the interval of the difference."""
        return 1 - self.level

    @property
    def regressed(self) -> bool:
        return self.p_drop <= ALPHA or bool(self.collapsed)

    @property
    def collapsed(self) -> list[str]:
        """The forms that carry a drop which the test of all the items missed."""
        hidden = self.new < self.old and self.p_drop > ALPHA and self.collapse.chance <= ALPHA_COLLAPSE
        return self.collapse.forms if hidden else []

    @property
    def improved(self) -> bool:
        return self.p_gain <= ALPHA

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return min(1.0, 2 * self.p_drop, 2 * self.p_gain)


class Comparison(NamedTuple):
    old: Scorecard
    new: Scorecard
    paired: int
    changes: list[Change]
    obstacles: list[str]
    """Why the comparison is no verdict. Hard items go missing most, so what is left cannot be trusted."""
    by_problem: bool = False
    """The runs ask the same problems in other words, so the form is the unit of the test."""

    @property
    def status(self) -> str:
        if self.obstacles:
            return "incomplete"
        return "regression" if any(change.regressed for change in self.changes) else "pass"


def compare(old: Scorecard, new: Scorecard) -> Comparison:
    if old.void or new.void:
        return Comparison(old, new, 0, [], [reason for card in (old, new) if (reason := obstacle(card))])
    before = {verdict.item.id: verdict for verdict in old.verdicts}
    after = {verdict.item.id: verdict for verdict in new.verdicts}
    reworded = [] if before.keys() <= after.keys() or after.keys() <= before.keys() else _reworded(old, new)
    if not reworded:
        require_pairing(old, before.keys(), new.manifest, after.keys())
    pairs = reworded or [(before[key], now) for key, now in after.items() if key in before]
    pairs = [(then, now) for then, now in pairs if then.answered and now.answered]
    obstacles = [reason for card in (old, new) if (reason := obstacle(card))]
    if not pairs:
        return Comparison(old, new, 0, [], obstacles or ["No item has a reply in both runs."])
    shared = [name for name in ACCURACIES if name in old.accuracies and name in new.accuracies]
    planned = min(old.size, new.manifest.items) if new.run.ended_early else None
    changes = changes_in(pairs, shared, planned, by_form=bool(reworded))
    return Comparison(old, new, len(pairs), changes, obstacles, bool(reworded))


def _reworded(old: Scorecard, new: Scorecard) -> Pairs:
    """Another seed is no condition of a study, but a sign of the wrong run."""
    same_seed = old.manifest.spec.seed == new.manifest.spec.seed
    return pairs_by_problem(old.verdicts, new.verdicts) if same_seed else []


def require_pairing(old: Scorecard, old_ids: Set[str], new: Manifest, new_ids: Set[str]) -> None:
    """One run's items must all be in the other. A mere overlap is a sign of other settings."""
    if old.manifest.grows_to:
        raise UsageError(f"{old.run.folder} is a horizon run, which compares only with another.")
    if old_ids - new_ids and new_ids - old_ids:
        differing = ", ".join(old.manifest.differences(new))
        raise UsageError(
            f"The items of {old.run.folder} do not pair with the new run's: they differ in {differing}."
        )


def changes_in(
    pairs: Sequence[tuple[Verdict, Verdict]],
    accuracies: Iterable[str] = ACCURACIES,
    planned: int | None = None,
    *,
    by_form: bool = False,
) -> list[Change]:
    """`planned` is how many pairs a run that stopped early would have had, if it had looked bad."""
    changes, count = [], len(pairs)
    for accuracy in accuracies:
        right = ACCURACIES[accuracy]
        marks = [(now, right(then), right(now)) for then, now in pairs]
        broke = [now for now, was_right, is_right in marks if was_right > is_right]
        fixed = [now for now, was_right, is_right in marks if was_right < is_right]
        lost, won, kept = len(broke), len(fixed), sum([was & is_ for _, was, is_ in marks])
        old, new = (kept + lost) / count, (kept + won) / count
        if by_form:
            moves = clustered([(now.item.problem.cluster, is_ - was) for now, was, is_ in marks])
            p_drop = chance_by_form(moves)
            p_gain = chance_by_form([Cluster(-total, size) for total, size in moves])
            fallen, detectable = Collapse(1.0, []), None
        else:
            moves = [Cluster(-1, 1)] * lost + [Cluster(1, 1)] * won + [Cluster(0, 1)] * (count - lost - won)
            p_drop, p_gain = chance_of_drop(lost, won), chance_of_drop(won, lost)
            fallen = collapse([now.item.form for now in broke], [now.item.form for now in fixed])
            # A real change is no noise: then only the items that went against it show what chance does.
            noise = 2 * min(lost, won) if min(p_drop, p_gain) <= ALPHA else lost + won
            detectable = _detectable(old, noise / count, planned or count, bool(planned))
        changes.append(Change(accuracy, old, new, moves, p_drop, p_gain, fallen, detectable, broke, fixed))
    return changes


def expected_sensitivity(card: Scorecard, stops_early: bool = False) -> dict[str, float | None]:
    """The drop that a later run would show, if every one of this run's errors is chance."""
    return {
        name: _detectable(share, 2 * share * (1 - share), card.answered, stops_early)
        for name, share in card.accuracies.items()
    }


def _detectable(accuracy: float, changing: float, items: int, stops_early: bool) -> float | None:
    """None if it is more than there is to lose. `changing` is the share of items that chance alone turns."""
    drop = detectable_loss(changing * items, ALPHA, POWER + _STOPPING_LOSS * stops_early) / items
    drop = max(drop, MARGIN * stops_early)
    return drop if drop <= accuracy else None


def obstacle(card: Scorecard) -> str | None:
    """Why a run can be neither judged nor a baseline, if there is a reason."""
    if card.void:
        return f"{card.name} has no score. {card.void}"
    items = card.size
    rejected = sum(verdict.fault == "rejected" for verdict in card.verdicts)
    if card.missing > rejected:
        return f"{card.name} has no reply to {card.missing} of its {items} items."
    if rejected > REJECTED_SHARE * items:
        return f"The server rejected {rejected} of the {items} prompts of {card.name}, more than 1%."
    if len(card.versions) > 1:
        return f"{card.name} mixes model versions: {', '.join(card.versions)}."
    return None
