"""One sum of money for any number of runs, in turn or at the same time."""

import sys
from typing import Protocol

from ..subjects.protocol import Halt
from .spending import Spending

# With n tries to go by, an open request is reckoned at up to (_CAUTION + _DOUBT / n) times their mean.
_CAUTION, _DOUBT = 3, 100
_TRUST_A_REPLY = 8


class Spender(Protocol):
    @property
    def spending(self) -> Spending: ...

    in_flight: int


class Budget:
    def __init__(self, dollars: float | None) -> None:
        self._dollars = dollars
        self._spenders: list[Spender] = []

    def join(self, spender: Spender) -> None:
        """From now on the budget counts all that this run has spent, and what it has in flight."""
        self._spenders.append(spender)

    def allowance(self, spender: Spender) -> int | Halt:
        """How many more requests a run may start now, or why it never may."""
        if self._dollars is None:
            return sys.maxsize
        own = spender.spending
        if own.unpriced and not own.dearest:
            return Halt("--budget cannot be kept: the server does not say what its replies use.", True)
        left = self._dollars - sum(one.spending.reckoned for one in self._spenders)
        idle = not any(one.in_flight for one in self._spenders)
        if idle and (
            left <= 0 or left < min(own.mean, self._dollars / 20) or (_is_even(own) and left < own.mean)
        ):
            spent = self._dollars - left
            return Halt(f"Stopped at the budget, with ${spent:.4f} spent. Raise --budget to go on.")
        free = left - sum(one.in_flight * _reserve(one.spending) for one in self._spenders)
        covered = int(free / _reserve(own)) if own.dearest else sys.maxsize * (free > 0)
        trusted = 1 + _TRUST_A_REPLY * (own.replies + own.estimated_tries) - spender.in_flight
        # The last of the money goes one request at a time.
        return max(int(idle), min(covered, trusted))


def _is_even(spending: Spending) -> bool:
    return spending.dearest <= 1.5 * spending.mean


def _reserve(spending: Spending) -> float:
    """For an open request. Short replies come back first, so those still out are dearer than the mean."""
    tries = max(1, spending.replies + spending.estimated_tries)
    settled = _is_even(spending) and tries >= 8
    return spending.dearest if settled else spending.mean * (_CAUTION + _DOUBT / tries)
