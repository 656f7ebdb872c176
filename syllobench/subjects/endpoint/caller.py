"""Makes one live request, and learns from how it ends."""

import time
from collections.abc import Mapping
from typing import Any

from .. import blame
from ..blame import RequestFault
from ..protocol import Question, Reply
from .connection import Connection
from .context import ContextWatch
from .meter import Meter
from .pacing import Pacer
from .prices import Prices
from .stream import Stream
from .wire import Wire

# No gateway gives up on a silent request sooner than this.
_SHORTEST_SILENCE = 0.1


class Caller:
    """It outlives a connection, so what it learns serves every pass of a run."""

    def __init__(self, wire: Wire, prices: Prices, pacer: Pacer) -> None:
        self.wire = wire
        self.prices = prices
        self.pacer = pacer
        self._meter = Meter(prices, wire.cap)
        self._context = ContextWatch(wire.model, prices.host_is_listed)
        self._given_up: set[str] = set()

    async def call(self, question: Question, connection: Connection) -> tuple[Reply, RequestFault | None]:
        request, stream = self.wire.request(question), Stream()
        ticket, began = self.pacer.begin(), time.monotonic()
        response: Any
        headers: Mapping[str, str] = {}
        try:
            response, headers = await connection.post(self.wire.path, request, stream)
        except RequestFault as raised:
            response = raised
        seconds = time.monotonic() - began
        reply, fault = self.wire.outcome(question, response)
        reply.latency = round(seconds, 3)

        if fault and self._shows_load(reply.id, fault, seconds):
            self.pacer.overloaded(ticket, fault.headers)
        elif fault and fault.cause is not blame.REPLY_CUT:
            self.pacer.failed(ticket)
        else:
            tokens = (reply.input_tokens or 0) + (reply.output_tokens or 0)
            self.pacer.answered(ticket, seconds, headers, tokens or None)
            if cut := await self._context.check(question, reply, response, connection):
                (fault := cut).mark(reply)

        self._meter.charge(reply, fault, request, seconds, stream.characters)
        unasked, unpriced = "stream" not in request, reply.cost is None and reply.estimated_cost is None
        # A stream gives its usage only when asked to, and last of all, so a break can take just that.
        if stream.characters and unpriced and (unasked or (self._meter.usual_seconds and not stream.done)):
            self._meter.estimate(reply, request)
        if unasked and (stream.characters or (fault and self._was_cut_for_silence(fault, seconds))):
            self.wire.stream()
        return reply, fault

    def _was_cut_for_silence(self, fault: RequestFault, seconds: float) -> bool:
        slow = seconds > max(_SHORTEST_SILENCE, self._meter.usual_seconds)
        return fault.cause is blame.TOO_SILENT or (
            slow and fault.cause in (blame.GATEWAY_TIMEOUT, blame.DROPPED)
        )

    def _shows_load(self, key: str, fault: RequestFault, seconds: float) -> bool:
        """A gateway that keeps giving up on one item at once says something about that item."""
        if fault.cause in (blame.GATEWAY_TIMEOUT, blame.TOO_SILENT):
            again = key in self._given_up
            self._given_up.add(key)
            return not again or seconds > max(_SHORTEST_SILENCE, self._meter.usual_seconds)
        return fault.cause.overload
