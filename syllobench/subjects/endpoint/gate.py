"""Lets each request start when the pacer and the budget allow it."""

import asyncio
from collections.abc import Callable

from ..protocol import RunControl
from .pacing import Pacer
from .retries import pause

# The pacer's limit moves with time, and the budget with other runs, and neither tells us.
_TICK = 0.05


class Stopping(Exception):
    """The run began to stop while a request waited for its turn."""


class Gate:
    def __init__(self, pacer: Pacer, run: RunControl) -> None:
        self._pacer = pacer
        self._run = run
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()

    async def enter(self) -> float:
        """First come, first served, and retries queue with the rest. Gives the time to `leave` with."""
        run, pacer = self._run, self._pacer
        async with self._queue:
            while not run.stopping.is_set():
                if run.flight.open >= pacer.limit or not run.affordable():
                    await self.until(lambda: run.flight.open < pacer.limit and run.affordable() > 0)
                elif (seconds := pacer.delay()) > 0:
                    await pause(run, seconds)
                else:
                    return run.flight.begin()
        raise Stopping

    def leave(self, began: float) -> None:
        self._run.flight.end(began)
        self.wake()

    def wake(self) -> None:
        self._changed.set()

    async def until(self, ready: Callable[[], object]) -> None:
        """Or until the run is stopping."""
        while not (ready() or self._run.stopping.is_set()):
            self._changed.clear()
            await self._changed.wait()

    async def tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            self.wake()
