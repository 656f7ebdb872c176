"""Asks through the Batch API, in waves, without ever submitting a question twice."""

import json
import logging
from collections import Counter, deque
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import uuid4

from openai.types import Batch

from ..protocol import Halt, Question, RunControl
from .connection import Connection
from .faults import Kind, RequestFault, classify
from .ledger import Entry, Ledger
from .prices import Prices
from .wire import Wire, estimate_tokens

_log = logging.getLogger(__name__)

_MAX_LINES, _MAX_BYTES = 50_000, 200_000_000
_TRIES = 4
_ENDED = ("completed", "failed", "expired", "cancelled")


class Batches:
    def __init__(
        self, connection: Connection, wire: Wire, prices: Prices, queue_tokens: int, run: RunControl
    ) -> None:
        self._connection = connection
        self._client = connection.client
        self._wire = wire
        self._prices = prices
        self._queue_tokens = queue_tokens
        self._run = run
        self._ledger = Ledger(run.folder)
        self._unanswered: dict[str, Question] = {}
        self._waiting: deque[str] = deque()
        self._tries: Counter[str] = Counter()

    async def answer(self, questions: Sequence[Question]) -> None:
        self._unanswered = {f"{question.item.id}~{question.round}": question for question in questions}
        submitted = {key for entry in self._ledger.entries for key in entry.keys}
        self._waiting = deque(key for key in self._unanswered if key not in submitted)
        pause = 0.1
        while (self._waiting or self._ledger.entries) and not self._run.stopping.is_set():
            while await self._upload_wave():
                pass
            for entry in list(self._ledger.entries):
                if self._run.stopping.is_set():
                    return
                batch = await self._connection.retrying(partial(self._look_at, entry))
                self._connection.replies += 1
                if batch.status in _ENDED:
                    await self._collect(entry, batch)
                    pause = 0.1
            await self._connection.pause(pause)
            pause = min(60.0, pause * 1.3)

    async def _upload_wave(self) -> bool:
        entries = self._ledger.entries
        if not self._waiting or self._run.stopping.is_set():
            return False
        most = min(_MAX_LINES, self._run.affordable(sum(len(entry.keys) for entry in entries)))
        room = self._queue_tokens - self._ledger.tokens()
        keys: list[str] = []
        tokens = 0
        with TemporaryFile() as file:
            while self._waiting and len(keys) < most:
                body = self._wire.request(self._unanswered[self._waiting[0]])
                request = {"custom_id": self._waiting[0], "method": "POST", "url": self._url(), "body": body}
                line, needed = json.dumps(request).encode() + b"\n", estimate_tokens(body)
                if (keys or entries) and (tokens + needed > room or file.tell() + len(line) > _MAX_BYTES):
                    break
                file.write(line)
                keys.append(self._waiting.popleft())
                tokens += needed
            if not keys:
                return False
            file_id = await self._connection.retrying(partial(self._upload, file))
        # The intent is on disk before the request that costs money.
        self._ledger.add(Entry(tag=uuid4().hex, file_id=file_id, keys=keys, tokens=tokens))
        return True

    def _url(self) -> Any:
        return f"/v1{self._wire.path}"

    async def _upload(self, file: IO[bytes]) -> str:
        file.seek(0)
        upload = self._client.files.create(file=("syllobench.jsonl", file), purpose="batch")
        try:
            return _expect_id(await self._connection.guarded(upload))
        except RequestFault as fault:
            if fault.kind is Kind.NOT_FOUND:
                raise RequestFault(
                    Kind.MISCONFIGURED, "This server has no Batch API. Run without --batch."
                ) from None
            raise

    async def _look_at(self, entry: Entry) -> Batch:
        """The entry's batch. Creating one is not idempotent, so after any earlier try it is searched for."""
        guarded, batches = self._connection.guarded, self._client.batches
        batch: Batch | None = None
        if entry.batch_id:
            batch = await guarded(batches.retrieve(entry.batch_id))
        elif entry.tried:
            batch = await guarded(self._find(entry.tag))
        batch = batch or await self._create(entry)
        if _expect_id(batch) != entry.batch_id:
            entry.batch_id = batch.id
            self._ledger.save()
            _log.warning(
                "Batch %s holds %d requests. It goes on if you stop this command.", batch.id, len(entry.keys)
            )
        return batch

    async def _create(self, entry: Entry) -> Batch:
        entry.tried = True
        self._ledger.save()
        creation = self._client.batches.create(
            input_file_id=entry.file_id,
            endpoint=self._url(),
            completion_window="24h",
            metadata={"syllobench": entry.tag},
        )
        try:
            return await self._connection.guarded(creation)
        except RequestFault as fault:
            if fault.halts or fault.rejects:
                self._ledger.remove(entry)  # Refused outright, so there is nothing to come back for.
            raise

    async def _find(self, tag: str) -> Batch | None:
        async for batch in self._client.batches.list(limit=100):
            if (batch.metadata or {}).get("syllobench") == tag:
                return batch
        return None

    async def _collect(self, entry: Entry, batch: Batch) -> None:
        faults: dict[str, RequestFault] = {}
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            await self._connection.retrying(partial(self._download, file_id, faults))
        left = [key for key in entry.keys if key in self._unanswered]
        self._ledger.remove(entry)

        errors = batch.errors.data or [] if batch.errors else []
        if any(error.code == "token_limit_exceeded" for error in errors):
            if len(left) == 1 and not self._ledger.entries:
                raise RequestFault(Kind.BLOCKED, "The account's batch queue is full.")
            self._queue_tokens = min(self._queue_tokens, entry.tokens + self._ledger.tokens()) // 2
            _log.warning("The queue is full. Going on with at most %d tokens queued.", self._queue_tokens)
            self._waiting.extend(left)
            return
        if batch.status == "cancelled" and left:
            raise RequestFault(Kind.BLOCKED, f"Batch {batch.id} was cancelled.")
        ended = RequestFault(Kind.PASSING, f"Batch {batch.id} ended as {batch.status} without this reply.")
        if errors:
            ended = classify(400, self._connection.decode(errors[0].to_json().encode()), {})
        for key in left:
            fault = faults.get(key, ended)
            if fault.halts or (fault.kind is Kind.REJECTED and len(left) == len(entry.keys) >= 10):
                raise fault
            self._tries[key] += 1
            if fault.passing and self._tries[key] < _TRIES:
                self._run.retries += 1
                self._waiting.append(key)
            else:
                self._run.deliver(fault.reply(self._unanswered.pop(key)))

    async def _download(self, file_id: str, faults: dict[str, RequestFault]) -> None:
        async def read() -> None:
            async with self._client.files.with_streaming_response.content(file_id) as response:
                # Only a newline ends a line: a reply may hold other line separators.
                rest = b""
                async for chunk in response.iter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        self._take(line, faults)
                self._take(rest, faults)

        try:
            await self._connection.guarded(read())
        except RequestFault as fault:
            if fault.kind is not Kind.NOT_FOUND:
                raise
            _log.warning("The server no longer has the results in %s, so they are asked for again.", file_id)

    def _take(self, line: bytes, faults: dict[str, RequestFault]) -> None:
        result = self._connection.decode(line)
        if not isinstance(result, dict) or (key := result.get("custom_id")) not in self._unanswered:
            return
        response = result.get("response") or {"status_code": 500, "body": result.get("error")}
        if response.get("status_code") != 200:
            faults[key] = classify(response.get("status_code") or 500, response.get("body"), {})
            return
        try:
            reply = self._wire.reply(self._unanswered[key], response.get("body"))
        except RequestFault as fault:
            faults[key] = fault
            return
        reply.cost = self._prices.cost(reply, batch=True)
        del self._unanswered[key]
        self._run.deliver(reply)
        if reply.error:
            self._run.stop(Halt(reply.error, misconfigured=True))


def _expect_id(resource: Any) -> str:
    """The SDK hands on a 200 that holds an error or a web page as if it were the resource."""
    if not isinstance(identifier := getattr(resource, "id", None), str):
        raise RequestFault(Kind.PASSING, "HTTP 200 with no file or batch in it.")
    return identifier
