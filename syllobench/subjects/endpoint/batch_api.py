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
from ..protocol import RunControl
from .client import Client
from .ledger import Ledger, Submission
from .retries import Retries, pause

T = TypeVar("T")
_log = logging.getLogger(__name__)

_MISSING = (blame.NOT_FOUND, blame.NO_MODEL)
# Believing a stray 404 would mean paying for a batch twice.
_PAUSES_AFTER_404 = (0.2, 0.4, 0.8, 1.6)
_PAUSES_FOR_A_FILE = (0.5, 1, 2, 4, *[10] * 180)


class BatchApi:
    def __init__(self, path: str, client: Client, retries: Retries, run: RunControl) -> None:
        self.url = f"/v1{path}"
        self.ledger = Ledger(run.folder)
        self._client = client
        self._sdk = client.sdk
        self._retries = retries
        self._run = run

    async def upload(self, file: IO[bytes]) -> str:
        create = partial(
            self._resource, self._sdk.files.create, file=("syllobench.jsonl", file), purpose="batch"
        )
        try:
            stored = await self._retries.persist(create)
        except RequestFault as fault:
            if fault.cause not in _MISSING:
                raise
            said = f"{fault.said} This server has no Batch API. Run without --batch."
            raise RequestFault(blame.UNUSABLE, said) from None
        # Azure takes no batch until it has checked the file.
        for seconds in _PAUSES_FOR_A_FILE:
            if str(stored.status) not in ("pending", "running") or self._run.stopping.is_set():
                return str(stored.id)
            await pause(self._run, seconds)
            stored = await self._retries.persist(partial(self._resource, self._sdk.files.retrieve, stored.id))
        raise RequestFault(blame.CLOSED, f"The server is still checking the file {stored.id}.")

    async def look_at(self, entry: Submission) -> Batch | None:
        """The entry's batch, which is created if need be. None if the server has forgotten it."""
        if entry.batch_id:
            batch = await self._unless_gone(
                partial(self._resource, self._sdk.batches.retrieve, entry.batch_id)
            )
            return batch or await self._unless_gone(partial(self._find, entry.tag))
        batch = await self._retries.persist(partial(self._create, entry))
        entry.batch_id = batch.id
        self.ledger.save()
        _log.warning(
            "Batch %s holds %d requests. It goes on if you stop this command.", batch.id, len(entry.keys)
        )
        return batch

    async def download(self, file_id: str, take: Callable[[bytes], None]) -> bool:
        """Hands on each line, perhaps more than once. Says whether the server still had the file."""

        async def read() -> bool:
            async with self._sdk.files.with_streaming_response.content(file_id) as response:
                # Only a newline ends a line: a reply may hold other line separators.
                rest = b""
                async for chunk in response.iter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        take(line)
                take(rest)
            return True

        if await self._unless_gone(lambda: self._client.guarded(read())):
            return True
        if await self._client.look_up(f"/files/{file_id}"):
            raise RequestFault(
                blame.CLOSED, f"The server has the results in {file_id}, and will not send them."
            )
        _log.warning("The server no longer has the results in %s, so they are asked for again.", file_id)
        return False

    async def forget(self, entry: Submission, *results: str) -> None:
        """With its files, since Azure allows an account 500. One that stays behind does the run no harm."""
        self.ledger.entries.remove(entry)
        self.ledger.save()
        for file_id in (entry.file_id, *results):
            with suppress(RequestFault):
                await self._client.guarded(self._sdk.files.delete(file_id), asyncio.timeout(10))

    async def _unless_gone(self, attempt: Callable[[], Awaitable[T]]) -> T | None:
        for seconds in (*_PAUSES_AFTER_404, 0):
            try:
                return await self._retries.persist(attempt)
            except RequestFault as fault:
                if fault.cause not in _MISSING or self._run.stopping.is_set():
                    raise
            await pause(self._run, seconds)
        return None

    async def _resource(self, call: Callable[..., Awaitable[T]], *arguments: Any, **fields: Any) -> T:
        """The SDK hands on a 200 that holds an error or a web page as if it were the file or the batch."""
        resource = await self._client.guarded(call(*arguments, **fields))
        if not isinstance(getattr(resource, "id", None), str):
            raise RequestFault(blame.BROKEN_REPLY, "HTTP 200 with no file or batch in it.")
        return resource

    async def _create(self, entry: Submission) -> Batch:
        """Creating a batch is not idempotent, so after any earlier try it is searched for."""
        if entry.tried and (found := await self._find(entry.tag)):
            return found
        entry.tried = True
        self.ledger.save()
        job = {"input_file_id": entry.file_id, "endpoint": self.url, "metadata": {"syllobench": entry.tag}}
        try:
            return await self._resource(self._sdk.batches.create, completion_window="24h", **job)
        except RequestFault as fault:
            if fault.cause.then not in (Next.RETRY, Next.LEAVE):
                await self.forget(entry)  # Refused outright, so there is nothing to come back for.
            raise

    async def _find(self, tag: str) -> Batch | None:
        async def search() -> Batch | None:
            async for batch in self._sdk.batches.list(limit=100):
                if (batch.metadata or {}).get("syllobench") == tag:
                    return batch
            return None

        return await self._client.guarded(search())
