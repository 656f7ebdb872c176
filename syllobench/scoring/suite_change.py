"""Compares two runs of one suite: the score, each part and the horizon."""

from typing import NamedTuple

from ..errors import UsageError
from .comparison import ALPHA, Change, obstacle
from .contrasts import Contrast, Side, adjusted_together, contrasts
from .horizon_change import HorizonChange, compare_horizons
from .profile import Profile
from .scorecard import Scorecard
from .statistics import Cluster, Collapse, chance_of_sum


class SuiteChange(NamedTuple):
    old: Profile
    new: Profile
    contrasts: list[Contrast]
    """The score's, and then each part's."""
    horizon: HorizonChange | None
    obstacles: list[str]

    @property
    def cards(self) -> tuple[Scorecard, Scorecard]:
        """A run of each side, to tell who was asked and how."""
        return self.old.cards[0], self.new.cards[0]

    @property
    def fallen(self) -> list[str]:
        """Which of the score, the parts and the horizon really fell."""
        names = [one.within for one in self.contrasts if one.real and one.change.new < one.change.old]
        return [*names, "horizon"] if self.horizon and self.horizon.regressed else names

    @property
    def status(self) -> str:
        return "incomplete" if self.obstacles else "regression" if self.fallen else "pass"


def compare_suites(old: Profile, new: Profile) -> SuiteChange:
    if old.suite != new.suite:
        raise UsageError(f"One folder holds the suite {old.suite} and the other {new.suite}.")
    obstacles = [
        (part.card and obstacle(part.card)) or f"The {side} folder lacks all or some of the part {part.name}."
        for side, profile in (("old", old), ("new", new))
        for part in profile.parts
        if not (part.card and part.accuracy) or obstacle(part.card)
    ]
    if obstacles:
        return SuiteChange(old, new, [], None, obstacles)
    parts = contrasts(
        (then.name, Side("old", then.card.verdicts), Side("new", now.card.verdicts))
        for then, now in zip(old.parts, new.parts, strict=True)
        if then.card and now.card
    )
    parts = [one for one in parts if one.change.accuracy == "explained"]
    score = Contrast("score", "old", "new", sum(one.paired for one in parts), _score_change(old, new), 1.0)
    horizon = old.horizon and new.horizon and compare_horizons(old.horizon, new.horizon)
    return SuiteChange(old, new, adjusted_together([score, *parts], 2 * ALPHA), horizon, [])


def _score_change(old: Profile, new: Profile) -> Change:
    moves = [Cluster(new.forms[form].total - total, size) for form, (total, size) in old.forms.items()]
    p_drop, p_gain = (chance_of_sum([sign * move.total for move in moves]) for sign in (1, -1))
    return Change(
        "explained", old.bounds[0], new.bounds[0], moves, p_drop, p_gain, Collapse(1, []), None, [], []
    )
