"""The servers: they answer, fail and bill as the scenario says, and keep their own record of it all."""

import asyncio
from collections import Counter, defaultdict
from contextlib import nullcontext
from itertools import accumulate, count
from math import ceil
from random import Random
from typing import NamedTuple

from aiohttp import web

from . import wire
from .batches import Batches
from .model import Try, write
from .scenario import USUAL_TOKENS

PRICE = (100, 1000)  # Dollars for a million tokens in, and out.
USUAL_BILL = 0.35
MISTYPED = "mistyped"
REFUSALS = {
    "outage": (503, "The zeppelin that holds our servers is down"),
    "no credit": (429, "You exceeded your current quota, please check your plan and billing details"),
    "usage limit": (400, "You have reached your specified API usage limits"),
    "no credits": (
        429,
        "Your team has either used all available credits or reached its monthly spending limit",
    ),
    "too large": (429, "Request too large for this model on tokens per min (TPM): Limit 100, Requested 900"),
    "retired": (404, "This model was retired on the first of May, and no longer exists"),
    MISTYPED: (404, "We have never heard of that model"),
    "bad item": (500, "The server had an error while processing your request"),
    "throttle": (429, "Rate limit reached"),
    "busy": (429, "Too many requests at once"),
    "overload": (503, "The server is overloaded"),
    "error": (500, "The server had an error"),
    "quick timeout": (504, "Gateway timeout"),
}
_CODES = {"no credit": "insufficient_quota", "retired": "model_not_found", MISTYPED: "model_not_found"}
_FAULT_SHARE = 0.3
_SECONDS_A_PIECE = 10


class Refusal(NamedTuple):
    command: int
    at: float
    kind: str


class Provider:
    def __init__(self, world, scenario):
        self.world = world
        self.model, self.server = scenario.model, scenario.server
        self.command = 0
        self.trouble = None
        """The event that has befallen this command."""
        self.on_request = lambda: None
        self.tries, self.refusals = [], []
        self.heard = []
        """Each request's server, and all that it held."""
        self._seed = scenario.seed
        self._asked, self._faults = Counter(), Counter()
        self._bad_items, self._arrivals = {}, count()
        self._slots = defaultdict(lambda: asyncio.Semaphore(2))

    def open_server(self):
        """Returns its base URL."""
        app = web.Application(middlewares=[self._front_door])
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/responses", self._complete)
        app.router.add_get("/v1/models", self._models)
        app.add_routes(Batches(self).routes())
        return self.world.serve(app) + "/v1"

    def begin(self, request, body, batched=False):
        """Decides a try's fate. Its dice depend on nothing else that was asked, so shrinking keeps them."""
        attempt = Try(self.command, self.world.now, _base_url(request), body, batched)
        self.tries.append(attempt)
        key = body["model"], body.get("temperature"), attempt.question
        self._asked[key] += 1
        dice = Random(f"{self._seed} {key} {self._asked[key]}")
        # A client that retries must be able to finish, and two long silences in a row are an outage.
        most = 1 if self.server.fault == "silence" else 2
        unlucky = dice.random() < _FAULT_SHARE and self._faults[self.command, key] < most
        if body["model"] == MISTYPED:
            attempt.fault = MISTYPED
        elif self.trouble == "bad item" and self._bad_items.setdefault(self.command, key) == key:
            attempt.fault = "bad item"
        elif self.trouble in REFUSALS and self.trouble != "bad item":
            attempt.fault = self.trouble
        elif self.server.fault and unlucky:
            self._faults[self.command, key] += 1
            attempt.fault = self.server.fault
        return attempt, dice

    def work(self, attempt, dice):
        """The model writes, and the account is billed. Returns the seconds that it takes."""
        write(attempt, self.model, self.server.limited, dice)
        if attempt.fault in ("drop", "blanks", "gateway"):
            attempt.tokens //= 2
        self._bill(attempt)
        return attempt.tokens / USUAL_TOKENS * self.model.seconds * dice.uniform(0.9, 1.1)

    def hand_over(self, attempt):
        if attempt.received is None:
            attempt.received = self.command
            attempt.arrival = next(self._arrivals)
            attempt.stated = attempt.end != "malformed"

    def refusal(self, kind):
        """The status and the body."""
        self.refusals.append(Refusal(self.command, self.world.now, kind))
        status, words = REFUSALS[kind]
        return status, wire.error(f"{words}.", code=_CODES.get(kind))

    def refuse(self, kind):
        status, body = self.refusal(kind)
        return web.json_response(body, status=status, headers={"Retry-After": "1"} if kind == "busy" else {})

    def _bill(self, attempt):
        attempt.bill = (attempt.prompt_tokens * PRICE[0] + attempt.tokens * PRICE[1]) / 1e6
        if attempt.batched:
            attempt.bill /= 2

    @web.middleware
    async def _front_door(self, request, handler):
        self.heard.append(
            (_base_url(request), f"{request.path_qs} {request.raw_headers} {await request.read()}")
        )
        self.on_request()
        if self.trouble == "outage" and handler != self._complete:
            await asyncio.sleep(0.2)
            return self.refuse("outage")
        return await handler(request)

    async def _models(self, request):
        return web.json_response({"data": [{"id": "a-newer-model"}]})

    async def _complete(self, request):
        attempt, dice = self.begin(request, await request.json())
        quirk, slots = self.server.quirk, self._slots[request.host]
        if quirk == "busy" and slots.locked() and not attempt.fault:
            attempt.fault = "busy"
        if attempt.fault in REFUSALS:
            if attempt.fault == "quick timeout":
                self.work(attempt, dice)
            await asyncio.sleep(dice.uniform(0.1, 0.3))
            attempt.turned_away = attempt.fault in ("throttle", "busy")
            return self.refuse(attempt.fault)
        async with slots if quirk in ("queue", "busy") else nullcontext():
            seconds = self.work(attempt, dice)
            try:
                if attempt.fault == "silence":
                    await asyncio.Event().wait()
                if not attempt.body.get("stream"):
                    return await self._answer(request, attempt, seconds)
                response = await self._stream(request, attempt, seconds)
            finally:
                attempt.worked_until = self.world.now
        if quirk == "open stream" and not attempt.fault:
            await asyncio.Event().wait()
        return response

    async def _answer(self, request, attempt, seconds):
        await asyncio.sleep(seconds)
        if attempt.fault:
            request.transport.abort()
            return web.Response()
        self.hand_over(attempt)
        if attempt.end == "malformed":
            return web.json_response(wire.MALFORMED, status=400)
        return web.json_response(wire.whole(attempt))

    async def _stream(self, request, attempt, seconds):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        pieces = ceil(seconds / _SECONDS_A_PIECE)
        for piece in range(pieces):
            await response.write(wire.thinking(attempt, "hmm " * (attempt.tokens // pieces)))
            try:
                await asyncio.sleep(seconds / pieces)
            except asyncio.CancelledError:
                attempt.cut_while_writing = not self.trouble
                attempt.tokens = attempt.tokens * (piece + 1) // pieces
                self._bill(attempt)
                raise
        if attempt.fault == "gateway":
            attempt.stated = True
            await response.write(wire.answering(attempt, "So the") + wire.usage(attempt) + wire.DONE)
        elif attempt.fault == "blanks":
            await response.write(wire.answering(attempt, " ") * 30)
        elif attempt.fault:
            request.transport.abort()
        else:
            self.hand_over(attempt)
            done = b"" if self.server.quirk == "open stream" else wire.DONE
            events = [wire.answering(attempt, piece) for piece in self._pieces(attempt.text)]
            await response.write(b"".join([*events, wire.ending(attempt), done]))
        return response

    def _pieces(self, text):
        pieces = [text[:5], text[5:15], text[15:]]
        return accumulate(pieces) if self.server.quirk == "repeating" else pieces


def _base_url(request):
    return f"http://{request.host}/v1"
