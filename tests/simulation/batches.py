"""One server's Batch API. A batch is billed when it is made, and goes on whether or not a client waits."""

import asyncio
import json
from email import message_from_bytes
from itertools import count

from aiohttp import web

from . import wire

_TRIP = 0.05
_PENDING_SECONDS = 8
_ACCOUNT_TROUBLES = ("no credit", "usage limit", "no credits")


class Batches:
    def __init__(self, provider):
        self._provider, self._world = provider, provider.world
        self._numbers = count(1)
        self._uploads, self._results, self._batches = {}, {}, {}

    def routes(self):
        return [
            web.post("/v1/files", self._upload),
            web.get("/v1/files/{id}", self._describe),
            web.get("/v1/files/{id}/content", self._download),
            web.delete("/v1/files/{id}", self._delete),
            web.post("/v1/batches", self._create),
            web.get("/v1/batches", self._list),
            web.get("/v1/batches/{id}", self._retrieve),
            web.post("/v1/batches/{id}/cancel", self._retrieve),
        ]

    async def _upload(self, request):
        form = message_from_bytes(
            f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + await request.read()
        )
        text = next(part.get_payload() for part in form.walk() if part.get_filename())
        ready = self._world.now + (_PENDING_SECONDS if self._provider.server.quirk == "pending file" else 0)
        self._uploads[name := f"file-{next(self._numbers)}"] = ready, list(map(json.loads, text.splitlines()))
        return await _reply(self._file(name))

    def _file(self, name):
        pending = name in self._uploads and self._world.now < self._uploads[name][0]
        return {"id": name, "object": "file", "status": "pending" if pending else "processed"}

    async def _describe(self, request):
        name = request.match_info["id"]
        if name not in self._uploads | self._results:
            raise web.HTTPNotFound
        return await _reply(self._file(name))

    async def _download(self, request):
        await asyncio.sleep(_TRIP)
        if (results := self._results.get(request.match_info["id"])) is None:
            raise web.HTTPNotFound
        lines = []
        for key, attempt in results:
            if attempt.fault in _ACCOUNT_TROUBLES or attempt.fault in ("too large", "retired", "mistyped"):
                status, body = self._provider.refusal(attempt.fault)
            elif attempt.fault:
                status, body = self._provider.refusal("error")
            else:
                self._provider.hand_over(attempt)
                status, body = (
                    (400, wire.MALFORMED) if attempt.end == "malformed" else (200, wire.whole(attempt))
                )
            lines.append({"custom_id": key, "response": {"status_code": status, "body": body}, "error": None})
        return web.Response(text="".join(json.dumps(line) + "\n" for line in lines))

    async def _delete(self, request):
        name = request.match_info["id"]
        self._results.pop(name, None)
        return await _reply({"id": name, "object": "file", "deleted": True})

    async def _create(self, request):
        asked = await request.json()
        if self._provider.trouble in _ACCOUNT_TROUBLES:
            await asyncio.sleep(_TRIP)
            return self._provider.refuse(self._provider.trouble)
        if self._file(asked["input_file_id"])["status"] == "pending":
            words = "The input file is not in a processed state. Its status is pending."
            return await _reply(wire.error(words, code="invalidPayload"), status=400)
        good, bad = [], []
        for line in self._uploads[asked["input_file_id"]][1]:
            attempt, dice = self._provider.begin(request, line["body"], batched=True)
            if not attempt.fault:
                self._provider.work(attempt, dice)
            (bad if attempt.fault else good).append((line["custom_id"], attempt))
        ended = {"status": "completed"}
        for field, results in (("output_file_id", good), ("error_file_id", bad)):
            if results:
                ended[field] = f"file-{next(self._numbers)}"
                self._results[ended[field]] = results[::-1]
        name = f"batch-{next(self._numbers)}"
        begun = {"id": name, "object": "batch", "status": "in_progress", **asked}
        self._batches[name] = self._world.now + self._provider.model.seconds / 2, begun, ended
        return await _reply(begun)

    def _batch(self, name):
        ready, begun, ended = self._batches[name]
        return begun | ended if self._world.now >= ready else begun

    async def _retrieve(self, request):
        return await _reply(self._batch(request.match_info["id"]))

    async def _list(self, request):
        batches = [self._batch(name) for name in reversed(self._batches)]
        return await _reply({"object": "list", "data": batches, "has_more": False})


async def _reply(body, status=200):
    """Takes a moment, so that a kill can fall between a deed and the news of it."""
    await asyncio.sleep(_TRIP)
    return web.json_response(body, status=status)
