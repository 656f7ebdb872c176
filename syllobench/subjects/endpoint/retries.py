"""The one layer of retries: how long to wait, when to give up on a request, and when the server is down."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import inf
from random import uniform
from typing import TypeVar, cast

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import RunControl

T = TypeVar("T")
_log = logging.getLogger(__name__)

_BACKOFF = wait_exponential(multiplier=0.25, max=10)
# A server that this command has never reached is more likely mistyped than down.
_SECONDS_TO_FIRST_REACH = 1
_MOST_BILLED = 6


async def pause(run: RunControl, seconds: float) -> None:
    """Waits, unless the run is stopping."""
    with suppress(TimeoutError):
        await asyncio.wait_for(run.stopping.wait(), seconds)


class Retries:
    """Shared by a run's requests, since whether one is worth repeating depends on how the others fare."""

    def __init__(self, most: int, run: RunControl) -> None:
        self.most = most
        self.successes = 0
        self._run = run
        self._failing: set[object] = set()
        """The requests that have failed since the last success."""
        self._failing_since, self._announced_at = inf, -inf

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeats an attempt through the server's faults. Raises the last if they last, or the run stops."""
        successes = self.successes
        try:
            # Most requests succeed at once, and setting up tenacity would add a tenth to their cost.
            result = await attempt()
        except RequestFault as first:
            retrying = AsyncRetrying(
                retry=retry_if_exception(_may_pass),
                wait=_wait,
                stop=_Tries(self, successes),
                before_sleep=self._announce,
                sleep=partial(pause, self._run),
                reraise=True,
            )
            async for turn in retrying:
                with turn:
                    if turn.retry_state.attempt_number == 1:
                        raise first
                    result = await attempt()
        self.successes += 1
        self._failing_since = inf
        self._failing.clear()
        return result

    def is_hopeless(self, state: RetryCallState) -> bool:
        """Whether the run is stopping, or every try has failed for too long. That stops the run as well."""
        fault, now = _fault_of(state), time.monotonic()
        self._failing.add(state)
        # Failures come back sooner than replies, so an older request may yet show that the server is well.
        if fault.oldest:
            patience = blame.OUTAGE_SECONDS * min(1, (self.most + 1) / 12)
            if fault.cause is blame.UNREACHABLE and not self.successes:
                patience = _SECONDS_TO_FIRST_REACH
            if (
                fault.began >= self._failing_since
                and now + state.upcoming_sleep > self._failing_since + patience
            ):
                # One request that keeps failing may be about its item.
                if len(self._failing) > 1:
                    self._run.stop(fault.halt._replace(outage=True))
                return True
            self._failing_since = min(self._failing_since, now)
        return self._run.stopping.is_set()

    def _announce(self, state: RetryCallState) -> None:
        fault, now = _fault_of(state), time.monotonic()
        self._run.retries += 1
        # A server that was never reached gets one message, when the run gives up.
        if now > self._announced_at + 5 and (self.successes or fault.cause is not blame.UNREACHABLE):
            self._announced_at = now
            _log.warning(
                f"{fault} Retrying in {state.upcoming_sleep:.1f} s (retry {self._run.retries} of this run)."
            )


class _Tries:
    """Says when one request has had its tries."""

    def __init__(self, shared: Retries, successes: int) -> None:
        self._shared = shared
        self._successes = successes
        self._used = self._billed = 0

    def __call__(self, state: RetryCallState) -> bool:
        shared, fault = self._shared, _fault_of(state)
        others_answered, self._successes = shared.successes > self._successes, shared.successes
        waiting_its_turn = fault.cause is blame.THROTTLED and (others_answered or not fault.oldest)
        if not (waiting_its_turn and self._used):
            self._used += 1
        if fault.cause.billed and others_answered:
            self._billed += 1
        return shared.is_hopeless(state) or self._used > shared.most or self._billed >= _MOST_BILLED


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, RequestFault) and error.cause.then is Next.RETRY


def _wait(state: RetryCallState) -> float:
    return max(_BACKOFF(state) * uniform(0.5, 1), _fault_of(state).wait * uniform(1, 1.2))


def _fault_of(state: RetryCallState) -> RequestFault:
    return cast(RequestFault, state.outcome and state.outcome.exception())
