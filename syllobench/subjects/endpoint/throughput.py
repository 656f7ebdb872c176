"""What the replies show of a server: how many requests it works on at once, and how much that slows each."""

from bisect import bisect_left
from collections import deque
from math import inf

# A server with few slots is likely a small machine, where a long queue ends in timeouts.
# One with many likely batches, and goes on gaining from requests that slow each other.
FEW_SLOTS, _MANY_SLOTS = 14, 64
# However wide a server looks, it is given no more than it finishes in this many unloaded replies' time.
_BACKLOG = 16
# So few requests count as no load, and so many replies make an average.
_HANDFUL = 8


class Throughput:
    def __init__(self) -> None:
        self.replies = 0
        self.width = 1.0
        self.latency = 0.0
        self._ends: deque[float] = deque(maxlen=512)
        self.shortest = inf
        self._unloaded, self._unloaded_replies = 0.0, 0

    def add(self, now: float, latency: float, ahead: int, overtaken: int, limit: int) -> None:
        """A reply to a request that had `ahead` others in flight when sent, `overtaken` of which still are."""
        self.replies += 1
        self._ends.append(now)
        self.latency += (latency - self.latency) / min(self.replies, _HANDFUL)
        # The floor keeps a reply from a cache from staying the yardstick.
        self.shortest = min(latency, max(self.shortest, self._unloaded / 10))
        # One slot gives replies in order, a reply's time apart. So replies that come closer together, and
        # earlier requests that are still going, had slots of their own. The first step up takes more proof.
        close = min(self._unloaded, latency) / 2 if self.width > 2.5 else self.shortest / 4
        self.width = max(self._replies_within(close) + overtaken, self.width * (1 - 0.25 / limit))
        if self.replies == 1 or ahead < min(self.width, _HANDFUL):
            self._unloaded_replies += 1
            self._unloaded += (latency - self._unloaded) / min(self._unloaded_replies, _HANDFUL)

    def doubt(self, limit: int) -> None:
        """A timeout under load. The width may be a misreading, and no reply may come to correct it."""
        self.width = max(1, self.width * (1 - 1 / limit))

    def slowdown(self) -> float:
        return max(1, self.latency / self._unloaded) if self._unloaded else 1

    def last_reply(self) -> float:
        return self._ends[-1]

    def gap(self) -> float:
        """The mean time between the latest replies."""
        return (self._ends[-1] - self._ends[0] + self.latency) / len(self._ends)

    def invites(self) -> float:
        """How many requests to have in flight: a multiple of the throughput, which stops growing when it does.

        Width over slowdown is the replies in one unloaded reply's time, known well before they can be counted.
        On a server that queues, this settles at the slots times the square root of the multiple.
        """
        multiple = 4 if self.width <= FEW_SLOTS else 8 if self.width <= _MANY_SLOTS else 16
        return min(multiple * self.width / self.slowdown(), _BACKLOG * self._replies_within(self._unloaded))

    def _replies_within(self, seconds: float) -> int:
        return len(self._ends) - bisect_left(self._ends, self._ends[-1] - seconds)
