"""Sends the verdicts of a check where they were asked to go."""

import json
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import httpx
from tenacity import retry, retry_if_exception_type, retry_if_result, stop_after_attempt, wait_exponential

from ..errors import UsageError
from ..reporting.text.blocks import to_markdown
from ..study.check_options import DeliveryOptions
from .alerts import SERVICES, Body, formats_for
from .result import EXIT_CODES, CheckResult, check_blocks, to_junit, worst

_log = logging.getLogger(__name__)
_UNHEARD = ".unheard"
"""Marks a folder whose last alert was lost, so that the next check does not take it as said."""


def require_deliverable(options: DeliveryOptions) -> None:
    """Finds a bad destination before the run is paid for."""
    for path in filter(None, (options.junit, options.summary)):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"Cannot write to {path}.")
    if options.webhook:
        _client(_address(options.webhook)).close()


def deliver(results: Sequence[CheckResult], options: DeliveryOptions, home: Path | None = None) -> None:
    """A destination that fails is reported, and changes neither the verdict nor the other destinations."""
    if all(result.status == "busy" for result in results):
        return  # The job that is still running will report.
    if options.junit:
        _write(options.junit, to_junit(results))
    if options.summary:
        _write(options.summary, to_markdown(check_blocks(results)))
    unheard = home / _UNHEARD if home and options.notify == "change" else None
    wanted = {
        "always": True,
        "failure": EXIT_CODES[worst(results)] > 0,
        "change": any(result.news for result in results) or bool(unheard and unheard.exists()),
    }
    if options.webhook and wanted[options.notify]:
        heard = _alert(results, options.webhook, options.webhook_format)
        if unheard:
            with suppress(OSError):
                unheard.unlink(missing_ok=True) if heard else unheard.touch()


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        _log.warning(f"Cannot write to {path}: {error.strerror}.")


def _alert(results: Sequence[CheckResult], webhook: str, format: str | None) -> bool:
    try:
        url = _address(webhook)
        with _client(url) as client:
            for name in [format] if format else formats_for(url.host, url.path):
                response = _post(client, url, SERVICES[name].body(results))
                if response.status_code != httpx.codes.BAD_REQUEST:
                    break
    except UsageError:
        return False  # It is the very error that is being reported.
    except (httpx.HTTPError, OSError, ValueError) as error:
        # The URL is a credential, and httpx puts it in its messages.
        _log.warning(f"The webhook failed ({type(error).__name__}).")
        return False
    if not response.is_success:
        _log.warning(f"The webhook failed ({response.status_code}).")
    return response.is_success


@retry(
    retry=retry_if_exception_type(httpx.TransportError)
    | retry_if_result(lambda response: response.is_server_error or response.status_code in (408, 429)),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.5),
    retry_error_callback=lambda state: state.outcome and state.outcome.result(),
)
def _post(client: httpx.Client, url: httpx.URL, body: Body) -> httpx.Response:
    # In ASCII: httpx would fail on a lone surrogate.
    return client.post(url, content=json.dumps(body), headers={"Content-Type": "application/json"})


def _address(webhook: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(webhook.strip())
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 2**16:
            return url
    raise UsageError("--webhook must be an http or https URL.")


def _client(url: httpx.URL) -> httpx.Client:
    """Through the proxy that a model's requests would take. Left to itself, httpx fails on any it cannot use."""
    from ..subjects.endpoint.transport import proxy_for

    try:
        return httpx.Client(timeout=10, transport=httpx.HTTPTransport(proxy=proxy_for(str(url))))
    except (ValueError, httpx.InvalidURL):
        # Its own message could show the proxy's password.
        raise UsageError("The proxy's URL is not valid, so --webhook cannot use it.") from None
    except OSError as error:
        raise UsageError(
            f"--webhook cannot load the certificates in SSL_CERT_FILE: {error.strerror}."
        ) from None
