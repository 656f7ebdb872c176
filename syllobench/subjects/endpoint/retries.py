"""The one layer of retries: how long to wait, and when to give up."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from random import uniform
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import RunControl
from .connection import Connection

T = TypeVar("T")
_log = logging.getLogger(__name__)

# Before the first reply, a fault is more likely a mistake than an outage, and nothing is at stake yet.
_TRIES_BEFORE_FIRST_REPLY, _TRIES_TO_FIRST_REACH = 7, 3
_MOST_CHARGED, _MOST_COSTLY = 5, 3
_MEAN_BACKOFF = 5.5


async def pause(run: RunControl, seconds: float) -> bool:
    """Waits, unless the run is stopping, and says whether it is."""
    with suppress(TimeoutError):
        await asyncio.wait_for(run.stopping.wait(), seconds)
    return run.stopping.is_set()


class Retries:
    """Shared by a run's requests, since whether one is worth repeating depends on how the others fare."""

    def __init__(self, most: int, connection: Connection, run: RunControl) -> None:
        self.most = most
        self.connection = connection
        self.run = run
        self.successes = 0
        self.failing: set[object] = set()
        """The requests that have failed since the last success."""
        self._failures = 0
        self._failing_since = self._noticed = 0.0

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeats an attempt through the server's faults. Raises the last if they last, or the run stops."""
        tries = _Tries(self)
        try:
            # Most requests succeed at once, and setting up tenacity would add a tenth to their cost.
            result = await attempt()
        except RequestFault as fault:
            if not tries.worth_another(fault):
                raise
            await tries.wait()
            async for turn in AsyncRetrying(retry=retry_if_exception(tries.worth_another), sleep=tries.wait):
                with turn:
                    result = await attempt()
        self.successes += 1
        self._failures = 0
        self.failing.clear()
        return result

    @property
    def down(self) -> bool:
        """Nothing has succeeded for as many tries, and as long, as one request would be given."""
        return (
            self._failures > self.most and time.monotonic() > self._failing_since + _MEAN_BACKOFF * self.most
        )

    def failed(self, request: object) -> None:
        self.failing.add(request)
        if not self._failures:
            self._failing_since = time.monotonic()
        self._failures += 1

    def announce(self, fault: RequestFault, seconds: float) -> None:
        self.run.retries += 1
        # A server that was never reached gets one message, when the run gives up.
        if time.monotonic() > self._noticed + 5 and (self.successes or fault.cause is not blame.UNREACHABLE):
            self._noticed = time.monotonic()
            _log.warning("%s Retrying in %.1f s (retry %d of this run).", fault, seconds, self.run.retries)


class _Tries:
    """Of one request."""

    def __init__(self, shared: Retries) -> None:
        self._shared = shared
        self._faults: list[RequestFault] = []
        self._counted = 0
        self._last_end, self._successes_then = time.monotonic(), shared.successes

    def worth_another(self, fault: BaseException) -> bool:
        if not (isinstance(fault, RequestFault) and fault.cause.then is Next.RETRY):
            return False
        shared, throttled = self._shared, fault.cause is blame.THROTTLED
        shared.failed(self)
        # A refusal comes quickly, so only a request that outlasts a whole try of ours shows service.
        serving = shared.successes > self._successes_then or shared.connection.busy_since(self._last_end)
        self._last_end, self._successes_then = time.monotonic(), shared.successes
        # Being throttled while others are served is waiting for a turn, and uses up no try.
        self._counted += not (throttled and serving and self._faults)
        self._faults.append(fault)

        allowed = shared.most + 1
        if not shared.successes and not fault.cause.overload:
            unreached = fault.cause is blame.UNREACHABLE
            allowed = min(allowed, _TRIES_TO_FIRST_REACH if unreached else _TRIES_BEFORE_FIRST_REPLY)
        # A fault that is about this item comes back the same way. Mixed faults are the server's bad day.
        alike = [one for one in self._faults if one.cause is fault.cause]
        return (
            self._counted < allowed
            and sum(one.charged for one in alike) < _MOST_CHARGED
            and sum(one.costly for one in alike) < _MOST_COSTLY
            and (serving or not shared.down)
        )

    async def wait(self, _: float = 0) -> None:
        fault = self._faults[-1]
        backoff = min(15.0, 0.125 * 2 ** min(len(self._faults), 10)) * uniform(0.5, 1)
        seconds = max(backoff, blame.retry_after(fault.headers) * uniform(1, 1.2))
        self._shared.announce(fault, seconds)
        if await pause(self._shared.run, seconds):
            raise fault
