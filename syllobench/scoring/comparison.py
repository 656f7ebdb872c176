"""Compares two runs item by item, two horizon runs by their horizons, and two suites part by part."""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from ..errors import UsageError
from ..runs.manifest import Manifest
from .changes import ACCURACIES, ALPHA, Change, Contrast, adjusted_together, changes_in, contrasts
from .pairing import pairs_by_problem
from .profile import Profile
from .scorecard import Scorecard
from .statistics import Cluster, chance_of_sum

if TYPE_CHECKING:  # It brings NumPy, which other comparisons do not need.
    from ..horizon.estimate import Bracket

REJECTED_SHARE = 0.01
HORIZON_ALPHA = 0.01


class Horizons(NamedTuple):
    old: "Bracket | None"
    new: "Bracket | None"
    ratio: "Bracket | None" = None
    """Of the new horizon to the old."""
    regressed: bool = False
    improved: bool = False


class Comparison(NamedTuple):
    old: Scorecard
    new: Scorecard
    """Of a suite, any one run of each side."""
    obstacles: list[str]
    """Why the comparison is no verdict. Hard items go missing most, so what is left cannot be trusted."""
    paired: int = 0
    changes: Sequence[Change] = ()
    by_problem: bool = False
    """The runs ask the same problems in other words, so the form is the unit of the test."""
    horizons: Horizons | None = None
    suite: str | None = None
    parts: Sequence[Contrast] = ()
    """A suite's score, and then each part."""

    @property
    def status(self) -> str:
        if self.obstacles:
            return "incomplete"
        tests = [*self.changes, *(part.change for part in self.parts), self.horizons]
        return "regression" if any(test and test.regressed for test in tests) else "pass"


def compare(old: Scorecard, new: Scorecard) -> Comparison:
    obstacles = [reason for card in (old, new) if (reason := obstacle(card))]
    if old.manifest.grows_to or new.manifest.grows_to:
        return _compare_horizons(old, new, obstacles)
    if old.void or new.void:
        return Comparison(old, new, obstacles)
    before = {verdict.item.id: verdict for verdict in old.verdicts}
    after = {verdict.item.id: verdict for verdict in new.verdicts}
    same_items = before.keys() <= after.keys() or after.keys() <= before.keys()
    # Another seed is no condition of a study, but a sign of the wrong run.
    same_seed = old.manifest.spec.seed == new.manifest.spec.seed
    reworded = pairs_by_problem(old.verdicts, new.verdicts) if same_seed and not same_items else []
    if not reworded:
        require_pairing(old, before.keys(), new.manifest, after.keys())
    pairs = reworded or [(before[key], now) for key, now in after.items() if key in before]
    pairs = [(then, now) for then, now in pairs if then.answered and now.answered]
    if not pairs:
        return Comparison(old, new, obstacles or ["No item has a reply in both runs."])
    shared = [name for name in ACCURACIES if name in old.accuracies and name in new.accuracies]
    planned = min(old.size, new.manifest.items) if new.run.ended_early else None
    changes = changes_in(pairs, shared, planned, by_form=bool(reworded))
    return Comparison(old, new, obstacles, len(pairs), changes, bool(reworded))


def _compare_horizons(old: Scorecard, new: Scorecard, obstacles: list[str]) -> Comparison:
    before, after = old.climb, new.climb
    if not before or not after:
        own, other = (old, new) if before else (new, old)
        raise UsageError(
            f"{own.run.folder} is a horizon run and {other.run.folder} is not. "
            "A horizon run chooses its own sizes, so it compares only with another."
        )
    if old.manifest.spec.task != new.manifest.spec.task:
        raise UsageError(f"{old.run.folder} and {new.run.folder} are horizons on different tasks.")
    horizons = Horizons(None if old.void else before.horizon, None if new.void else after.horizon)
    if horizons.old and horizons.new and (then := before.threshold) and (now := after.threshold):
        ratio, *chances = now.over(then)
        fell, rose = (chance <= HORIZON_ALPHA and not obstacles for chance in chances)
        horizons = Horizons(horizons.old, horizons.new, ratio, fell, rose)
    return Comparison(old, new, obstacles, horizons=horizons)


def compare_suites(old: Profile, new: Profile) -> Comparison:
    if old.suite != new.suite:
        raise UsageError(f"One folder holds the suite {old.suite} and the other {new.suite}.")
    obstacles = [
        (part.card and obstacle(part.card)) or f"The {side} folder lacks all or some of the part {part.name}."
        for side, profile in (("old", old), ("new", new))
        for part in profile.parts
        if not (part.card and part.accuracy) or obstacle(part.card)
    ]
    comparison = Comparison(old.cards[0], new.cards[0], obstacles, suite=old.suite)
    if obstacles:
        return comparison
    if old.horizon and new.horizon:
        searches = compare(old.horizon, new.horizon)
        comparison = comparison._replace(obstacles=searches.obstacles, horizons=searches.horizons)
    parts = contrasts(
        (then.name, ("old", then.card.verdicts), ("new", now.card.verdicts))
        for then, now in zip(old.parts, new.parts, strict=True)
        if then.card and now.card
    )
    parts = [one for one in parts if one.change.accuracy == "explained"]
    score = Contrast("score", "old", "new", old.items, change_of_score(old, new))
    return comparison._replace(parts=adjusted_together([score, *parts], 2 * ALPHA))


def change_of_score(old: Profile, new: Profile) -> Change:
    """Between two whole profiles on one suite."""
    moves = [Cluster(new.forms[form].total - total, size) for form, (total, size) in old.forms.items()]
    p_drop, p_gain = (chance_of_sum([sign * move.total for move in moves]) for sign in (1, -1))
    return Change("explained", old.bounds[0], new.bounds[0], moves, p_drop, p_gain)


def require_pairing(old: Scorecard, old_ids: Set[str], new: Manifest, new_ids: Set[str]) -> None:
    """One run's items must all be in the other. A mere overlap is a sign of other settings."""
    if old.manifest.grows_to:
        raise UsageError(f"{old.run.folder} is a horizon run, which compares only with another.")
    if old_ids - new_ids and new_ids - old_ids:
        differing = ", ".join(old.manifest.differences(new))
        raise UsageError(
            f"The items of {old.run.folder} do not pair with the new run's: they differ in {differing}."
        )


def obstacle(card: Scorecard) -> str | None:
    """Why a run can be neither judged nor a baseline, if there is a reason."""
    if card.void:
        return f"{card.name} has no score. {card.void}"
    items = card.size
    rejected = sum(verdict.fault == "rejected" for verdict in card.verdicts) if card.missing else 0
    if card.missing > rejected:
        return f"{card.name} has no reply to {card.missing} of its {items} items."
    if rejected > REJECTED_SHARE * items:
        return f"The server rejected {rejected} of the {items} prompts of {card.name}, more than 1%."
    if len(card.versions) > 1:
        return f"{card.name} mixes model versions: {', '.join(card.versions)}."
    return f"{card.name} has more sizes to ask." if card.agenda.grows() else None
