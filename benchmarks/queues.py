"""Servers on a virtual clock, and a client that asks them as a run does, under the real limiter."""

import heapq
from collections import deque
from dataclasses import dataclass
from itertools import count
from math import ceil, inf
from random import Random

from syllobench.subjects.endpoint.limiter import Limiter

TRIP = 0.05  # Seconds for a refusal to come back.
TIMEOUT = 900


@dataclass(frozen=True)
class Limit:
    """So many tokens or requests a minute, refilled steadily or all at once."""

    size: float
    unit: str = "tokens"
    headers: bool = True  # Whether a refusal says how long to wait.
    steady: bool = True
    counts_refusals: bool = False


@dataclass(frozen=True)
class Server:
    seconds: float = 20  # The median time of a reply, alone on the server.
    sigma: float = 0  # Of its logarithm.
    slots: float = inf
    queues: bool = True  # Otherwise a full server answers 429.
    batch: float = inf  # With n at work, each is (1 + (n - 1) / batch) ** power times as slow.
    power: float = 1
    proxy: float = inf  # Seconds before a 504.
    carries_on: bool = False  # With requests that nobody waits for any more.
    limit: Limit | None = None
    jitter: float = 0.005  # Requests that are sent within so many seconds arrive in any order.
    noise: float = 0  # The share of requests that get 503 whatever the load.
    load: float = 0  # Seconds to load the model.
    quick: tuple[int, float] = (0, 1)  # How many of the first items are quicker, and by what factor.
    down: tuple[float, float] = (0, 0)  # Between these times, everything gets 503.


@dataclass(frozen=True)
class Result:
    seconds: float
    timed_out: float  # As shares of the requests sent.
    refused: float
    most_in_flight: int


@dataclass(eq=False)
class Request:
    item: int
    tries: int
    began: float = 0
    wait: float = 0
    ended: bool = False


class Clock:
    def __init__(self):
        self.now, self._events, self._order = 0.0, [], count()

    def after(self, seconds, action, *arguments):
        if seconds < inf:
            heapq.heappush(self._events, (self.now + seconds, next(self._order), action, arguments))

    def step(self):
        self.now, _, action, arguments = heapq.heappop(self._events)
        action(*arguments)


class Meter:
    def __init__(self, limit):
        self._limit, self._left, self._at = limit, limit.size, 0.0

    def charge(self, now, tokens):
        """Whether a request is let in, and the wait that a refusal asks for."""
        limit, cost = self._limit, tokens if self._limit.unit == "tokens" else 1
        rate = limit.size / 60
        refill = (now - self._at) * rate if limit.steady else (now // 60 - self._at // 60) * limit.size
        self._left, self._at = min(limit.size, self._left + refill), now
        admitted = self._left >= cost
        if admitted or limit.counts_refusals:
            self._left = max(0, self._left - cost)
        if admitted or not limit.headers:
            return admitted, 0
        return False, ceil((cost - self._left) / rate if limit.steady else 60 - now % 60)


class Slots:
    """Serves in order of arrival. All the requests at work advance at one speed, which the batch sets."""

    def __init__(self, server, clock, finished):
        self._server, self._clock, self._finished = server, clock, finished
        self._queue, self._working, self._order = deque(), [], count()
        self._progress = self._at = self._speed = self._version = 0

    def full(self):
        return len(self._working) >= self._server.slots

    def add(self, request, work):
        self._queue.append((request, work))
        self._advance()

    def abandon(self, request):
        self._queue = deque(entry for entry in self._queue if entry[0] is not request)
        self._working = sorted(entry for entry in self._working if entry[2] is not request)
        self._advance()

    def _advance(self):
        self._progress += (self._clock.now - self._at) * self._speed
        self._at, self._version = self._clock.now, self._version + 1
        while self._queue and not self.full():
            request, work = self._queue.popleft()
            heapq.heappush(self._working, (self._progress + work, next(self._order), request))
        if self._working:
            self._speed = (1 + (len(self._working) - 1) / self._server.batch) ** -self._server.power
            seconds = max(0, self._working[0][0] - self._progress) / self._speed
            self._clock.after(seconds, self._finish, self._version)

    def _finish(self, version):
        if version == self._version:
            request = heapq.heappop(self._working)[2]
            self._advance()
            self._finished(request)


class Run:
    """A request keeps its place while it waits to be retried, and is retried until it is answered."""

    def __init__(self, server, concurrency, seed, items):
        self._server, self._random, self._clock = server, Random(seed), Clock()
        self._limiter = Limiter(concurrency, lambda: self._clock.now)
        self._slots = Slots(server, self._clock, self._answer)
        self._meter = server.limit and Meter(server.limit)
        self._lengths = [
            self._random.lognormvariate(0, server.sigma) / (server.quick[1] if item < server.quick[0] else 1)
            for item in range(items)
        ]
        self._ready = deque()
        self._taken = self._done = self._sent = self._timed_out = self._refused = self._open = self._most = 0

    def finish(self, give_up):
        self._send()
        while self._done < len(self._lengths) and self._clock.now < give_up:
            self._clock.step()
        seconds = self._clock.now if self._done == len(self._lengths) else inf
        return Result(seconds, self._timed_out / self._sent, self._refused / self._sent, self._most)

    def _tokens(self, request):
        return round(600 + 400 * self._lengths[request.item])

    def _send(self, retry=None):
        if retry:
            self._ready.append(retry)
        while self._taken < len(self._lengths) and self._taken - self._done < self._limiter.limit:
            self._ready.append(Request(self._taken, 1))
            self._taken += 1
        while self._ready and self._limiter.has_room:
            request = self._ready.popleft()
            request.began = self._limiter.begin()
            self._sent, self._open = self._sent + 1, self._open + 1
            self._most = max(self._most, self._open)
            self._clock.after(self._random.uniform(0, self._server.jitter), self._arrive, request)

    def _arrive(self, request):
        server, now = self._server, self._clock.now
        admitted, request.wait = self._meter.charge(now, self._tokens(request)) if self._meter else (True, 0)
        faulty = self._random.random() < server.noise or server.down[0] <= now < server.down[1]
        if not admitted or faulty or (self._slots.full() and not server.queues):
            self._refused += 1
            self._clock.after(TRIP, self._retry, request, 503 if faulty else 429)
            return
        self._slots.add(request, server.seconds * self._lengths[request.item] + max(0, server.load - now))
        self._clock.after(min(server.proxy, TIMEOUT), self._time_out, request)

    def _answer(self, request):
        if not request.ended:
            request.ended, self._open, self._done = True, self._open - 1, self._done + 1
            self._limiter.end(request.began)
            self._limiter.answered(request.began)
            self._send()

    def _time_out(self, request):
        if not request.ended:
            self._timed_out += 1
            if not self._server.carries_on:
                self._slots.abandon(request)
            # A model asked again writes another reply, so no item is too long for ever.
            self._lengths[request.item] = self._random.lognormvariate(0, self._server.sigma)
            self._retry(request, 504)

    def _retry(self, request, status):
        request.ended, self._open = True, self._open - 1
        self._limiter.end(request.began)
        if status == 504:
            self._limiter.overloaded(request.began)
        elif status == 429:
            self._limiter.refused(request.began, request.tries, request.wait)
        backoff = min(10, 0.125 * 2 ** min(request.tries, 10)) * self._random.uniform(0.5, 1)
        asked = request.wait * self._random.uniform(1, 1.2)
        self._clock.after(max(backoff, asked), self._send, Request(request.item, request.tries + 1))
        self._send()


def simulate(server, concurrency=None, seed=0, items=1024, give_up=1e6):
    return Run(server, concurrency, seed, items).finish(give_up)
