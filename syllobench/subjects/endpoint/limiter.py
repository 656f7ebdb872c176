"""How many requests to keep in flight. benchmarks/pacing.py tries any change on many kinds of server."""

import time
from bisect import bisect_left, bisect_right
from collections import deque
from math import inf

_MOST = 512
_CONNECTING = 0.3


class Limiter:
    def __init__(self, fixed: int | None) -> None:
        self._fixed = fixed
        self._open: list[float] = []
        self._replies: deque[float] = deque(maxlen=32)
        self._window: float = _MOST
        self._halved_at = -inf
        self._slots = 1
        self._quickest = inf

    @property
    def limit(self) -> int:
        return self._fixed or int(min(self._window, (self._slots + 1) ** 2))

    @property
    def has_room(self) -> bool:
        return len(self._open) < self.limit

    def begin(self) -> float:
        self._open.append(began := time.monotonic())
        return began

    def end(self, began: float) -> bool:
        """Says whether this was the oldest request in flight."""
        place = bisect_left(self._open, began)
        del self._open[place]
        return place == 0

    def answered(self, began: float) -> None:
        now = time.monotonic()
        self._replies.append(now)
        self._quickest = min(self._quickest, now - began)
        together = len(self._replies) - bisect_left(self._replies, now - self._quickest / 4)
        overtaken = bisect_right(self._open, began - _CONNECTING)
        self._slots = max(self._slots, together + overtaken)
        self._window = min(_MOST, self._window + 1 / self._window)

    def overloaded(self, began: float) -> None:
        if began > self._halved_at:
            self._window, self._halved_at = max(1, self.limit / 2), time.monotonic()
