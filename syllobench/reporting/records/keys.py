"""The keys of --by, and how they cut a run's verdicts into groups."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from ...errors import UsageError
from ...intake.table import column_key
from ...options import require_choice
from ...scoring.judge import Verdict
from ...scoring.scorecard import Scorecard
from ...tasks import TASKS, Tag

Key = Tag | None
OF_A_RUN = ("task", "suite", "model", "condition", "part", "run")
OF_A_FAULT = ("fault", "fault_kind", "fault_step")
TALLIES = ("heuristic", "decision")
"""Each is a table of its own."""
_OF_AN_ITEM: dict[str, Callable[[Verdict], Key]] = {
    "surface": lambda verdict: verdict.item.surface,
    "variation": lambda verdict: verdict.item.variation,
    "form": lambda verdict: verdict.item.form,
    "repeat": lambda verdict: verdict.item.repeat,
    "sample": lambda verdict: verdict.item.tags.get("sample", 1),
    "answer": lambda verdict: verdict.truth.group,
    "fault": lambda verdict: verdict.fault,
    "fault_kind": lambda verdict: verdict.fault_kind,
    "fault_step": lambda verdict: verdict.fault_step,
}
_IN_THE_ORDER_ASKED = ("surface", "variation")


def usual_tags() -> list[str]:
    """Those that any task's items may have, so that they are keys and columns for every run."""
    groupings = [name for task in TASKS.values() for name in task.reported.groupings]
    scales = [task.scale.tag for task in TASKS.values() if task.scale]
    return list(dict.fromkeys([*groupings, *scales, "belief", "shown"]))


def known_keys(by: Sequence[str], cards: Sequence[Scorecard]) -> tuple[str, ...]:
    """The keys as they are spelled here. As in a dataset's header, case and spacing do not matter."""
    tags = [name for card in cards for verdict in card.verdicts for name in verdict.item.tags]
    known = dict.fromkeys([*OF_A_RUN, *_OF_AN_ITEM, *usual_tags(), *tags, *TALLIES])
    spelled = {column_key(key): key for key in reversed(known)}
    keys = tuple(key if key in known else spelled.get(column_key(key), key) for key in by)
    for key in keys:
        require_choice("--by", key, known)
        if keys.count(key) > 1:
            raise UsageError(f"--by names {key} twice.")
        if key in TALLIES and len(keys) > 1:
            raise UsageError(f"--by {key} is a table of its own, and takes no other key.")
    return keys


def key_of(verdict: Verdict, name: str) -> Key:
    if name in _OF_AN_ITEM:
        return _OF_AN_ITEM[name](verdict)
    item = verdict.item
    grouping = item.task.reported.groupings.get(name)
    return item.tags.get(name, grouping(item.problem) if grouping else None)


def grouped(verdicts: Sequence[Verdict], by: str) -> dict[Key, list[Verdict]]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[key_of(verdict, by)].append(verdict)
    if by in _IN_THE_ORDER_ASKED:
        return dict(groups)
    if by in ("fault", "fault_kind"):
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
    return dict(sorted(groups.items(), key=lambda group: _in_order(group[0])))


def _in_order(key: Key) -> tuple[bool, list[str | int]]:
    """A file's tags are text, and 2 still comes before 10."""
    pieces = re.split(r"([0-9]{1,18})", str(key))
    return key is None, [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
