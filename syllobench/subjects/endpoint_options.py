"""How a server is reached."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..errors import UsageError
from ..options import option, require_range

OPENAI_URL = "https://api.openai.com/v1"
MAX_CONCURRENCY = 1024
_PORTS = {"http": 80, "https": 443}

Server = tuple[str, str, int]
"""A scheme, host and port. Another port is another server, and plain HTTP is not the host that HTTPS vouched for."""


def server_of(url: str) -> Server | None:
    """None if it is not a usable HTTP or HTTPS URL."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _PORTS and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]
    return None


@dataclass(frozen=True, kw_only=True)
class EndpointOptions:
    """How the endpoint is reached. Apart from the URL, it may change when a run is resumed."""

    base_url: str | None = option(
        None, "An OpenAI-compatible endpoint. [env: OPENAI_BASE_URL]", metavar="URL"
    )
    api_key_env: str | None = option(
        None,
        "The environment variable that holds this endpoint's key. [default: OPENAI_API_KEY, for OpenAI only]",
        metavar="NAME",
    )
    headers: tuple[str, ...] = option(
        (),
        "Extra request header, never stored. Repeat for several.",
        flag="--header",
        metavar="'NAME: VALUE'",
    )
    concurrency: int | None = option(None, "Fix the requests in flight. [default: adapt to the server]")
    timeout: float = option(900.0, "The longest that a model may be silent, in seconds.")
    stream: bool = option(False, "Stream replies. [default: only where the server needs it]")
    retries: int = option(11, "Further tries after a fault of the server's.")
    batch: bool = option(False, "Use the Batch API: half the price, up to 24 hours.")
    batch_tokens: int = option(2_000_000, "Most input tokens to have queued in batches.")
    budget: float | None = option(None, "Stop, resumably, before spending more dollars than this.")
    price: str | None = option(
        None, "Dollars per million input and output tokens, in place of the list price.", metavar="IN,OUT"
    )

    def __post_init__(self) -> None:
        require_range("--concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        require_range("--timeout", self.timeout, 0.01, 86_400)
        require_range("--retries", self.retries, 0, 1000)
        require_range("--batch-tokens", self.batch_tokens, 1, 10**12)
        require_range("--budget", self.budget, 0, 10**9)
        if self.stream and self.batch:
            raise UsageError("A batch cannot be streamed. Leave out --stream or --batch.")
        self.extra_headers()
        self.own_prices()

    def url(self) -> str:
        url = (self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).strip().rstrip("/")
        if not server_of(url) or re.search(r"[\x00-\x20]", url):
            raise UsageError("The base URL must look like http://localhost:11434/v1 or https://HOST/v1.")
        return url

    def public_url(self) -> str:
        """The URL without the parts that can hold a credential."""
        parts = urlsplit(self.url())
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def extra_headers(self) -> dict[str, str]:
        headers = {}
        for entry in self.headers:
            if not (match := re.fullmatch(r"([A-Za-z0-9_-]+) *[:=]([ -~]*)", entry.strip())):
                raise UsageError("--header takes 'NAME: VALUE', on one line, in ASCII.")
            headers[match[1].title()] = match[2].strip()
        return headers

    def own_prices(self) -> tuple[float, float] | None:
        if self.price is None:
            return None
        if not (match := re.fullmatch(r"(\d*\.?\d+), *(\d*\.?\d+)", self.price.strip())):
            raise UsageError("--price takes dollars per million input and output tokens, as in 1.25,10.")
        return float(match[1]), float(match[2])
