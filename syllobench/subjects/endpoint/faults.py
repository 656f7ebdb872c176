"""Sorts what can go wrong with a request by what should be done about it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from ..protocol import Halt, Question, Reply

LONGEST_WAIT = 900


class Kind(Enum):
    # Worth another try:
    PASSING = auto()
    THROTTLED = auto()
    TIMED_OUT = auto()
    UNREACHABLE = auto()
    # About this prompt alone:
    FAILED = auto()
    FILTERED = auto()
    REJECTED = auto()  # The server does not say why, so this may yet prove to be about every prompt.
    CUT_OFF = auto()
    # About every prompt:
    BLOCKED = auto()
    MISCONFIGURED = auto()
    NOT_FOUND = auto()


_ADVICE = {
    401: "Set OPENAI_API_KEY to a key that this server accepts.",
    403: "Check that the key may use this model.",
    404: "Check --model, and that --base-url ends where /chat/completions begins, often in /v1.",
}
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_not_active|billing_hard_limit|credit.balance|spend_limit_exceeded|usage_limit_exceeded"
)
_BAD_KEY = re.compile(r"invalid.api.key|api.key.(not.valid|invalid)|incorrect api key")
_NO_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|not a valid model|(unknown|invalid) model|model\b.{0,100}not (found|exist)"
)
_ABOUT_PROMPT = re.compile(
    r"content.(filter|policy|management)|moderat|flagged|invalid_prompt|context.(length|size|window)"
)
_BAD_FIELD = re.compile(r"(unsupported|unknown).(parameter|value)|unrecognized request argument")


class RequestFault(Exception):
    def __init__(self, kind: Kind, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.status = 0
        self.headers: Mapping[str, str] = {}

    @property
    def passing(self) -> bool:
        return self.kind in (Kind.PASSING, Kind.THROTTLED, Kind.TIMED_OUT, Kind.UNREACHABLE)

    @property
    def rejects(self) -> bool:
        return self.kind in (Kind.FILTERED, Kind.REJECTED)

    @property
    def halts(self) -> bool:
        return self.kind in (Kind.BLOCKED, Kind.MISCONFIGURED, Kind.NOT_FOUND)

    def reply(self, question: Question, *, for_good: bool = True) -> Reply:
        """What the log records for a question that ended in this fault."""
        reply = Reply(id=question.item.id, round=question.round)
        if self.kind is Kind.CUT_OFF:
            reply.finish = "length"
        else:
            reply.error, reply.rejected = str(self), self.rejects and for_good
        return reply

    def halt(self) -> Halt:
        return Halt(
            str(self), misconfigured=self.rejects or self.kind in (Kind.MISCONFIGURED, Kind.NOT_FOUND)
        )


def classify(status: int, body: Any, headers: Mapping[str, str]) -> RequestFault:
    """The fault that an error response stands for. `body` is its JSON, or its text."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        error = {"message": re.sub(r"<[^<>]*>", " ", str(error)[:4000])}
    if status == 200 and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
        status = int(error["code"])  # OpenRouter has sent its 200 by the time a provider fails.
    said = " ".join(str(error.get("message") or error.get("detail") or error).split())[:400]
    clues = f"{error.get('type')} {error.get('code')} {said}".lower()
    wait = _retry_after(headers)
    kind = _kind(status, clues, wait)
    if kind in (Kind.PASSING, Kind.THROTTLED) and headers.get("x-should-retry") == "false":
        kind = Kind.FAILED

    message = f"HTTP {status}: {said}".rstrip(".: ") + "."
    if wait > LONGEST_WAIT:
        return RequestFault(
            Kind.BLOCKED, f"{message} The server asks for a wait of {wait / 60:,.0f} minutes."
        )
    advice = None if kind is Kind.FILTERED else _ADVICE.get(401 if _BAD_KEY.search(clues) else status)
    if kind in (Kind.REJECTED, Kind.MISCONFIGURED) and re.search(r"response_format|json_schema", clues):
        advice = "Try without --structured."
    fault = RequestFault(kind, f"{message} {advice}" if advice else message, wait)
    fault.status, fault.headers = status, headers
    return fault


def _kind(status: int, clues: str, wait: float) -> Kind:
    if _NO_CREDIT.search(clues) or (status == 402 and not wait):
        return Kind.BLOCKED
    if status in (402, 429, 503, 529):
        return Kind.THROTTLED
    if status in (200, 408, 409, 425, 499) or (status >= 500 and status != 501):
        return Kind.PASSING
    if "output limit was reached" in clues:
        return Kind.CUT_OFF
    if status == 404 or _NO_MODEL.search(clues):
        return Kind.NOT_FOUND
    if _ABOUT_PROMPT.search(clues):
        return Kind.FILTERED
    if status not in (400, 403, 413, 422) or _BAD_KEY.search(clues) or _BAD_FIELD.search(clues):
        return Kind.MISCONFIGURED
    return Kind.REJECTED


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / per_second)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0.0
