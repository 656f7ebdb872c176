"""Sends a check's verdict where it was asked to go."""

import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import httpx
from tenacity import Retrying, stop_after_attempt, wait_exponential

from ..errors import UsageError
from ..reporting.blocks import to_markdown
from ..study.settings import CheckOptions
from .result import CheckResult, check_blocks, to_junit, webhook_body

_log = logging.getLogger(__name__)
_JSON = {"Content-Type": "application/json"}


def require_deliverable(policy: CheckOptions) -> None:
    """Finds a bad destination before the run is paid for."""
    for path in filter(None, (policy.junit, policy.summary)):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"Cannot write to {path}.")
    if policy.webhook:
        try:
            url = httpx.URL(policy.webhook)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise UsageError("--webhook must be an http or https URL.")


def deliver(results: Sequence[CheckResult], policy: CheckOptions) -> None:
    """A destination that fails is reported, and changes neither the verdict nor the other destinations."""
    if all(result.status == "busy" for result in results):
        return  # The job that is still running will report.
    if policy.junit:
        _write(policy.junit, to_junit(results))
    if policy.summary:
        _write(policy.summary, to_markdown(check_blocks(results)))
    if policy.webhook:
        body = json.dumps(webhook_body(results))  # In ASCII: httpx would fail on a lone surrogate.
        try:
            for attempt in Retrying(stop=stop_after_attempt(3), wait=wait_exponential(0.5), reraise=True):
                with attempt:
                    httpx.post(policy.webhook, content=body, headers=_JSON, timeout=10).raise_for_status()
        except httpx.HTTPError as error:
            # The URL is a credential, and httpx puts it in its messages.
            cause = (
                error.response.status_code
                if isinstance(error, httpx.HTTPStatusError)
                else type(error).__name__
            )
            _log.warning(f"The webhook failed ({cause}).")


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        _log.warning(f"Cannot write to {path}: {error.strerror}.")
