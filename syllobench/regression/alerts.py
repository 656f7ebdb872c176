"""Says the verdicts wherever they were asked for: as text, as JUnit XML, and to a webhook."""

import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import httpx
from tenacity import retry, retry_if_exception_type, retry_if_result, stop_after_attempt, wait_exponential

from ..errors import UsageError
from ..reporting.records.groups import Group
from ..reporting.text.blocks import Block, Heading, show, to_markdown
from ..reporting.text.changes import comparison_blocks, sensitivity
from ..reporting.text.escaping import one_line
from ..reporting.text.money import dollars, usage
from ..reporting.text.remarks import cautions, findings, said_once
from ..reporting.text.terminal import to_terminal
from ..study.settings import WEBHOOK_FORMATS, DeliveryOptions
from ..subjects.endpoint.keys import proxy_for
from .result import EXIT_CODES, CheckResult, worst

# A service is known by its path, since a relay keeps that and not the host.
_PATHS = {
    "slack": r"/services/T\w+/B\w+/|/api/.*webhooks/.+/slack/?$",
    "discord": r"/api/(v\d+/)?webhooks/\d+/[\w-]+/?$",
    "google-chat": r"/v1/spaces/[^/]+/messages/?$",
    "teams": r"/webhookb2/|/workflows/.+/triggers/.+/paths/invoke",
}
# Names and errors come from servers, and chat services act on these marks: <!channel>, @everyone, [text](link).
_LOOKALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "@": "(at)", "[": "(", "]": ")"})
# Discord takes 2,000 characters, and the others more: 4,000 are safe with all of them.
_DISCORD_LIMIT, _LIMIT = 2000, 4000
_NO_PREVIEWS = 4
_UNHEARD = ".unheard"
"""Marks a folder whose last alert was lost, so that the next check does not take it as said."""
_log = logging.getLogger(__name__)


def check_blocks(results: Sequence[CheckResult]) -> list[Block]:
    """A pass takes a few lines. Anything else is shown in full, and first."""
    blocks: list[Block] = []
    for result in _worst_first(results):
        blocks.append(Heading(f"{result.label}: {result.message}"))
        if result.judged:
            blocks += _scores(result)
        if result.new:
            notes = said_once(list(map(Group, result.new)), cautions)
            blocks += [note for note in notes if note not in result.message]
    return blocks


def _worst_first(results: Sequence[CheckResult]) -> list[CheckResult]:
    """Failures, new baselines and passes. Within each, news comes before what is as it was."""
    order = sorted(EXIT_CODES, key=lambda status: status == "pass")
    return sorted(results, key=lambda result: (order.index(result.status), not result.news))


def _scores(result: CheckResult) -> Iterator[Block]:
    new, before = result.new, result.old.accuracies if result.old else {}
    shares = ", ".join(
        f"{name} accuracy {show(share)}%" + (f" (baseline {show(before[name])}%)" if name in before else "")
        for name, share in new.accuracies.items()
    )
    if len(new) > 1:
        yield f"{new[0].manifest.suite}: {shares}." + (f" It cost {dollars(new.cost)}." if new.cost else "")
        yield sensitivity(result.detectable)
        return
    yield f"{shares.capitalize()}. {usage(new[0].spending) or ''}".strip()
    yield from findings(Group(new[0]))
    if result.comparison and result.status != "pass":
        for block in comparison_blocks(result.comparison):
            if not (isinstance(block, str) and block in result.message):
                yield block
    else:
        yield sensitivity(result.detectable)


def _junit(results: Sequence[CheckResult]) -> str:
    suites = Element("testsuites", name="syllobench")
    for result in results:
        suite = SubElement(suites, "testsuite", name=one_line(result.label))
        problems = {"run is complete": None if result.judged else result.message}
        if result.old and not result.recorded:
            problems |= {f"{name} accuracy holds": None for name in result.new.accuracies}
            problems |= {f"{change.accuracy} accuracy holds": result.message for _, change in result.falls}
        problems |= {f"{name} accuracy floor": said for name, said in result.floors.items()}
        for name, problem in problems.items():
            case = SubElement(suite, "testcase", classname=one_line(f"syllobench.{result.label}"), name=name)
            if problem:
                SubElement(case, "failure" if result.judged else "error", message=one_line(problem))
        SubElement(suite, "system-out").text = to_terminal(check_blocks([result]))
    for element in (suites, *suites):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'


def body_of(results: Sequence[CheckResult], format: str) -> dict[str, Any]:
    """A line for each model. The worst is first, since a notification shows one line."""
    lines = [one_line(f"syllobench, {one.label}: {one.message}") for one in _worst_first(results)]
    text = "\n".join(lines).translate(_LOOKALIKES)
    if format == "json":
        return {"text": text, "status": worst(results), "checks": [one.record() for one in results]}
    if format == "discord":
        content = _within(re.sub(r"[\\*_~`|]", r"\\\g<0>", text), _DISCORD_LIMIT)
        return {"content": content, "allowed_mentions": {"parse": []}, "flags": _NO_PREVIEWS}
    if format == "teams":
        body = [{"type": "TextBlock", "text": one, "wrap": True} for one in _within(text).split("\n")]
        schema = "http://adaptivecards.io/schemas/adaptive-card.json"
        card = {"$schema": schema, "type": "AdaptiveCard", "version": "1.2", "body": body}
        kind = "application/vnd.microsoft.card.adaptive"
        return {
            "type": "message",
            "attachments": [{"contentType": kind, "contentUrl": None, "content": card}],
        }
    return {"text": _within(text)}


def _within(text: str, limit: int = _LIMIT) -> str:
    """Counted in UTF-16 units, which is the strictest way that a service counts."""
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * limit else units[: 2 * limit - 6].decode("utf-16-le", "ignore") + "..."


def formats_for(path: str) -> Sequence[str]:
    """The formats to try in turn, for as long as the receiver calls the body bad."""
    return [name for name, pattern in _PATHS.items() if re.search(pattern, path)][:1] or WEBHOOK_FORMATS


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
        _write(options.junit, _junit(results))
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
            for name in [format] if format else formats_for(url.path):
                response = _post(client, url, body_of(results, name))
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
def _post(client: httpx.Client, url: httpx.URL, body: object) -> httpx.Response:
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
    try:
        return httpx.Client(timeout=10, transport=httpx.HTTPTransport(proxy=proxy_for(str(url))))
    except (ValueError, httpx.InvalidURL):
        # Its own message could show the proxy's password.
        raise UsageError("The proxy's URL is not valid, so --webhook cannot use it.") from None
    except OSError as error:
        raise UsageError(
            f"--webhook cannot load the certificates in SSL_CERT_FILE: {error.strerror}."
        ) from None
