"""The schedule of --stop-early: every form once, then a little more at a time until a drop is ruled out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt

from ..draw import Draw
from ..items.item import Item
from ..scoring.comparison import ACCURACIES, MARGIN, REJECTED_SHARE, Change, changes_in
from ..scoring.judge import Verdict, unanswered
from ..scoring.scorecard import Scorecard
from ..scoring.statistics import Cluster, drop_ruled_out
from ..study.schedule import Enough
from ..subjects.protocol import Question

_LOOKS, _LEAST_STEP = 16, 64
# Above the usual 1.645, since each look is another chance to stop wrongly. benchmarks/checks.py measures it.
_Z = 2.4
_SUSPICIOUS = 0.05


class StopEarly:
    def __init__(self, old: Scorecard, items: Sequence[Item], floors: Mapping[str, float]) -> None:
        wanted = {item.id for item in items}
        self._old = {one.item.id: one for one in old.verdicts if one.answered and one.item.id in wanted}
        self._shares = {
            name: sum(map(ACCURACIES[name], self._old.values())) / max(1, len(self._old))
            for name in old.accuracies
        }
        self._floors = floors
        self._order = _form_by_form(items)
        self._step = max(_LEAST_STEP, len(items) // _LOOKS)
        self._first = max(self._step, len({item.form for item in items}))

    def __call__(self, card: Scorecard, due: Sequence[Question]) -> Sequence[Question] | Enough:
        if feedback := [question for question in due if question.round]:
            return feedback
        fresh = {question.item.id: question for question in due}
        waiting = [fresh[key] for key in self._order if key in fresh]
        # Something has just failed, so this sitting will give no verdict, and there is nothing to watch for.
        if len(card.agenda.questions()) > len(due) or not waiting:
            return waiting
        verdicts = card.verdicts
        # An item that an earlier sitting failed to get is part of the run, wherever the run stops.
        owed = [one.item.id for one in verdicts if not one.answered and one != unanswered(one.item)]
        if opening := [
            fresh[key] for key in dict.fromkeys(self._order[: self._first] + owed) if key in fresh
        ]:
            return opening
        tried = [one for one in verdicts if one.item.id not in fresh]
        answered = [one for one in tried if one.answered]
        fit = len(card.versions) <= 1 and len(tried) - len(answered) <= REJECTED_SHARE * len(tried)
        if fit and self._holds(answered):
            return Enough(
                f"Stopped early, after {len(tried):,} of {len(self._order):,} items: "
                f"a drop of {100 * MARGIN:.0f} points is ruled out."
            )
        return waiting[: self._step]

    def _holds(self, answered: Sequence[Verdict]) -> bool:
        pairs = [(self._old[now.item.id], now) for now in answered if now.item.id in self._old]
        if not pairs:
            return False
        for name, share in self._shares.items():
            right = ACCURACIES[name]
            moves = Counter([(right(then), right(now)) for then, now in pairs])
            broke, fixed = (
                Cluster(moves[was, not was], moves[was, not was] + moves[was, was]) for was in (True, False)
            )
            if not drop_ruled_out(MARGIN, share, broke, fixed, _Z):
                return False
        for name, floor in self._floors.items():
            share = sum(map(ACCURACIES[name], answered)) / len(answered)
            # A floor of 100% has no variance, and only the whole run can clear it.
            if floor == 1 or share < floor + _Z * sqrt(floor * (1 - floor) / len(answered)):
                return False
        asked = Counter(now.item.form for _, now in pairs)
        return not any(_suspicious(change, asked) for change in changes_in(pairs, self._shares))


def _suspicious(change: Change, asked: Counter[str]) -> bool:
    """Where no item was fixed there is no sign of noise, so a form that broke whole may have collapsed."""
    broken = Counter(now.item.form for now in change.broke)
    whole = not change.fixed and any(count == asked[form] for form, count in broken.items())
    return whole or min(change.p_drop, change.collapse.chance) <= _SUSPICIOUS


def _form_by_form(items: Sequence[Item]) -> list[str]:
    """Ids in rounds that each take one item of every form, so that any beginning is a fair sample."""
    seen: Counter[str] = Counter()
    rounds = {}
    for item in Draw("order").shuffled(items):
        rounds[item.id] = seen[item.form]
        seen[item.form] += 1
    return sorted(rounds, key=rounds.__getitem__)
