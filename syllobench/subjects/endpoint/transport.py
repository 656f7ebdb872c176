"""Carries the SDK's requests. Its own aiohttp transport can set no socket option."""

import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2

from ...version import __version__
from .keys import proxy_for

# The SDK fills other headers from OPENAI_* variables whatever the host, so only these are passed on.
_SDK_HEADERS = {b"content-type", b"content-length"}
_OUR_HEADERS = {"Accept-Encoding": "gzip", "User-Agent": f"syllobench/{__version__}"}
# A NAT forgets a connection that is silent while the model thinks. macOS calls the first TCP_KEEPALIVE.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}
# Each layer above holds on to its last block while it waits for the next.
_BLOCK = 16_384


def kept_alive(address: tuple[Any, ...]) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        with suppress(AttributeError, OSError):
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made


class Transport(httpx2.AsyncBaseTransport):
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._headers = {**_OUR_HEADERS, **headers}
        tls = httpx2.create_ssl_context() if urlsplit(url).scheme == "https" else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls, keepalive_timeout=5, socket_factory=kept_alive),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
            cookie_jar=aiohttp.DummyCookieJar(),
            read_bufsize=2**15,
            auto_decompress=False,
            proxy=proxy_for(url),
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {
            name.decode().title(): value.decode()
            for name, value in request.headers.raw
            if name.lower() in _SDK_HEADERS
        }
        response = await self._session.request(
            request.method,
            str(request.url),
            headers={**headers, **self._headers},
            data=(request.content or None)
            if isinstance(request.stream, httpx2.ByteStream)
            else request.stream,
            allow_redirects=False,  # A redirect would carry the user's headers to another host.
        )
        return httpx2.Response(response.status, headers=response.raw_headers, stream=_Download(response))

    async def aclose(self) -> None:
        await self._session.close()


class _Download(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.content.iter_chunked(_BLOCK)

    async def aclose(self) -> None:
        self._response.release()
