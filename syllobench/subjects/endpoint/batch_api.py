"""The Batch API's calls, each made safe to repeat."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, TypeVar

from openai.types import Batch

from .. import blame
from ..blame import Next, RequestFault
from .ledger import Ledger, Submission
from .retries import Retries, pause

T = TypeVar("T")
_log = logging.getLogger(__name__)

_MISSING = (blame.NOT_FOUND, blame.NO_MODEL)
# Believing a stray 404 would mean paying for a batch twice.
_PAUSES_AFTER_404 = (0.2, 0.4, 0.8, 1.6)


class BatchApi:
    def __init__(self, path: str, ledger: Ledger, retries: Retries) -> None:
        self.url: Any = f"/v1{path}"
        self._ledger = ledger
        self._retries = retries
        self._client = retries.connection.client
        self._guarded = retries.connection.guarded

    async def upload(self, file: IO[bytes]) -> str:
        async def attempt() -> str:
            file.seek(0)
            upload = self._client.files.create(file=("syllobench.jsonl", file), purpose="batch")
            return _expect_id(await self._guarded(upload))

        try:
            return await self._retries.persist(attempt)
        except RequestFault as fault:
            if fault.cause in _MISSING:
                raise RequestFault(
                    blame.UNUSABLE, "This server has no Batch API. Run without --batch."
                ) from None
            raise

    async def look_at(self, entry: Submission) -> Batch | None:
        """The entry's batch, which is created if need be. None if the server has forgotten it."""
        if entry.batch_id:
            batch = await self._unless_gone(partial(self._retrieve, entry.batch_id))
            return batch or await self._unless_gone(lambda: self._guarded(self._find(entry.tag)))
        batch = await self._retries.persist(partial(self._create, entry))
        entry.batch_id = batch.id
        self._ledger.save()
        _log.warning(
            "Batch %s holds %d requests. It goes on if you stop this command.", batch.id, len(entry.keys)
        )
        return batch

    async def download(self, file_id: str, take: Callable[[bytes], None]) -> None:
        """Hands on each line, perhaps more than once."""

        async def read() -> bool:
            async with self._client.files.with_streaming_response.content(file_id) as response:
                # Only a newline ends a line: a reply may hold other line separators.
                rest = b""
                async for chunk in response.iter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        take(line)
                take(rest)
            return True

        if await self._unless_gone(lambda: self._guarded(read())):
            return
        if await self._retries.connection.look_up(f"/files/{file_id}"):
            raise RequestFault(
                blame.CLOSED, f"The server has the results in {file_id}, and will not send them."
            )
        _log.warning("The server no longer has the results in %s, so they are asked for again.", file_id)

    async def delete(self, *file_ids: str | None) -> None:
        """Azure allows an account 500 files. One that stays behind does the run no harm."""
        for file_id in filter(None, file_ids):
            with suppress(RequestFault, TimeoutError):
                await asyncio.wait_for(self._guarded(self._client.files.delete(file_id)), 10)

    async def _unless_gone(self, attempt: Callable[[], Awaitable[T]]) -> T | None:
        for seconds in (*_PAUSES_AFTER_404, 0):
            try:
                return await self._retries.persist(attempt)
            except RequestFault as fault:
                if fault.cause not in _MISSING or await pause(self._retries.run, seconds):
                    raise
        return None

    async def _retrieve(self, batch_id: str) -> Batch:
        _expect_id(batch := await self._guarded(self._client.batches.retrieve(batch_id)))
        return batch

    async def _create(self, entry: Submission) -> Batch:
        """Creating a batch is not idempotent, so after any earlier try it is searched for."""
        if entry.tried and (found := await self._guarded(self._find(entry.tag))):
            return found
        entry.tried = True
        self._ledger.save()
        creation = self._client.batches.create(
            input_file_id=entry.file_id,
            endpoint=self.url,
            completion_window="24h",
            metadata={"syllobench": entry.tag},
        )
        try:
            _expect_id(batch := await self._guarded(creation))
        except RequestFault as fault:
            if fault.cause.then not in (Next.RETRY, Next.LEAVE):
                self._ledger.remove(entry)  # Refused outright, so there is nothing to come back for.
                await self.delete(entry.file_id)
            raise
        return batch

    async def _find(self, tag: str) -> Batch | None:
        async for batch in self._client.batches.list(limit=100):
            if (batch.metadata or {}).get("syllobench") == tag:
                return batch
        return None


def _expect_id(resource: Any) -> str:
    """The SDK hands on a 200 that holds an error or a web page as if it were the resource."""
    if not isinstance(identifier := getattr(resource, "id", None), str):
        raise RequestFault(blame.BROKEN_REPLY, "HTTP 200 with no file or batch in it.")
    return identifier
