"""Asks through the Batch API, in waves, without ever submitting a question twice."""

import json
import logging
import time
from collections import Counter, deque
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile
from uuid import uuid4

from openai.types import Batch

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import Hold, Question, Reply, RunControl
from .batch_api import BatchApi
from .client import Client
from .cost import estimate_tokens
from .ledger import Submission
from .retries import Retries, pause
from .wire import Wire

_log = logging.getLogger(__name__)

_MAX_LINES, _MAX_BYTES = 50_000, 200_000_000
_TRIES = 4
_ENDED = ("completed", "failed", "expired", "cancelled")
# A batch expires after 24 hours.
_LONGEST_HOURS = 26
# With the time that makes an outage, a poll's wait stays under two minutes.
_LONGEST_POLL = 20

_Failures = dict[str, tuple[Reply, RequestFault]]


class Batches:
    def __init__(
        self, wire: Wire, queue_tokens: int, client: Client, retries: Retries, run: RunControl
    ) -> None:
        self._wire = wire
        self._queue_tokens = queue_tokens
        self._client = client
        self._run = run
        self._api = BatchApi(wire.path, client, retries, run)
        self._ledger = self._api.ledger
        self._unanswered: dict[str, Question] = {}
        self._waiting: deque[str] = deque()
        self._tries: Counter[str] = Counter()
        self._answered = False

    async def answer(self, questions: Sequence[Question]) -> None:
        self._unanswered = {f"{question.item.id}~{question.round}": question for question in questions}
        submitted = {key for entry in self._ledger.entries for key in entry.keys}
        self._waiting = deque(key for key in self._unanswered if key not in submitted)
        progressed = time.monotonic()
        while (self._waiting or self._ledger.entries) and not self._run.stopping.is_set():
            while self._waiting and not self._run.stopping.is_set() and await self._upload_wave():
                progressed = time.monotonic()
            for entry in list(self._ledger.entries):
                if not self._run.stopping.is_set() and await self._has_ended(entry):
                    self._run.release(entry.tag)
                    progressed = time.monotonic()
            waited = time.monotonic() - progressed
            if self._ledger.entries and waited > 3600 * _LONGEST_HOURS:
                raise RequestFault(blame.CLOSED, f"No batch has ended in {_LONGEST_HOURS} hours.")
            await pause(self._run, min(_LONGEST_POLL, 0.1 + waited / 3))

    async def _upload_wave(self) -> bool:
        entry = Submission(uuid4().hex, "", [], 0, dialect=list(self._wire.dialect))
        room, held = self._queue_tokens - self._ledger.tokens(), Hold(0)
        with TemporaryFile() as file:
            while self._waiting and len(entry.keys) < _MAX_LINES:
                question = self._unanswered[key := self._waiting[0]]
                body = self._wire.request(question)
                line = json.dumps({"custom_id": key, "method": "POST", "url": self._api.url, "body": body})
                tokens, hold = estimate_tokens(body), self._wire.hold(question, body)
                full = entry.tokens + tokens > room or file.tell() + len(line) >= _MAX_BYTES
                if (full and (entry.keys or self._ledger.entries)) or not self._run.reserve(entry.tag, hold):
                    break
                file.write(line.encode() + b"\n")
                entry.keys.append(self._waiting.popleft())
                entry.tokens, held = entry.tokens + tokens, held.plus(hold)
            if not entry.keys:
                return False
            entry.file_id = await self._api.upload(file)
        entry.weight, entry.at_most = held.weight, held.at_most
        # The intent is on disk before the request that costs money.
        self._ledger.entries.append(entry)
        self._ledger.save()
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
            await self._settle(entry, {}, RequestFault(blame.DROPPED, "The server lost the batch."), [])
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
        results = list(filter(None, (batch.output_file_id, batch.error_file_id)))
        whole = [await self._api.download(file_id, partial(self._take, failures)) for file_id in results]
        # A file with a line that could not be read may be the only copy of a reply.
        spent = results if failures.keys() >= set(self._left(entry)) else []
        errors = batch.errors.data or [] if batch.errors else []
        faults = [blame.classify(400, self._client.hide(error.to_dict()), {}) for error in errors]
        cause = blame.CLOSED if batch.status == "cancelled" else blame.SERVER_ERROR
        ending = RequestFault(cause, f"Batch {batch.id} ended as {batch.status} without some replies.")
        if not all(whole):
            ending = RequestFault(blame.DROPPED, f"The server lost the results of batch {batch.id}.")
        if any(fault.cause is blame.QUEUE_FULL for fault in faults):
            await self._api.forget(entry, *spent)
            self._make_room(entry)
        else:
            await self._settle(entry, failures, _commonest(faults or [ending]), spent)
            if batch.status == "cancelled" and self._left(entry):
                raise ending

    async def _settle(
        self, entry: Submission, failures: _Failures, ending: RequestFault, spent: list[str]
    ) -> None:
        """Asks again, gives up on an item, or stops the run. `ending` is for the questions that got no line."""
        sent, final = list(self._wire.dialect) if entry.dialect is None else entry.dialect, []
        for key in self._left(entry):
            reply, fault = failures.get(key) or (self._wire.outcome(self._unanswered[key], ending)[0], ending)
            self._tries[key] += 1
            again = self._wire.adapt(fault, sent) or (
                fault.cause.then is Next.RETRY and self._tries[key] < _TRIES
            )
            self._run.deliver(reply)
            if again:
                self._run.retries += 1
                self._waiting.append(key)
            else:
                del self._unanswered[key]
                final.append(fault)
        await self._api.forget(entry, *spent)
        if final and blame.is_general(_commonest(final).cause, answered=self._answered):
            raise _commonest(final)

    def _take(self, failures: _Failures, line: bytes) -> None:
        result = self._client.decode(line)
        if not isinstance(result, dict) or (key := result.get("custom_id")) not in self._unanswered:
            return
        response = result.get("response") or {"status_code": 500, "body": result.get("error")}
        body = response.get("body")
        if response.get("status_code") != 200:
            body = blame.classify(response.get("status_code") or 500, self._client.hide(body), {})
        reply, fault = self._wire.outcome(self._unanswered[key], body)
        if fault:
            failures[key] = reply, fault
        else:
            del self._unanswered[key]
            self._answered = True
            self._run.deliver(reply)


def _commonest(faults: Sequence[RequestFault]) -> RequestFault:
    """Messages that differ in a line number or a count are of one cause."""
    causes, messages = Counter(fault.cause.name for fault in faults), Counter(map(str, faults))
    return max(faults, key=lambda fault: (causes[fault.cause.name], messages[str(fault)]))
