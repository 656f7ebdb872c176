"""When a check stops before its last item: once a drop is ruled out, or when its budget cannot last."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean, stdev

from ..draw import Draw
from ..items.item import Item
from ..reporting.text.money import dollars
from ..scoring.changes import ACCURACIES, MARGIN, Change, changes_in
from ..scoring.comparison import REJECTED_SHARE
from ..scoring.judge import Verdict
from ..scoring.scorecard import Scorecard
from ..scoring.statistics import Cluster, drop_ruled_out
from ..study.plan import Enough
from ..subjects.protocol import Halt, Question

_LOOKS, _LEAST_STEP = 16, 64
# Above the usual 1.645, since each look is another chance to stop wrongly. benchmarks/checks.py measures it.
_Z = 2.4
_SUSPICIOUS = 0.05
# A budget is judged after so many priced replies, and again at each quarter more, by so many standard errors.
_FIRST_PRICED, _GROWTH, _SURE = 12, 1.25, 3


class StopEarly:
    """The schedule of --stop-early: every form once, then a little more at a time."""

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
        self.least = max(self._step, len({item.form for item in items}))

    def __call__(self, card: Scorecard, due: Sequence[Question]) -> Sequence[Question] | Enough:
        if feedback := [question for question in due if question.round]:
            return feedback
        fresh = {question.item.id: question for question in due}
        waiting = [fresh[key] for key in self._order if key in fresh]
        if not waiting:
            return waiting
        if len(card.agenda.questions()) > len(due):
            return Enough("Stopped early, since a request failed.")
        if opening := [fresh[key] for key in self._order[: self.least] if key in fresh]:
            return opening
        tried = [one for one in card.verdicts if one.item.id not in fresh]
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


class Forecast:
    """What one check will cost, going by its replies so far. It stops a check that cannot reach a verdict."""

    def __init__(self, budget: float, items: int, least: int, others: list["Forecast"]) -> None:
        """`least` is the fewest items that can give a verdict. `others` share the budget, and it joins them."""
        self._budget, self._items, self._least, self._others = budget, items, least, others
        self._cards: dict[str | None, Scorecard] = {}
        self._replies, self._next_look = 0, float(_FIRST_PRICED)
        self._each = self._at_least = 0.0
        self.ended = False
        others.append(self)

    def __call__(self, card: Scorecard) -> Halt | None:
        """Called after each reply."""
        self._cards[card.manifest.part] = card
        self._replies += 1
        if self._replies < self._next_look:
            return None
        self._next_look = _GROWTH * self._replies
        costs = [one.cost for card in self._cards.values() for one in card.effort.values() if one.cost]
        if len(costs) < _FIRST_PRICED:
            return None
        self._each = fmean(costs)
        self._at_least = max(0, self._each - _SURE * stdev(costs) / sqrt(len(costs)))
        if self._cost(self._least, self._at_least) <= self._room:
            return None
        self.ended = True
        return Halt("The budget cannot last, so the check has stopped.")

    def shortfall(self) -> str | None:
        needed = self._cost(self._items, self._each)
        if not self._each or needed <= self._room:
            return None
        return f"It needs about {dollars(needed)} for all its items, and --budget leaves it {dollars(self._room)}."

    def _cost(self, items: int, each: float) -> float:
        left = items - sum(card.answered for card in self._cards.values())
        return sum(card.spending.reckoned for card in self._cards.values()) + max(0, left) * each

    @property
    def _room(self) -> float:
        others = (one for one in self._others if one is not self)
        return max(
            0, self._budget - sum(one._cost(0 if one.ended else one._least, one._at_least) for one in others)
        )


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
