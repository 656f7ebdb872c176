"""Asks each question in a request of its own, many at once."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from ..protocol import Halt, Question, Reply, RunControl
from .connection import Connection
from .faults import Kind, RequestFault
from .pacing import Pacer
from .prices import Prices
from .wire import CAP_FIELDS, Wire

# The first few requests go ahead of the rest, so that a wrong key costs a handful and not a wave.
_SCOUTS, _HEAD_START = 4, 0.25
_REJECTED_IN_A_ROW = 10
_FAILED_IN_A_ROW = 4


class Live:
    def __init__(
        self, connection: Connection, wire: Wire, prices: Prices, pacer: Pacer, run: RunControl
    ) -> None:
        self._connection = connection
        self._wire = wire
        self._prices = prices
        self._pacer = pacer
        self._run = run
        self._in_flight = 0
        self._first_tries = 0
        self._ended = asyncio.Event()
        self._rejected: dict[int, tuple[Question, RequestFault]] = {}
        self._general = False
        self._faulted = False
        self._failed = 0
        self._refused_caps: set[str] = set()

    async def answer(self, questions: Sequence[Question]) -> None:
        async with asyncio.TaskGroup() as group:
            for ticket, question in enumerate(questions):
                if ticket == _SCOUTS and not self._connection.replies:
                    await self._wait_for_scouts()
                while not self._may_begin():
                    self._ended.clear()
                    await self._ended.wait()
                if self._run.stopping.is_set():
                    break
                self._in_flight += 1
                group.create_task(self._ask(ticket, question))

    def _may_begin(self) -> bool:
        doubtful = self._faulted and not self._connection.replies
        limit = min(self._pacer.limit, _SCOUTS) if doubtful else self._pacer.limit
        room = self._in_flight < limit and self._run.affordable(self._in_flight) > 0
        return room or self._run.stopping.is_set()

    async def _wait_for_scouts(self) -> None:
        """Loading the price list takes about as long as the head start, so it is done here."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_HEAD_START):
                await asyncio.gather(self._ended.wait(), asyncio.to_thread(self._prices.known))

    async def _ask(self, ticket: int, question: Question) -> None:
        tries = 0

        async def attempt() -> Reply:
            nonlocal tries
            first = tries == 0
            tries += 1
            self._first_tries += first
            try:
                return await self._request(question)
            finally:
                self._first_tries -= first

        try:
            reply = await self._connection.retrying(attempt)
            self._connection.replies += 1
            self._failed = 0
        except RequestFault as fault:
            general = self._is_streak(ticket, question, fault) if fault.rejects else self._is_outage(fault)
            self._general |= general
            reply = fault.reply(question, for_good=not self._general)
            if general and not self._run.stopping.is_set():
                self._run.stopping.set()
                self._run.stop(await self._connection.explain(fault, self._wire.model))
        self._run.deliver(reply)
        self._in_flight -= 1
        self._ended.set()

    async def _request(self, question: Question) -> Reply:
        wire, cap_fields = self._wire, self._wire.cap_fields
        while (seconds := self._pacer.delay()) > 0 and not await self._connection.pause(seconds):
            pass
        ticket, began = self._pacer.begin(), time.monotonic()
        try:
            body, headers = await self._connection.post(wire.path, wire.request(question))
            reply = wire.reply(question, body)
        except RequestFault as fault:
            self._faulted = True
            if fault.kind in (Kind.THROTTLED, Kind.TIMED_OUT) or fault.status == 504:
                self._pacer.overloaded(ticket, fault.headers)
            else:
                self._pacer.failed(ticket)
            if not fault.passing and self._drop_cap_field(cap_fields, str(fault)):
                return await self._request(question)
            raise
        latency = time.monotonic() - began
        tokens = (reply.input_tokens or 0) + (reply.output_tokens or 0)
        self._pacer.answered(ticket, latency, headers, tokens or None)
        reply.latency, reply.cost = round(latency, 3), self._prices.cost(reply, batch=False)
        return await self._after_overrun(question, reply, cap_fields) if reply.error else reply

    def _drop_cap_field(self, sent: tuple[str, ...], complaint: str) -> bool:
        """Switches to the other name for the cap if the server objects to one. It names the culprit first."""
        named = [field for field in sent if field in complaint]
        if not named or not self._wire.sampling.max_tokens or self._wire.sampling.api != "chat":
            return False
        self._refused_caps.add(min(named, key=complaint.index))
        others = tuple(field for field in CAP_FIELDS if field not in self._refused_caps)
        self._wire.cap_fields = others or sent
        return bool(others)

    async def _after_overrun(self, question: Question, reply: Reply, sent: tuple[str, ...]) -> Reply:
        """Asks again under the cap's other name too, if that is still untried."""
        usable = tuple(field for field in CAP_FIELDS if field not in self._refused_caps)
        if sent == usable or self._wire.sampling.api != "chat":
            self._run.stop(Halt(str(reply.error), misconfigured=True))
            return reply
        self._run.deliver(reply)
        self._wire.cap_fields = usable
        return await self._request(question)

    def _is_streak(self, ticket: int, question: Question, fault: RequestFault) -> bool:
        """Whether rejections are not about their prompts. They come back sooner than replies, so they are
        counted in order of sending."""
        if self._general or (fault.kind is Kind.FILTERED and self._connection.replies):
            return False
        self._rejected[ticket] = question, fault
        first = last = ticket
        while first - 1 in self._rejected:
            first -= 1
        while last + 1 in self._rejected:
            last += 1
        if last - first + 1 < _REJECTED_IN_A_ROW:
            return False
        for asked, earlier in (
            entry for number, entry in self._rejected.items() if first <= number != ticket
        ):
            self._run.deliver(earlier.reply(asked, for_good=False))
        return True

    def _is_outage(self, fault: RequestFault) -> bool:
        """Tells a bad item from a fault that every item would meet."""
        if fault.kind is Kind.CUT_OFF:
            return False
        self._failed += 1
        # Once the model has answered, a 404 may be one bad node behind a gateway.
        stray = fault.kind is Kind.NOT_FOUND and self._connection.replies
        return (fault.halts and not stray) or (self._failed >= _FAILED_IN_A_ROW and not self._first_tries)
