"""The SDK client, with a deadline, one layer of retries, and no secret in anything it hands on."""

import asyncio
import json
import logging
import os
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from random import uniform
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import httpx2
import openai
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from ...errors import UsageError
from ..endpoint_options import MAX_CONCURRENCY, EndpointOptions
from ..protocol import Halt, RunControl
from .faults import Kind, RequestFault, classify

T = TypeVar("T")
_log = logging.getLogger(__name__)

_NEEDS_KEY = re.compile(r"(^|\.)(openai\.com|openai\.azure\.com|openrouter\.ai)$")
# Before the first reply, a fault is more likely a mistake than an outage, and nothing is at stake yet.
_TRIES_BEFORE_FIRST_REPLY = {Kind.UNREACHABLE: 3, Kind.PASSING: 7}
# A request that timed out may have been billed.
_MOST_TIMEOUTS = 5


def api_key(access: EndpointOptions) -> str | None:
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("OPENAI_API_KEY holds a space or a character that no key has. Copy it again.")
    host = urlsplit(access.url()).hostname or ""
    if not key and _NEEDS_KEY.search(host) and not {"Authorization", "Api-Key"} & set(access.extra_headers()):
        raise UsageError(
            f"{host} needs a key: set OPENAI_API_KEY. For a local server pass --base-url; "
            "to try syllobench with neither, pass --model builtin/copy."
        )
    return key or None


class _Client(openai.AsyncOpenAI):
    def platform_headers(self) -> dict[str, str]:
        """No server needs these six, and every header is handled several times a request."""
        return {}


class Connection:
    def __init__(self, access: EndpointOptions, run: RunControl) -> None:
        self._access = access
        self._run = run
        self._noticed = 0.0
        self._open = 0
        self.replies = 0
        url, headers, key = urlsplit(access.url()), access.extra_headers(), api_key(access)
        query = dict(parse_qsl(url.query))
        secrets = [
            key,
            url.password,
            *query.values(),
            *(value.rpartition(" ")[2] for value in headers.values()),
        ]
        self._secrets = [secret for secret in secrets if secret and len(secret) >= 4]
        # A short placeholder key could be an ordinary word of a reply.
        self._key = key if key and len(key) >= 16 else None
        self._base = url._replace(query="").geturl().rstrip("/")
        limits = httpx2.Limits(max_connections=MAX_CONCURRENCY, max_keepalive_connections=MAX_CONCURRENCY)
        self.client = _Client(
            api_key=key or "none",
            base_url=self._base,
            default_headers=headers,
            default_query=query,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            # A redirect would carry the user's headers to another host.
            http_client=openai.DefaultAioHttpClient(limits=limits, follow_redirects=False),
        )

    async def post(self, path: str, body: dict[str, Any]) -> tuple[Any, Mapping[str, str]]:
        """The response's JSON or text, and its headers. Typed conversion would cost more than all our own work."""
        # Given a whole URL, the SDK does not take its base apart again for each request.
        request = self.client.post(
            self._base + path, cast_to=httpx2.Response, content=json.dumps(body).encode()
        )
        response = await self.guarded(request)
        return self.decode(response.content), response.headers

    def decode(self, content: bytes) -> Any:
        text = content.decode(errors="replace")
        return _json_or_text(text.replace(self._key, "[hidden]") if self._key else text)

    async def guarded(self, call: Awaitable[T]) -> T:
        """One SDK call under the deadline, with whatever goes wrong raised as a RequestFault."""
        self._open += 1
        try:
            async with asyncio.timeout(self._access.timeout):
                return await call
        except TimeoutError:
            raise RequestFault(
                Kind.TIMED_OUT, f"No reply within --timeout {self._access.timeout:g} s."
            ) from None
        except openai.APIStatusError as error:
            response = error.response
            raise classify(
                response.status_code, _json_or_text(self.hide(response.text)), response.headers
            ) from None
        except (
            openai.APIError,
            httpx2.HTTPError,
            aiohttp.ClientError,
            OSError,
            json.JSONDecodeError,
        ) as error:
            causes: list[BaseException] = [error]
            while cause := causes[-1].__cause__:
                causes.append(cause)
            detail = self.hide(str(causes[-1]) or type(causes[-1]).__name__)[:200]
            if any(
                isinstance(c, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError) for c in causes
            ):
                message = f"Cannot reach {self._access.public_url()} ({detail}). Is the server running?"
                raise RequestFault(Kind.UNREACHABLE, message) from None
            raise RequestFault(Kind.PASSING, f"The connection broke ({detail}).") from None
        finally:
            self._open -= 1

    def hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text

    async def retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeats an attempt through passing faults. Raises the last one if they last, or the run stops."""
        # Most requests succeed at once, and setting up the retries would add a tenth to their cost.
        try:
            return await attempt()
        except RequestFault as first:
            last = first
        counted: list[Kind] = []
        replies = self.replies

        def worth_another(error: BaseException) -> bool:
            nonlocal last, replies
            if not (isinstance(error, RequestFault) and error.passing):
                return False
            # Being throttled while others are served is waiting for a turn, and uses up no try.
            waiting = error.kind is Kind.THROTTLED and (self._open > 0 or self.replies > replies)
            if not (waiting and counted):
                counted.append(error.kind)
            last, replies = error, self.replies
            return not self._hopeless(counted, error.kind)

        def delay(state: RetryCallState) -> float:
            backoff = min(15.0, 0.125 * 2 ** min(state.attempt_number, 10)) * uniform(0.5, 1)
            return max(backoff, last.retry_after * uniform(1, 1.2))

        async def sleep(seconds: float) -> None:
            self._notice(last, seconds)
            if await self.pause(seconds):
                raise last

        async for turn in AsyncRetrying(retry=retry_if_exception(worth_another), wait=delay, sleep=sleep):
            with turn:
                if turn.retry_state.attempt_number == 1:
                    raise last
                result = await attempt()
        return result

    def _hopeless(self, counted: list[Kind], latest: Kind) -> bool:
        tries = self._access.retries + 1
        if not self.replies:
            tries = min(tries, _TRIES_BEFORE_FIRST_REPLY.get(latest, tries))
        return len(counted) >= tries or counted.count(Kind.TIMED_OUT) >= _MOST_TIMEOUTS

    def _notice(self, fault: RequestFault, seconds: float) -> None:
        self._run.retries += 1
        # A server that was never reached gets one message, when the run gives up.
        if time.monotonic() > self._noticed + 5 and (self.replies or fault.kind is not Kind.UNREACHABLE):
            self._noticed = time.monotonic()
            _log.warning("%s Retrying in %.1f s (retry %d of this run).", fault, seconds, self._run.retries)

    async def pause(self, seconds: float) -> bool:
        """Waits, unless the run is stopping, and says whether it is."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._run.stopping.wait(), seconds)
        return self._run.stopping.is_set()

    async def explain(self, fault: RequestFault, model: str) -> Halt:
        """Why the run stops. An unknown model gets the nearest names that the endpoint lists."""
        halt = fault.halt()
        if fault.kind is Kind.NOT_FOUND:
            with suppress(RequestFault, TimeoutError, LookupError, TypeError):
                listing = await asyncio.wait_for(self.guarded(self.client.get("/models", cast_to=bytes)), 5)
                names = [str(entry["id"]) for entry in self.decode(listing)["data"]]
                if names and model not in names:
                    nearest = ", ".join(get_close_matches(model, names, n=5, cutoff=0))
                    return halt._replace(
                        reason=f"The server has no model {model!r}. The nearest it lists: {nearest}."
                    )
        return halt


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
