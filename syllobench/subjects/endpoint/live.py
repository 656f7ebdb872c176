"""Asks each question in a request of its own, many at once."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from .. import blame
from ..blame import RequestFault
from ..protocol import Question, Reply, RunControl
from .caller import Caller
from .gate import Gate, Stopping
from .retries import Retries
from .triage import Triage

# The first few requests go ahead of the rest, so that a wrong key costs a handful and not a wave.
_SCOUTS, _HEAD_START = 4, 0.25


class Live:
    def __init__(self, caller: Caller, retries: Retries, run: RunControl) -> None:
        self._caller = caller
        self._retries = retries
        self._run = run
        self._gate = Gate(caller.pacer, run)
        self._triage = Triage(retries, run)
        self._unfinished = 0
        self._faulted = False

    async def answer(self, questions: Sequence[Question]) -> None:
        ticking = asyncio.create_task(self._gate.tick())
        try:
            async with asyncio.TaskGroup() as group:
                for place, question in enumerate(questions):
                    if place == _SCOUTS:
                        await self._wait_for_scouts()
                    await self._gate.until(self._has_room)
                    if self._run.stopping.is_set():
                        break
                    self._unfinished += 1
                    group.create_task(self._ask(place, question))
        finally:
            ticking.cancel()
        self._triage.withdraw_rejections()

    def _has_room(self) -> bool:
        doubtful = self._faulted and not self._retries.successes
        return self._unfinished < self._caller.pacer.limit and not (doubtful and self._unfinished >= _SCOUTS)

    async def _wait_for_scouts(self) -> None:
        """Loading the price list takes about as long as the head start, so it is done here."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_HEAD_START):
                await asyncio.gather(
                    self._gate.until(lambda: self._faulted or self._retries.successes),
                    asyncio.to_thread(self._caller.prices.known),
                )

    async def _ask(self, place: int, question: Question) -> None:
        unlogged: Reply | None = None
        began, successes = 0.0, self._retries.successes

        async def attempt() -> None:
            nonlocal unlogged, began
            while True:
                began = await self._gate.enter()
                dialect = self._caller.wire.dialect
                try:
                    reply, fault = await self._caller.call(question, self._retries.connection)
                    # A failed try that cost nothing is logged only if it proves to be the last.
                    unlogged = reply if fault and not fault.charged else None
                    if not unlogged:
                        self._run.deliver(reply)
                finally:
                    self._gate.leave(began)
                if not fault:
                    return
                self._faulted |= fault.cause is not blame.REPLY_CUT
                if not self._caller.wire.adapt(fault, dialect):
                    raise fault

        try:
            await self._retries.persist(attempt)
        except RequestFault as fault:
            general = self._triage.is_general(place, question, fault, began, successes)
            if general and not self._run.stopping.is_set():
                self._run.stopping.set()
                self._run.stop(await self._retries.connection.explain(fault, self._caller.wire.model))
        except Stopping:
            pass
        if unlogged:
            self._run.deliver(unlogged)
        self._unfinished -= 1
        self._gate.wake()
