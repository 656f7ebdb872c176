"""The SDK client, with a deadline, and no secret in anything that it hands on."""

import asyncio
import json
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from math import inf
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urljoin, urlsplit

import aiohttp
import httpx2
import openai
from openai._models import FinalRequestOptions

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
# Making these anew for each request, as the SDK's `post` does, takes a twentieth of a run's time.
_POST = FinalRequestOptions.construct(method="post", url="")
# For the usage that follows the end of a streamed reply.
_SECONDS_FOR_USAGE = 10


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The transport adds the rest. Here every header is handled several times a request."""
        return {"Content-Type": "application/json"}


class Client:
    def __init__(self, access: EndpointOptions, body_secrets: Iterable[str]) -> None:
        self.url = access.public_url()
        self._timeout = access.timeout
        self._context: asyncio.Task[Any] | None = None
        self._credentials = credentials_for(access)
        secrets = sorted({*self._credentials.secrets, *body_secrets}, key=len, reverse=True)
        self._secrets = [secret for secret in secrets if len(secret) >= 4]
        # Anything but a long credential could be an ordinary part of a reply.
        self._keys = [secret for secret in self._credentials.secrets if len(secret) >= 16]
        http = httpx2.AsyncClient(transport=Transport(self.url, self._credentials.headers))
        http.headers.clear()
        self.sdk = _Sdk(
            api_key="unused",  # The transport adds the credentials.
            base_url=self.url,
            default_query=dict(parse_qsl(urlsplit(access.url()).query)),
            max_retries=0,
            timeout=None,
            http_client=http,
        )

    async def post(self, path: str, body: dict[str, Any], stream: Stream) -> Any:
        """The response's JSON or text. Events go through `stream`, asked for or not."""
        deadline = asyncio.timeout(self._timeout)
        try:
            content = await self.guarded(self._send(path, body, stream, deadline), deadline)
        except RequestFault:
            if not stream.whole:
                raise
            content = None
        if content is None or is_stream(content):
            stream.feed(content or b"")
            content = json.dumps(stream.body()).encode()
        return self.decode(content)

    async def _send(
        self, path: str, body: dict[str, Any], stream: Stream, deadline: asyncio.Timeout
    ) -> bytes | None:
        """None if the content has gone to `stream`."""
        # Typed conversion would cost more than all our own work, and so would joining the URL's parts.
        streamed = bool(body.get("stream"))
        options = _POST.model_copy(update={"url": self.url + path, "content": json.dumps(body).encode()})
        request: Any = self.sdk.request
        response = await request(httpx2.Response, options, stream=streamed)
        try:
            if not (streamed and "event-stream" in response.headers.get("content-type", "")):
                return bytes(await response.aread())
            heard = 0, False
            async for chunk in response.aiter_bytes():
                stream.feed(chunk)
                if stream.done:
                    break
                # Only text breaks a silence, since a gateway's keep-alive bytes would hold a dead request for ever.
                if heard != (heard := (stream.size, stream.whole)):
                    seconds = min(self._timeout, _SECONDS_FOR_USAGE if stream.whole else inf)
                    deadline.reschedule(asyncio.get_running_loop().time() + seconds)
            return None
        finally:
            await response.aclose()

    async def context_length(self, model: str) -> float:
        """As Ollama lists it for a loaded model."""
        self._context = self._context or asyncio.create_task(self.look_up(urljoin(self.url, "api/ps")))
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            for loaded in (await self._context)["models"]:
                if loaded["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
                    return int(loaded["context_length"])
        return inf

    async def look_up(self, path: str) -> Any:
        """What a GET gives, or None. For things that are good to know, and that not every server offers."""
        with suppress(RequestFault):
            return self.decode(await self.guarded(self.sdk.get(path, cast_to=bytes), asyncio.timeout(5)))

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

    async def guarded(self, call: Awaitable[T], deadline: asyncio.Timeout | None = None) -> T:
        """One SDK call under a deadline, with whatever goes wrong raised as a RequestFault."""
        deadline = deadline or asyncio.timeout(self._timeout)
        try:
            async with deadline:
                return await call
        except openai.APIStatusError as error:
            response = error.response
            said = self.hide(_json_or_text(response.text))
            raise blame.classify(response.status_code, said, response.headers) from None
        except _BREAKS as error:
            if deadline.expired():  # Connecting can time out too, with the same kind of error.
                message = f"The server was silent for --timeout {self._timeout:g} s."
                raise RequestFault(blame.TIMED_OUT, message) from None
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
                    said = f"{fault.said} The server has no model {model!r}. The nearest it lists: {nearest}."
                    return halt._replace(reason=said)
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
