"""Asks each question in a request of its own, many at once."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import Question, Reply, RunControl
from .client import Client
from .limiter import Limiter
from .retries import Retries
from .stream import Stream
from .wire import Wire

_REJECTED_IN_A_ROW = 10


class _Stopping(Exception):
    """The run began to stop while a request waited for its turn."""


class Live:
    def __init__(
        self, wire: Wire, limiter: Limiter, client: Client, retries: Retries, run: RunControl
    ) -> None:
        self._wire = wire
        self._limiter = limiter
        self._client = client
        self._retries = retries
        self._run = run
        self._queue = asyncio.Lock()
        self._unfinished = self._rejected = 0

    async def answer(self, questions: Sequence[Question]) -> None:
        """A question keeps its place while it waits for another try, so a failing server gets no new ones."""
        async with asyncio.TaskGroup() as group:
            # The price list takes a moment to load, which the wait for the first reply hides.
            group.create_task(asyncio.to_thread(self._wire.prices.known))
            for question in questions:
                while self._unfinished >= self._limiter.limit and not self._run.stopping.is_set():
                    await self._run.next_change()
                if self._run.stopping.is_set():
                    break
                self._unfinished += 1
                group.create_task(self._ask(question))

    async def _ask(self, question: Question) -> None:
        free: Reply | None = None  # A failed try that cost nothing gets a line only if it is the last.

        async def attempt() -> None:
            nonlocal free
            while True:
                reply, fault, dialect = await self._try(question, free.tries + 1 if free else 1)
                free = None if blame.may_be_billed(reply) else reply
                if not free:
                    self._run.deliver(reply)
                self._run.release(question.item.id)
                if not fault:
                    return
                if not self._wire.adapt(fault, dialect):
                    raise fault

        try:
            await self._retries.persist(attempt)
            self._rejected = 0
        except RequestFault as fault:
            if self._ends_the_run(fault) and not self._run.stopping.is_set():
                self._run.stopping.set()
                self._run.stop(await self._client.explain(fault, self._wire.model))
        except _Stopping:
            pass
        if free:
            self._run.deliver(free)
        self._unfinished -= 1
        self._run.release(question.item.id)

    def _ends_the_run(self, fault: RequestFault) -> bool:
        if blame.is_general(fault.cause, answered=self._retries.successes > 0):
            return True
        if fault.cause.then is Next.RETRY or (self._run.answered and fault.cause in blame.ABOUT_THE_PROMPT):
            return False
        self._rejected += 1
        return self._rejected >= _REJECTED_IN_A_ROW and fault.oldest

    async def _try(self, question: Question, tries: int) -> tuple[Reply, RequestFault | None, list[str]]:
        """Makes one request, when the limiter and the budget allow it. Gives the dialect that was sent, too."""
        wire, limiter, run = self._wire, self._limiter, self._run
        async with self._queue:
            while True:
                if run.stopping.is_set():
                    raise _Stopping
                request, dialect = wire.request(question), list(wire.dialect)
                if limiter.has_room and run.reserve(question.item.id, wire.hold(question, request), question):
                    break
                await run.next_change()
        began, stream = limiter.begin(), Stream()
        try:
            response = await self._client.post(wire.path, request, stream)
        except RequestFault as raised:
            response = raised
        reply, fault = wire.outcome(question, response)
        reply.latency, reply.tries = round(time.monotonic() - began, 3), tries
        oldest = limiter.end(began)
        if not fault:
            limiter.answered(began)
            fault = await self._check_context(question, reply, response)
        elif fault.cause is blame.THROTTLED and fault.status < 500:  # A 503 comes however little we ask.
            limiter.refused(began, tries, fault.wait)
        elif fault.cause.overload:
            limiter.overloaded(began)
        if fault:
            fault.began, fault.oldest = began, oldest
        if stream.size or (fault and fault.cause in blame.SILENCES):
            wire.stream()
        return reply, fault, dialect

    async def _check_context(self, question: Question, reply: Reply, body: Any) -> RequestFault | None:
        """Ollama makes room by dropping the start of the prompt without a word, but its counts are true."""
        if not (
            isinstance(body, dict) and body.get("system_fingerprint") == "fp_ollama" and reply.input_tokens
        ):
            return None
        read, context = reply.input_tokens, await self._client.context_length(self._wire.model)
        words = sum(len(turn["content"].split()) for turn in question.item.messages)
        # Hardly any token spans two words.
        if read + (reply.cached_tokens or 0) < 0.9 * words or read >= context - 1:
            fault = RequestFault(blame.TOO_LONG, f"The server cut the prompt: it read only {read:,} tokens.")
            fault.mark(reply)
            return fault
        if read + (reply.output_tokens or 0) > context:
            reply.finish = "length"
        return None
