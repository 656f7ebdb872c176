"""The SDK client, with a deadline, and no secret in anything that it hands on."""

import asyncio
import json
import time
from collections.abc import Awaitable, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import httpx2
import openai

from .. import blame
from ..blame import RequestFault
from ..endpoint_options import EndpointOptions
from ..protocol import Halt
from ..redaction import HIDDEN
from .keys import credentials_for
from .stream import Stream, is_stream
from .transport import Transport

T = TypeVar("T")

_BREAKS = (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, OSError, json.JSONDecodeError)
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The transport adds the rest. Here every header is handled several times a request."""
        return {"Content-Type": "application/json"}


class Connection:
    def __init__(self, access: EndpointOptions, body_secrets: Iterable[str]) -> None:
        self.url = access.public_url()
        self._timeout = access.timeout
        self._open: dict[object, float] = {}
        self._credentials = credentials_for(access)
        secrets = sorted({*self._credentials.secrets, *body_secrets}, key=len, reverse=True)
        self._secrets = [secret for secret in secrets if len(secret) >= 4]
        # Anything but a long credential could be an ordinary part of a reply.
        self._keys = [secret for secret in self._credentials.secrets if len(secret) >= 16]
        http = httpx2.AsyncClient(transport=Transport(self.url, self._credentials.headers))
        http.headers.clear()
        self.client = _Client(
            api_key="unused",  # The transport adds the credentials.
            base_url=self.url,
            default_query=dict(parse_qsl(urlsplit(access.url()).query)),
            max_retries=0,
            timeout=None,
            http_client=http,
        )

    async def post(self, path: str, body: dict[str, Any], stream: Stream) -> tuple[Any, Mapping[str, str]]:
        """The response's JSON or text, and its headers. Events go through `stream`, asked for or not."""
        content, headers = await self.guarded(self._send(path, body, stream))
        if content is None or is_stream(content):
            stream.feed(content or b"")
            content = json.dumps(stream.body()).encode()
        return self.decode(content), headers

    async def _send(
        self, path: str, body: dict[str, Any], stream: Stream
    ) -> tuple[bytes | None, Mapping[str, str]]:
        """The content is None if it has gone to `stream`."""
        # Typed conversion would cost more than all our own work, and so would joining the URL's parts.
        url, content = self.url + path, json.dumps(body).encode()
        if not body.get("stream"):
            response = await self.client.post(url, cast_to=httpx2.Response, content=content)
            return response.content, response.headers
        events = await self.client.post(
            url, cast_to=object, content=content, stream=True, stream_cls=openai.AsyncStream[object]
        )
        async with events:
            response = events.response
            if "event-stream" not in response.headers.get("content-type", ""):
                return await response.aread(), response.headers
            try:
                async for chunk in response.aiter_bytes():
                    stream.feed(chunk)
                    if stream.done:
                        break
            except _BREAKS:
                if not stream.whole:
                    raise
        return None, response.headers

    async def look_up(self, path: str) -> Any:
        """What a GET gives, or None. For things that are good to know, and that not every server offers."""
        with suppress(RequestFault, TimeoutError):
            return self.decode(await asyncio.wait_for(self.guarded(self.client.get(path, cast_to=bytes)), 5))

    def decode(self, content: bytes) -> Any:
        text = content.decode(errors="replace")
        decoded = _json_or_text(_without(self._keys, text))
        is_reply = isinstance(decoded, dict) and not decoded.get("error")
        return decoded if is_reply else self.hide(decoded)

    def hide(self, value: Any) -> Any:
        """For errors, in which servers repeat what they were sent."""
        if isinstance(value, dict):
            return {name: self.hide(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.hide(part) for part in value]
        return _without(self._secrets, value) if isinstance(value, str) else value

    def busy_since(self, moment: float) -> bool:
        """Whether a request that began before then is still open, and so is likely being served."""
        return next(iter(self._open.values()), moment) < moment

    async def guarded(self, call: Awaitable[T]) -> T:
        """One SDK call under the deadline, with whatever goes wrong raised as a RequestFault."""
        self._open[call] = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                return await call
        except TimeoutError:
            raise RequestFault(blame.TIMED_OUT, f"No reply within --timeout {self._timeout:g} s.") from None
        except openai.APIStatusError as error:
            response = error.response
            said = self.hide(_json_or_text(response.text))
            raise blame.classify(response.status_code, said, response.headers) from None
        except _BREAKS as error:
            causes: list[BaseException] = [error]
            while cause := causes[-1].__cause__:
                causes.append(cause)
            last = causes[-1]
            # The text of a proxy's refusal holds the proxy's URL, password and all.
            words = f"{last.status} {last.message}" if isinstance(last, aiohttp.ClientResponseError) else last
            detail = self.hide(str(words) or type(last).__name__)[:200]
            if any(isinstance(cause, _NEVER_SENT) for cause in causes):
                message = f"Cannot reach {self.url} ({detail}). Is the server running?"
                raise RequestFault(blame.UNREACHABLE, message) from None
            raise RequestFault(blame.DROPPED, f"The connection broke ({detail}).") from None
        finally:
            del self._open[call]

    async def explain(self, fault: RequestFault, model: str) -> Halt:
        """Why the run stops, with what to do about a key or a model that the server does not know."""
        halt = fault.halt
        sent_key = "Authorization" in self._credentials.headers
        if fault.cause is blame.BAD_KEY or (fault.cause is blame.FORBIDDEN and not sent_key):
            return halt._replace(reason=f"{fault.said} {self._credentials.advice}")
        if fault.cause in (blame.NO_MODEL, blame.NOT_FOUND):
            with suppress(LookupError, TypeError):
                names = [str(entry["id"]) for entry in (await self.look_up("/models"))["data"]]
                if names and model not in names:
                    nearest = ", ".join(get_close_matches(model, names, n=5, cutoff=0))
                    return halt._replace(
                        reason=f"The server has no model {model!r}. The nearest it lists: {nearest}."
                    )
        return halt


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
