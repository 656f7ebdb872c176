"""A comparison of two horizon runs, for people and for programs."""

from collections.abc import Iterator
from typing import Any

from ...horizon.estimate import Bracket
from ...scoring.horizon_change import FALSE_ALARMS, HorizonChange
from ...scoring.scorecard import Scorecard
from .blocks import Block, Heading, Table
from .changes import what_differs
from .horizon_views import bracket_fields, stated

_UNKNOWN = Bracket(None, None, None)


def horizon_change_record(change: HorizonChange) -> dict[str, Any]:
    ratio = change.ratio
    return {
        "status": change.status,
        "old": change.old.name,
        "new": change.new.name,
        "notes": [*change.obstacles, *what_differs(change.old, change.new)],
        "horizon": {
            **bracket_fields("old", _horizon(change.old)),
            **bracket_fields("new", _horizon(change.new)),
            **bracket_fields("ratio", ratio.bracket if ratio else _UNKNOWN),
            "regressed": change.regressed,
            "improved": change.improved,
        },
    }


def horizon_change_blocks(change: HorizonChange) -> Iterator[Block]:
    old, new = (stated(_horizon(card)) for card in (change.old, change.new))
    if change.obstacles:
        yield Heading(f"No verdict. {' '.join(change.obstacles)}")
    elif change.regressed or change.improved:
        word, verb = ("Regression", "fell") if change.regressed else ("Improvement", "rose")
        yield Heading(f"{word}: the horizon {verb} from {old} to {new}.")
    else:
        yield Heading("No regression: the horizon did not fall by more than chance can explain.")
    yield from (f"Old: {change.old.run.folder}", f"New: {change.new.run.folder}")
    yield from what_differs(change.old, change.new)
    ratio = stated(change.ratio.bracket if change.ratio else _UNKNOWN, digits=".2f")
    yield Table(("", "old", "new", "new / old"), [("horizon", old, new, ratio)])
    yield f"With 95% intervals. A change is real when it is at least {1 - FALSE_ALARMS:.0%} certain."


def _horizon(card: Scorecard) -> Bracket:
    return climb.horizon if (climb := card.climb) else _UNKNOWN
