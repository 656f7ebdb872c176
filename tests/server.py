"""An OpenAI-compatible server on loopback, which tests script."""

import asyncio
import inspect
import json
import re
import threading
from collections import Counter

from aiohttp import web

from syllobench.items.item import Briefing, Item
from syllobench.logic import Statement
from syllobench.tasks import TASKS, Claim, Rules

_LINE = re.compile(r"^\d+\. (All|No|Some) (.+?) are (not )?(.+)\.$", re.M)
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


def solved(prompt):
    """A correct reply, worked out from the prompt's text alone."""
    moods = {("All", ""): "A", ("No", ""): "E", ("Some", ""): "I", ("Some", "not "): "O"}
    statements = tuple(Statement(moods[word, negated], a, b) for word, a, negated, b in _LINE.findall(prompt))
    hints = {"are an argument": "validity", "outer terms": "conclusion", "": "satisfiability"}
    task = TASKS[next(name for hint, name in hints.items() if hint in prompt)]
    rules = Rules("individuals" if '"individuals"' in prompt else "diagram", "may have no members" in prompt)
    return Item("", "", task.typed(statements), Briefing(task, rules), "").correct_reply()


def write_reply(item, satisfiable):
    """A decision with no explanation."""
    return item.task.write(Claim(item.task.decision(satisfiable)), item.rules)


def prompt_of(body):
    """The item's own: the turn after any examples and before any feedback."""
    if "prompt" in body:
        return body["prompt"].rpartition("Question:\n")[2].removesuffix("\n\nAnswer:\n")
    turns = [turn["content"] for turn in body.get("messages", body.get("input")) if turn["role"] == "user"]
    return next((turn for turn in reversed(turns) if not turn.startswith("That reply was checked")), turns[0])


def unexplained(prompt):
    return json.dumps({"decision": json.loads(solved(prompt))["decision"]})


def chat(text, *, finish="stop", model="m-1", usage=USAGE, **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, **message},
    }
    return {"id": "c", "object": "chat.completion", "model": model, "choices": [choice], "usage": usage}


def completion(text, *, finish="stop", model="m-1"):
    return {"model": model, "choices": [{"index": 0, "finish_reason": finish, "text": text}], "usage": USAGE}


def used(read, written, **more):
    return {"prompt_tokens": read, "completion_tokens": written, **more}


def error(status, message="Something went wrong", headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


class Server:
    """Set `behave(body)` to return a reply's text, a JSON body, a response, RESET, or None for a right answer."""

    RESET = object()

    def __init__(self):
        self.behave = lambda body: None
        self.version = "m-1"
        self.models = ["m"]
        self.bodies, self.headers, self.hooks, self.bugs = [], [], [], []
        self.asked = Counter()
        self.in_flight = self.most_in_flight = 0
        self.app = web.Application(client_max_size=2**30, middlewares=[self._catch])
        self.app.router.add_post("/v1/chat/completions", self._complete)
        self.app.router.add_post("/v1/completions", self._complete)
        self.app.router.add_post("/v1/responses", self._complete)
        self.app.router.add_get("/v1/models", self._models)
        self.app.router.add_post("/hook/secret-path", self._hook)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(
            self.app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True
        )
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start())
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @web.middleware
    async def _catch(self, request, handler):
        try:
            return await handler(request)
        except (web.HTTPException, ConnectionError):
            raise
        except Exception as bug:
            self.bugs.append(bug)
            raise

    async def respond(self, body):
        self.bodies.append(body)
        self.asked[prompt_of(body)] += 1
        answer = self.behave(body)
        if inspect.isawaitable(answer):
            answer = await answer
        if answer is None:
            answer = solved(prompt_of(body))
        if isinstance(answer, str):
            answer = (completion if "prompt" in body else chat)(answer, model=self.version)
        return web.json_response(answer) if isinstance(answer, dict) else answer

    async def _complete(self, request):
        self.headers.append(request.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            response = await self.respond(await request.json())
        finally:
            self.in_flight -= 1
        if response is self.RESET:
            request.transport.abort()
            return web.Response()
        return response

    async def _models(self, _):
        return web.json_response({"data": [{"id": name} for name in self.models]})

    async def _hook(self, request):
        self.hooks.append(await request.json())
        return web.Response()
