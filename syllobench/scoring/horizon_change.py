"""Compares two horizon runs. They ask different items, so it is their horizons that are compared."""

from typing import TYPE_CHECKING, NamedTuple

from ..errors import UsageError
from .comparison import obstacle
from .scorecard import Scorecard

if TYPE_CHECKING:  # It brings NumPy, which other comparisons do not need.
    from ..horizon.estimate import Bracket, Ratio

FALSE_ALARMS = 0.01


class HorizonChange(NamedTuple):
    old: Scorecard
    new: Scorecard
    ratio: "Ratio | None"
    """Of the new horizon to the old."""
    obstacles: list[str]

    @property
    def brackets(self) -> list["Bracket"]:
        """The old horizon, the new one and their ratio."""
        from ..horizon.estimate import Bracket

        unknown = Bracket(None, None, None)
        climbs = [None if card.void else card.climb for card in (self.old, self.new)]
        horizons = [climb.horizon if climb else unknown for climb in climbs]
        return [*horizons, self.ratio.bracket if self.ratio else unknown]

    @property
    def regressed(self) -> bool:
        return bool(self.ratio and not self.obstacles and self.ratio.at_least_one <= FALSE_ALARMS)

    @property
    def improved(self) -> bool:
        return bool(self.ratio and not self.obstacles and self.ratio.at_most_one <= FALSE_ALARMS)

    @property
    def status(self) -> str:
        return "incomplete" if self.obstacles else "regression" if self.regressed else "pass"


def compare_horizons(old: Scorecard, new: Scorecard) -> HorizonChange | None:
    """None if neither is a horizon run."""
    before, after = old.climb, new.climb
    if not before and not after:
        return None
    if not before or not after:
        own, other = (old, new) if before else (new, old)
        raise UsageError(
            f"{own.run.folder} is a horizon run and {other.run.folder} is not. "
            "A horizon run chooses its own sizes, so it compares only with another."
        )
    if old.manifest.spec.task != new.manifest.spec.task:
        raise UsageError(f"{old.run.folder} and {new.run.folder} are horizons on different tasks.")
    then, now = (None, None) if old.void or new.void else (before.threshold, after.threshold)
    obstacles = [reason for card in (old, new) if (reason := obstacle(card) or _unfinished(card))]
    return HorizonChange(old, new, now.over(then) if now and then else None, obstacles)


def _unfinished(card: Scorecard) -> str | None:
    return f"{card.name} has more sizes to ask." if card.agenda.grows() else None
