"""How many requests to keep in flight, and when the next may start.

The limit is the least of three: what the server's throughput invites, what it lets in without refusing, and
what it gets through before a timeout. benchmarks/pacing.py tries any change on many kinds of server.
"""

import time
from bisect import bisect_left
from collections.abc import Callable, Mapping
from math import inf
from typing import NamedTuple

from .quota import MINUTE, Quota, read_quota
from .throughput import FEW_SLOTS, Throughput

# With two, a one-slot server always has its next request at hand.
_FIRST, _LEAST, _MOST = 4, 2, 512
_CONNECTING, _LONGEST_PROBE = 0.3, 15


class Ticket(NamedTuple):
    """Tickets sort in order of sending. `ahead` were then in flight, and `admitted` sent and not refused."""

    began: float
    number: int
    ahead: int
    admitted: int


class Pacer:
    def __init__(self, fixed: int | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._fixed = fixed
        self._clock = clock
        self._throughput = Throughput()
        self._open: list[Ticket] = []
        self._begun = self._admitted = self._newest_answered = self._tokens = 0
        self._last_begun = self._refused_share = 0.0
        self._invited: float = _FIRST
        self._in_time: float = _MOST
        # How many the server lets in, when that was last reckoned, and how soon to try one more.
        self._let_in, self._let_in_at, self._probe = inf, 0.0, inf
        self._quotas: dict[str, tuple[Quota, Ticket]] = {}

    @property
    def limit(self) -> int:
        # Whatever timed out before, a few slots that prove to be there are kept busy.
        in_time = max(self._in_time, min(1.4 * self._throughput.width, FEW_SLOTS))
        return self._fixed or max(1, round(min(self._invited, in_time, self._room())))

    def delay(self) -> float:
        """Seconds to wait before the next request may start. Ask again after that."""
        now, wait = self._clock(), 0.0
        for unit, (quota, ticket) in self._quotas.items():
            cost = self._tokens / max(1, self._throughput.replies) if unit == "tokens" else 1
            wait = max(wait, quota.wait(now - ticket.began, self._admitted - ticket.admitted, cost))
        # The headers may be wrong, or the quota a day's: one request a minute goes and finds out.
        wait = min(wait, self._last_begun + MINUTE - now)
        # The limit is never under one, but the room may be.
        if not self._open and self._room() < 1:
            wait = max(wait, self._probe * (1 - self._room()))
        # A reply may bring better news in the meantime.
        return min(wait, 1) if wait > 0.001 else 0

    def begin(self) -> Ticket:
        self._begun += 1
        self._admitted += 1
        self._last_begun = self._clock()
        self._refused_share *= 1 - self._weight()
        self._open.append(Ticket(self._last_begun, self._begun, len(self._open), self._admitted))
        return self._open[-1]

    def answered(
        self, ticket: Ticket, latency: float, headers: Mapping[str, str], tokens: int | None
    ) -> None:
        self._end(ticket, headers)
        self._tokens += tokens or 0
        self._newest_answered = max(self._newest_answered, ticket.number)
        self._throughput.add(
            self._clock(), latency, ticket.ahead, self._overtaken(ticket, latency), self.limit
        )
        self._invited = max(_LEAST, self._throughput.invites())
        # A refusal costs little, so that bound is tried again soon. A timeout costs a reply, so that one is
        # not, unless the server has several slots and no queue.
        if self._let_in < _MOST:
            self._let_in, self._let_in_at = self._room() + 1 / 8, self._clock()
            self._probe = min(self._probe, self._next_probe())
        at_ease = self._throughput.width > 2.5 and self._throughput.slowdown() < 1.25
        self._in_time = min(_MOST, self._in_time + 0.5 if at_ease else self._in_time * 1.002)

    def overloaded(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        """A request was refused, which is quicker than a reply, or it timed out, which is slower."""
        self._admitted -= 1
        self._end(ticket._replace(admitted=ticket.admitted - 1), headers)
        if not self._throughput.replies:
            self._invited = max(_LEAST, self._invited - 1)
        elif (waited := self._clock() - ticket.began) > self._throughput.latency:
            self._timed_out(ticket, waited)
        elif not self._fixed:
            self._refused()

    def failed(self, ticket: Ticket) -> None:
        """A request ended in a way that says nothing about load."""
        self._end(ticket, {})

    def _end(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        del self._open[bisect_left(self._open, (ticket.began, ticket.number))]
        for unit in ("requests", "tokens"):
            quota = read_quota(headers, unit)
            if quota and (unit not in self._quotas or ticket > self._quotas[unit][1]):
                self._quotas[unit] = quota, ticket

    def _overtaken(self, ticket: Ticket, latency: float) -> int:
        """Requests that are sent close together arrive in any order, since some must first connect."""
        lead = max(latency / 20, min(self._throughput.shortest / 2, _CONNECTING))
        return bisect_left(self._open, (ticket.began - lead,)) if ticket.number > _FIRST else 0

    def _timed_out(self, ticket: Ticket, waited: float) -> None:
        """It stood in a queue, or in a crowd. If later ones were answered at speed, it was only a long reply."""
        queued = ticket.number > self._newest_answered
        crowded = self._throughput.slowdown() > (2 if self._throughput.latency > 0.6 * waited else 3)
        if not ticket.ahead:  # Alone, it was only long; and one at a time would never show more slots.
            self._in_time = max(self._in_time, _LEAST)
        elif queued or crowded:
            self._throughput.doubt(self.limit)
            self._in_time = min(self._in_time, max(ticket.ahead / 2, self._throughput.width if queued else 1))

    def _refused(self) -> None:
        """Some servers refuse a share of requests whatever the load. Over half is a limit."""
        self._refused_share += self._weight()
        if self._refused_share > 0.5 or self._room() < _MOST:
            self._let_in, self._let_in_at = len(self._open), self._clock()
            self._probe = self._next_probe()

    def _next_probe(self) -> float:
        """Refusals may count against the limit, so there are few beside the replies, and fewer if none come."""
        silence = self._clock() - self._throughput.last_reply()
        return min(max(0.001, 4 * self._throughput.gap(), silence / 8), _LONGEST_PROBE)

    def _room(self) -> float:
        """Time adds to it as well as replies, since a limit by the minute lets none in and then many."""
        return self._let_in + (self._clock() - self._let_in_at) / self._probe

    def _weight(self) -> float:
        """Of one request in the share refused, which covers about a round trip."""
        return 1 / max(16, self.limit)
