"""The body that each chat service takes. A new service is one entry in SERVICES."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..reporting.text.escaping import one_line
from .result import CheckResult, check_record, worst, worst_first

Body = dict[str, Any]

# Names and errors come from servers, and chat services act on these marks: <!channel>, @everyone, [text](link).
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "(at)"})
_LOOKALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "@": "(at)", "[": "(", "]": ")"})
# Discord takes 2,000 characters, and the others more: 4,000 are safe with all of them.
_DISCORD_LIMIT, _LIMIT = 2000, 4000
_NO_PREVIEWS = 4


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
