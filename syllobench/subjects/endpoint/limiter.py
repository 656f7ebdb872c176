"""How many requests to keep in flight: more with each reply, and half as many after an overload.

A server with few slots queues requests in silence until they time out, so the limit also stays under a few times the
number of requests that it has been seen to work on at once.
benchmarks/pacing.py tries any change on many servers.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from math import inf

_FIRST, _MOST, _DEPTH = 4, 512, 5
# A reply adds this many places. After an overload it adds none, and then one more for every so many replies.
_GROWTH, _RECOVERY = 7, 2000
# A refusal that names no wait may be a moment's crowding, so it counts only if it comes this often to one request.
_REFUSALS = 3
# Requests that are sent within so many seconds may arrive in any order.
_CONNECTING = 0.3


class Limiter:
    """A request is known by the time at which it began."""

    def __init__(self, fixed: int | None, clock: Callable[[], float]) -> None:
        self._fixed = fixed
        self._clock = clock
        self._open: list[float] = []
        self._window: float = _FIRST
        self._growth: float = _GROWTH
        self._halved_at = -inf
        self._replies: deque[float] = deque(maxlen=_MOST)
        self._quickest = inf
        self._slots = 1

    @property
    def limit(self) -> int:
        return self._fixed or int(self._window)

    @property
    def has_room(self) -> bool:
        return len(self._open) < self.limit

    def begin(self) -> float:
        self._open.append(began := self._clock())
        return began

    def end(self, began: float) -> bool:
        """Says whether this was the oldest request in flight."""
        place = bisect_left(self._open, began)
        del self._open[place]
        return place == 0

    def answered(self, began: float) -> None:
        self._replies.append(now := self._clock())
        self._quickest = min(self._quickest, now - began)
        # One slot gives its replies in order, and a reply's time apart.
        together = len(self._replies) - bisect_left(self._replies, now - self._quickest / 4)
        overtaken = bisect_left(self._open, began - _CONNECTING)
        self._slots = max(self._slots, together + overtaken)
        self._window = min(self._window + self._growth, _DEPTH * self._slots - 1, _MOST)
        self._growth = min(self._growth + 1 / _RECOVERY, _GROWTH)

    def refused(self, began: float, tries: int, wait: float) -> None:
        """For a 429. While no reply comes, the quota is spent, and asking for less again shows nothing."""
        if (tries >= _REFUSALS or wait >= 1) and self._replies and self._replies[-1] > self._halved_at:
            self.overloaded(began)

    def overloaded(self, began: float) -> None:
        """A request that was sent before the last halving says nothing about the present limit."""
        if began > self._halved_at:
            self._window, self._growth, self._halved_at = max(1, self._window / 2), 0, self._clock()
