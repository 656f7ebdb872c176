"""Finds an item among stored runs."""

import logging
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

from ...errors import UsageError
from ...runs.store import Run
from ...scoring.judge import Verdict, unanswered
from ...scoring.loading import run_folders
from ...scoring.scorecard import Scorecard
from ..text.escaping import one_line

_log = logging.getLogger(__name__)
_MOST_LISTED = 40


def find_item(wanted: str, run: Path | None) -> tuple[Scorecard, Verdict]:
    card, verdicts = _find(wanted, run)
    if len(verdicts) > 1:
        raise UsageError(_ambiguity(wanted, card, verdicts))
    return card, verdicts[0]


def _find(wanted: str, run: Path | None) -> tuple[Scorecard, list[Verdict]]:
    """The newest run with an id that starts so, and its verdicts on those items."""
    folders, runs = run_folders([run] if run else []), []

    def skip(error: UsageError) -> None:
        if len(folders) == 1:
            raise error
        _log.warning(f"{error} It is left out.")

    for folder in folders:
        try:
            runs.append(Run(folder))
        except UsageError as error:
            skip(error)
    known: dict[str, None] = {}
    for one in sorted(runs, key=lambda one: -one.manifest.created.timestamp()):
        try:
            items = one.items()
            if ids := _matching(wanted, [item.id for item in items]):
                card = Scorecard(one, items)
                judged = {verdict.item.id: verdict for verdict in card.verdicts}
                return card, [judged.get(item.id) or unanswered(item) for item in items if item.id in ids]
            known.update(dict.fromkeys(item.id for item in items))
        except UsageError as error:
            skip(error)
    raise UsageError(
        f"There is no item {wanted!r} in {run or 'reports'}.{_near_matches(wanted, list(known))}"
    )


def _matching(wanted: str, ids: Sequence[str]) -> set[str]:
    """Whole parts of an id come first, or row 1 of a dataset could not be told from row 10."""
    starting = {one for one in ids if one.startswith(wanted)}
    return {one for one in starting if f"{one}.".startswith(f"{wanted}.")} or starting


def _near_matches(wanted: str, ids: Sequence[str]) -> str:
    # Each id is cut to as many parts as were typed, so that a mistyped form is compared with forms.
    starts = (".".join(one.split(".")[: wanted.count(".") + 1]) for one in ids)
    spelling = {start[:100].lower(): start for start in starts}
    typed = wanted[:100].lower()
    near = get_close_matches(typed, spelling, n=20, cutoff=0.5)
    # Many forms are equally near, so those that start like the typed one come first.
    near = sorted(near, key=lambda one: [a != b for a, b in zip_longest(one, typed)])[:5]
    if near:
        return " Near matches:" + "".join(f"\n  {one_line(spelling[one][:200])}" for one in near)
    return f" An id looks like {one_line(ids[0][:200])}" if ids else ""


def _ambiguity(wanted: str, card: Scorecard, verdicts: Sequence[Verdict]) -> str:
    listed = {one_line(verdict.item.id[:200]): verdict.outcome for verdict in verdicts[:_MOST_LISTED]}
    width = max(map(len, listed))
    lines = [f"  {name:{width}}  {outcome}" for name, outcome in listed.items()]
    if len(verdicts) > _MOST_LISTED:
        lines.append(f"  and {len(verdicts) - _MOST_LISTED:,} more")
    return "\n".join([f"{wanted!r} matches {len(verdicts):,} items of {card.name}. Choose one:", *lines])
