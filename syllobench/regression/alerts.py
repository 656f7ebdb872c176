"""Sends the verdicts where they were asked to go. A new chat service is one entry in SERVICES."""

import json
import logging
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from tenacity import retry, retry_if_exception_type, retry_if_result, stop_after_attempt, wait_exponential

from ..errors import UsageError
from ..reporting.text.blocks import to_markdown
from ..reporting.text.escaping import one_line
from ..study.check_options import DeliveryOptions
from .result import EXIT_CODES, CheckResult, check_blocks, check_record, to_junit, worst, worst_first

Body = dict[str, Any]

# Names and errors come from servers, and chat services act on these marks: <!channel>, @everyone, [text](link).
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "(at)"})
_LOOKALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "@": "(at)", "[": "(", "]": ")"})
# Discord takes 2,000 characters, and the others more: 4,000 are safe with all of them.
_DISCORD_LIMIT, _LIMIT = 2000, 4000
_NO_PREVIEWS = 4
_UNHEARD = ".unheard"
"""Marks a folder whose last alert was lost, so that the next check does not take it as said."""
_log = logging.getLogger(__name__)


def _lines(results: Sequence[CheckResult]) -> str:
    """The worst first, since a notification shows one line."""
    return "\n".join(one_line(f"syllobench, {one.label}: {one.message}") for one in worst_first(results))


def _within(text: str, limit: int) -> str:
    """Counted in UTF-16 units, which is the strictest way that a service counts."""
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * limit else units[: 2 * limit - 6].decode("utf-16-le", "ignore") + "..."


def _json(results: Sequence[CheckResult]) -> Body:
    text = _lines(results).translate(_ENTITIES)
    return {"text": text, "status": worst(results), "checks": list(map(check_record, results))}


def _slack(results: Sequence[CheckResult]) -> Body:
    return {"text": _within(_lines(results).translate(_ENTITIES), _LIMIT)}


def _discord(results: Sequence[CheckResult]) -> Body:
    text = re.sub(r"[\\*_~`|]", r"\\\g<0>", _lines(results).translate(_LOOKALIKES))
    return {
        "content": _within(text, _DISCORD_LIMIT),
        "allowed_mentions": {"parse": []},
        "flags": _NO_PREVIEWS,
    }


def _google_chat(results: Sequence[CheckResult]) -> Body:
    return {"text": _within(_lines(results).translate(_LOOKALIKES), _LIMIT)}


def _teams(results: Sequence[CheckResult]) -> Body:
    lines = _within(_lines(results).translate(_LOOKALIKES), _LIMIT).split("\n")
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "TextBlock", "text": line, "wrap": True} for line in lines],
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return {"type": "message", "attachments": [attachment]}


class Service(NamedTuple):
    body: Callable[[Sequence[CheckResult]], Body]
    address: str | None
    """Found in its host and path. The path is enough, since a relay keeps it and not the host."""


# Teams is last, since its workflows accept a post before they look at it.
SERVICES = {
    "json": Service(_json, None),
    "slack": Service(
        _slack, r"^hooks\.slack(-gov)?\.com/services/|/services/T\w+/B\w+/|/api/.*webhooks/.+/slack/?$"
    ),
    "discord": Service(_discord, r"^(\w+\.)?discord(app)?\.com/|/api/(v\d+/)?webhooks/\d+/[\w-]+/?$"),
    "google-chat": Service(_google_chat, r"^chat\.googleapis\.com/|/v1/spaces/[^/]+/messages/?$"),
    "teams": Service(
        _teams, r"^[\w.-]+\.webhook\.office\.com/|/webhookb2/|/workflows/.+/triggers/.+/paths/invoke"
    ),
}


def formats_for(host: str, path: str) -> list[str]:
    """The formats to try in turn, for as long as the receiver calls the body bad."""
    named = [name for name, one in SERVICES.items() if one.address and re.search(one.address, host + path)]
    return named[:1] or list(SERVICES)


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
    from ..subjects.endpoint.keys import proxy_for

    try:
        return httpx.Client(timeout=10, transport=httpx.HTTPTransport(proxy=proxy_for(str(url))))
    except (ValueError, httpx.InvalidURL):
        # Its own message could show the proxy's password.
        raise UsageError("The proxy's URL is not valid, so --webhook cannot use it.") from None
    except OSError as error:
        raise UsageError(
            f"--webhook cannot load the certificates in SSL_CERT_FILE: {error.strerror}."
        ) from None
