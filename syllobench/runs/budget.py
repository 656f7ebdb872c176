"""One sum of money for any number of runs, in turn or at the same time."""

import sys
from typing import Protocol

from ..subjects.protocol import Flight, Halt
from .spending import Spending

# Short replies come back first, so the requests still out are far dearer than the mean of those that are in.
# These margins keep the overshoot near that of asking one at a time, when lengths are log-normal with a
# sigma of 1.5. They slow a run only as the money left comes near what is in flight.
_MARGIN, _DOUBT = 4, 100
_ENOUGH_TO_TELL = 8
_OVERDUE = 1.5


class Spender(Protocol):
    @property
    def spending(self) -> Spending: ...

    flight: Flight


class Budget:
    def __init__(self, dollars: float | None) -> None:
        self._dollars = dollars
        self._spenders: list[Spender] = []

    def join(self, spender: Spender) -> None:
        """From now on the budget counts all that this run has spent, and what it has in flight."""
        self._spenders.append(spender)

    def allowance(self, spender: Spender, *, batch: bool = False) -> int | Halt:
        """How many more requests a run may start now, or why it never may."""
        if self._dollars is None:
            return sys.maxsize
        own, flight = spender.spending, spender.flight
        if own.unpriced and not own.dearest:
            return Halt("--budget cannot be kept: the server does not say what its replies use.", True)
        left = self._dollars - sum(one.spending.reckoned for one in self._spenders)
        idle = not any(one.flight.open or one.flight.queued for one in self._spenders)
        # When costs vary, the next may well be under the mean, so the last twentieth is worth a try.
        least = own.mean if _is_even(own) else min(own.mean, self._dollars / 20)
        if idle and (left <= 0 or left < least):
            spent = self._dollars - left
            return Halt(f"Stopped at the budget, with ${spent:.4f} spent. Raise --budget to go on.")

        free = left - sum(map(_set_aside, self._spenders))
        each = _in_batch(own) if batch else _reckoning(spender)
        covered = int(free / each) if each else sys.maxsize * (free > 0)
        # A batch comes back whole, short replies and long, and each wave can take hours.
        trusted = 1 + own.tries * (_ENOUGH_TO_TELL if batch else 1)
        if own.dearest:  # Money that would cover the worst needs no easing in.
            trusted = max(trusted, int(left / (_DOUBT * own.dearest)))
        return max(int(idle), min(covered, trusted - flight.open - flight.queued))


def _is_even(spending: Spending) -> bool:
    return spending.tries >= _ENOUGH_TO_TELL and spending.dearest <= 1.5 * spending.mean


def _in_batch(spending: Spending) -> float:
    """Long and short replies even out over a wave, and taking each for the dearest would make dozens of waves."""
    return min(spending.dearest, spending.mean * (2 + _DOUBT / max(1, spending.tries)))


def _stragglers(spender: Spender) -> int:
    """Requests that have outlasted every reply. Nothing yet shows what such a one costs."""
    return spender.flight.older_than(_OVERDUE * spender.spending.slowest) if spender.spending.slowest else 0


def _reckoning(spender: Spender) -> float:
    """For a request that is just starting."""
    spending, stragglers = spender.spending, _stragglers(spender)
    if _is_even(spending) and not stragglers:
        return spending.dearest
    # The stragglers come from the fewer requests that were sent some time ago.
    odds = min(1, max(1, _MARGIN * stragglers) / max(1, spending.tries))
    return max(spending.mean * (1 + _DOUBT * odds), _MARGIN * spending.weighted_mean)


def _set_aside(spender: Spender) -> float:
    spending, flight = spender.spending, spender.flight
    running_up = _MARGIN * spending.per_second * flight.seconds
    overdue = _stragglers(spender) * _DOUBT * spending.mean
    return flight.queued * _in_batch(spending) + flight.open * _reckoning(spender) + max(running_up, overdue)
