"""Asks through the Batch API, in waves, without ever submitting a question twice."""

import json
import logging
from collections import Counter, deque
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile
from uuid import uuid4

from openai.types import Batch

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import Question, Reply, RunControl
from .batch_api import BatchApi
from .ledger import Ledger, Submission
from .meter import Meter
from .prices import Prices
from .retries import Retries, pause
from .triage import REJECTED_IN_A_ROW
from .wire import Wire, estimate_tokens

_log = logging.getLogger(__name__)

_MAX_LINES, _MAX_BYTES = 50_000, 200_000_000
_TRIES = 4
_ENDED = ("completed", "failed", "expired", "cancelled")

_Failures = dict[str, tuple[Reply, RequestFault]]


class Batches:
    def __init__(
        self, wire: Wire, prices: Prices, queue_tokens: int, retries: Retries, run: RunControl
    ) -> None:
        self._wire = wire
        self._meter = Meter(prices, wire.cap, batch=True)
        self._queue_tokens = queue_tokens
        self._connection = retries.connection
        self._run = run
        self._ledger = Ledger(run.folder)
        self._api = BatchApi(wire.path, self._ledger, retries)
        self._unanswered: dict[str, Question] = {}
        self._waiting: deque[str] = deque()
        self._tries: Counter[str] = Counter()

    async def answer(self, questions: Sequence[Question]) -> None:
        self._unanswered = {f"{question.item.id}~{question.round}": question for question in questions}
        submitted = {key for entry in self._ledger.entries for key in entry.keys}
        self._waiting = deque(key for key in self._unanswered if key not in submitted)
        seconds = 0.1
        while (self._waiting or self._ledger.entries) and not self._run.stopping.is_set():
            while await self._upload_wave():
                pass
            for entry in list(self._ledger.entries):
                if self._run.stopping.is_set():
                    return
                if await self._has_ended(entry):
                    seconds = 0.1
            await pause(self._run, seconds)
            seconds = min(60.0, seconds * 1.3)

    async def _upload_wave(self) -> bool:
        entries = self._ledger.entries
        self._run.flight.queued = sum(len(entry.keys) for entry in entries)
        if not self._waiting or self._run.stopping.is_set():
            return False
        most, room = (
            min(_MAX_LINES, self._run.affordable(batch=True)),
            self._queue_tokens - self._ledger.tokens(),
        )
        keys: list[str] = []
        tokens = 0
        with TemporaryFile() as file:
            while self._waiting and len(keys) < most:
                body = self._wire.request(self._unanswered[self._waiting[0]])
                request = {
                    "custom_id": self._waiting[0],
                    "method": "POST",
                    "url": self._api.url,
                    "body": body,
                }
                line, needed = json.dumps(request).encode() + b"\n", estimate_tokens(body)
                if (keys or entries) and (tokens + needed > room or file.tell() + len(line) > _MAX_BYTES):
                    break
                file.write(line)
                keys.append(self._waiting.popleft())
                tokens += needed
            if not keys:
                return False
            self._run.flight.queued += len(keys)
            file_id = await self._api.upload(file)
        # The intent is on disk before the request that costs money.
        self._ledger.add(Submission(uuid4().hex, file_id, keys, tokens, dialect=list(self._wire.dialect)))
        return True

    async def _has_ended(self, entry: Submission) -> bool:
        try:
            batch = await self._api.look_at(entry)
        except RequestFault as fault:
            if fault.cause is not blame.QUEUE_FULL or entry in self._ledger.entries:
                raise
            self._make_room(entry)
            return True
        if batch is None:
            _log.warning("The server no longer knows batch %s, so it is submitted again.", entry.batch_id)
            self._ledger.remove(entry)
            self._waiting.extend(self._left(entry))
            await self._api.delete(entry.file_id)
        elif batch.status in _ENDED:
            await self._collect(entry, batch)
        return batch is None or batch.status in _ENDED

    def _left(self, entry: Submission) -> list[str]:
        return [key for key in entry.keys if key in self._unanswered]

    def _make_room(self, entry: Submission) -> None:
        if len(self._left(entry)) == 1 and not self._ledger.entries:
            raise RequestFault(blame.QUEUE_FULL, "The account's batch queue is full.")
        self._queue_tokens = min(self._queue_tokens, entry.tokens + self._ledger.tokens()) // 2
        _log.warning("The queue is full. Going on with at most %d tokens queued.", self._queue_tokens)
        self._waiting.extend(self._left(entry))

    async def _collect(self, entry: Submission, batch: Batch) -> None:
        failures: _Failures = {}
        results = batch.output_file_id, batch.error_file_id
        for file_id in filter(None, results):
            await self._api.download(file_id, partial(self._take, failures))
        for reply, fault in failures.values():
            if fault.charged:
                self._run.deliver(reply)
        self._ledger.remove(entry)
        left = self._left(entry)
        # A file with a line that could not be read may be the only copy of a reply.
        await self._api.delete(entry.file_id, *(results if failures.keys() >= set(left) else ()))

        errors = batch.errors.data or [] if batch.errors else []
        faults = [blame.classify(400, self._connection.hide(error.to_dict()), {}) for error in errors]
        if any(fault.cause is blame.QUEUE_FULL for fault in faults):
            self._make_room(entry)
        elif batch.status == "cancelled" and left:
            raise RequestFault(blame.CLOSED, f"Batch {batch.id} was cancelled.")
        elif left:
            ended = RequestFault(
                blame.SERVER_ERROR, f"Batch {batch.id} ended as {batch.status} without this reply."
            )
            ended = _commonest(faults) if faults else ended
            for key in left:
                if key not in failures:
                    failures[key] = self._wire.outcome(self._unanswered[key], ended)[0], ended
            self._settle(entry, failures)

    def _settle(self, entry: Submission, failures: _Failures) -> None:
        """Asks again, gives up on an item, or stops the run, as the live path would."""
        sent = list(self._wire.dialect) if entry.dialect is None else entry.dialect
        adapted = {key for key, (_, fault) in failures.items() if self._wire.adapt(fault, sent)}
        self._waiting.extend(key for key in failures if key in adapted)
        failures = {key: failure for key, failure in failures.items() if key not in adapted}
        if len(failures) == len(entry.keys):
            usual = _commonest([fault for _, fault in failures.values()])
            unexplained = (
                usual.cause in (blame.REJECTED, blame.FORBIDDEN) and len(failures) >= REJECTED_IN_A_ROW
            )
            if unexplained or usual.cause.then in (Next.STOP, Next.REFUSE):
                raise usual
        general = []
        for key, (reply, fault) in failures.items():
            self._tries[key] += 1
            stray = fault.cause in blame.STRAY
            if fault.cause.then is Next.RETRY and self._tries[key] < _TRIES - fault.charged:
                self._run.retries += 1
                self._waiting.append(key)
                continue
            del self._unanswered[key]
            if not fault.charged:
                self._run.deliver(reply)
            if fault.cause.then in (Next.STOP, Next.REFUSE) and not stray:
                general.append(fault)
        if general:
            raise _commonest(general)

    def _take(self, failures: _Failures, line: bytes) -> None:
        result = self._connection.decode(line)
        if not isinstance(result, dict) or (key := result.get("custom_id")) not in self._unanswered:
            return
        response = result.get("response") or {"status_code": 500, "body": result.get("error")}
        body = response.get("body")
        if response.get("status_code") != 200:
            body = blame.classify(response.get("status_code") or 500, self._connection.hide(body), {})
        reply, fault = self._wire.outcome(self._unanswered[key], body)
        self._meter.charge(reply, fault, self._wire.request(self._unanswered[key]))
        if fault:
            failures[key] = reply, fault
        else:
            del self._unanswered[key]
            self._run.deliver(reply)


def _commonest(faults: Sequence[RequestFault]) -> RequestFault:
    """Messages that differ in a line number or a count are of one cause."""
    causes, messages = Counter(fault.cause.name for fault in faults), Counter(map(str, faults))
    return max(faults, key=lambda fault: (causes[fault.cause.name], messages[str(fault)]))
