"""For anything that a server can do: whose failure it is, whether it may be billed, and what happens next.

Live requests, batches, the Inspect task and the scoring of old logs all read this one table.
"""

import re
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from .protocol import Finish, Halt, Reply

OUTAGE_SECONDS = 90
"""With nothing but failures for this long, the server is down."""
LONGEST_STREAM = 2_000_000
"""In bytes of text."""
# No server has a limit so low that a prompt and its reply come to fewer tokens.
_PLACEHOLDER_USAGE = 256


class Next(Enum):
    SCORE = auto()  # Unreadable and wrong. Asking again would give the model a second chance.
    RETRY = auto()  # Missing if the tries run out.
    LEAVE = auto()  # Missing until the run is resumed.
    REJECT = auto()  # Missing, and reported as a prompt that the server will not take.
    STOP = auto()  # Every item would meet it, and the run can be resumed.
    REFUSE = auto()  # Every item would meet it until the command is changed.


class Cause(NamedTuple):
    name: str
    then: Next
    billed: bool = False
    """Whether it may be billed even when the response gives no usage."""
    overload: bool = False
    statuses: Container[int] = ()
    clue: str = ""
    """A pattern for the error's type, code and message, or for the reason that a reply ended."""
    advice: str = ""
    finish: Finish = "stop"


_ANY, _CLIENT = range(1000), {200, *range(400, 500)} - {429}
_CONTEXT = "Raise the server's context length (in Ollama, OLLAMA_CONTEXT_LENGTH)"
_ADDRESS = "Check --model, and that --base-url ends where /chat/completions begins, often in /v1."

# Of these the first whose status and clue both match is the cause. A row that has no statuses is
# found by looking at the connection or the reply.
# fmt: off
TABLE = (
    NO_CREDIT := Cause("no_credit", Next.STOP, statuses=_ANY,
        clue=r"insufficient_quota|billing_(not_active|hard_limit)|credit.balance|(spend|usage)_limit_exceeded"
             r"|reached your specified api usage limit|used all available credits"),
    QUEUE_FULL := Cause("queue_full", Next.STOP, statuses={400}, clue=r"\btoken_limit_exceeded"),
    BAD_OUTPUT := Cause("bad_output", Next.SCORE, billed=True, statuses=_ANY,
        clue=r"(json_validate|output_parse|tool_use|schema_enforcement)_failed|output that does not match"
             r"|failed to parse input at pos|error parsing tool call|malformed_function_call"
             r"|while expecting start token",
        advice="The model wrote output that the server could not fit to its format."),
    REPEATED := Cause("repeated", Next.SCORE, billed=True, statuses=_ANY,
        clue=r"token repeat limit|^ended: repetition",
        advice="The server ended the reply with no text, as Ollama does when a model keeps repeating itself."),
    DEADLINE := Cause("reasoning_deadline", Next.SCORE, billed=True, statuses=_ANY, finish="length",
        clue=r"reasoning_deadline", advice="The model was still reasoning at its deadline."),
    AT_CAP := Cause("at_cap", Next.SCORE, billed=True, statuses=_CLIENT, finish="length",
        clue=r"output limit was reached"),
    ENDLESS := Cause("endless", Next.SCORE, billed=True, finish="length"),
    CAP_IGNORED := Cause("cap_ignored", Next.REFUSE, billed=True),
    TOOL_CALL := Cause("tool_call", Next.REFUSE, billed=True, statuses={200},
        clue=r"^ended: (tool|function)_(call|use)", advice="syllobench runs no tools, so take them out of --body."),
    FILTERED := Cause("filtered", Next.REJECT, statuses=_CLIENT,
        clue=r"content.(filter|policy|management)|\b(bio|cyber)_policy|moderat|flagged|invalid_prompt|data_inspection_failed"
             r"|^451|content exists risk|safety (reason|system|check)"
             r"|^ended: (safety|recitation|sensitive|prohibited|blocklist|spii|guardrail)"),
    # LM Studio's requests share one context, so a prompt that fits alone can fail beside others.
    CROWDED := Cause("crowded", Next.RETRY, overload=True, statuses=_ANY,
        clue=r"context size has been exceeded", advice=f"{_CONTEXT}, or lower --concurrency."),
    TOO_LARGE := Cause("too_large", Next.REJECT, statuses={413, 429}, clue=r"request too large",
        advice="No wait can make room for it. Lower --max-tokens or --shots, or raise the account's limit."),
    THROTTLED := Cause("throttled", Next.RETRY, statuses={402, 429, 498, 503, 529}),
    TOO_LONG := Cause("too_long", Next.REJECT, statuses={*_CLIENT, 500},
        clue=r"context.(length|size|window)|prompt is too long", advice=f"{_CONTEXT}."),
    GATEWAY_TIMEOUT := Cause("gateway_timeout", Next.RETRY, billed=True, overload=True, statuses={408, 504, 524}),
    TIMED_OUT := Cause("timed_out", Next.RETRY, billed=True, overload=True),
    DROPPED := Cause("dropped", Next.RETRY, billed=True, statuses={499, 502, 520}),
    ABANDONED := Cause("abandoned", Next.LEAVE, billed=True),
    UNREACHABLE := Cause("unreachable", Next.RETRY),
    NEEDS_RESPONSES := Cause("needs_responses", Next.REFUSE, statuses=_CLIENT,
        clue=r"(only|use)\b.{0,40}\b(v1/responses|responses (api|endpoint))", advice="Add --api responses."),
    NEEDS_COMPLETIONS := Cause("needs_completions", Next.REFUSE, statuses=_CLIENT,
        clue=r"not a chat model|provide a chat template",
        advice="Add --api completions for a base model, or else --api responses."),
    NO_ENDPOINT := Cause("no_endpoint", Next.REFUSE, statuses={200}, clue=r"unexpected endpoint", advice=_ADDRESS),
    BROKEN_REPLY := Cause("broken_reply", Next.RETRY, billed=True, statuses={200}),
    MUST_STREAM := Cause("must_stream", Next.REFUSE, statuses=_ANY,
        clue=r"non.?stream|only\b.{0,30}\bstream|(enable|requires?|must (use|set))\b.{0,20}\bstream"
             r"|\bstream(ing)?\b.{0,30}\b(only|required|must be (set to )?.?true|must be enabled)"
             r"|\bstream.{0,2}[=:] ?true"),
    SERVER_ERROR := Cause("server_error", Next.RETRY, statuses={409, 424, 425, 500, *range(502, 1000)}),
    NOT_AGAIN := Cause("not_again", Next.LEAVE),  # x-should-retry: false
    CLOSED := Cause("closed", Next.STOP),  # A very long Retry-After, or a cancelled batch.
    NO_MODEL := Cause("no_model", Next.REFUSE, statuses=_CLIENT,
        clue=r"model_not_found|deploymentnotfound|not a valid model|(unknown|invalid) model"
             r"|model\b.{0,100}(not (found|exist)|been (deprecated|decommissioned|retired)|no longer)",
        advice="Choose another --model."),
    NOT_FOUND := Cause("not_found", Next.REFUSE, statuses={404}, advice=_ADDRESS),
    BAD_KEY := Cause("bad_key", Next.REFUSE, statuses=_CLIENT,
        clue=r"^401|invalid.api.key|api.key.(not.valid|invalid)|incorrect api key"
             r"|(missing|invalid) authorization|pass a valid api key"),
    BAD_FIELD := Cause("bad_field", Next.REFUSE, statuses=_CLIENT,
        clue=r"(unsupported|unknown).(parameter|value)|unrecognized request argument"),
    FORBIDDEN := Cause("forbidden", Next.REJECT, statuses={403},
        advice="Check that the key may use this model."),
    # The server does not say why, so it may be this prompt, one bad node, or the settings.
    REJECTED := Cause("rejected", Next.REJECT, statuses={400, 413, 422}),
    MOVED := Cause("moved", Next.REFUSE, statuses=range(300, 400),
        advice="Redirects are not followed, so that no key goes astray. Give the final address as --base-url."),
    UNUSABLE := Cause("unusable", Next.REFUSE, statuses=_ANY),
)
# fmt: on
CAUSES = {cause.name: cause for cause in TABLE}
ABOUT_THE_PROMPT = (FILTERED, TOO_LONG, TOO_LARGE)
SILENCES = (TIMED_OUT, GATEWAY_TIMEOUT, DROPPED)
"""A request may have been cut for saying nothing, which a stream avoids."""


class RequestFault(Exception):
    """`response` is what the server sent, which may hold usage. `wait` is the seconds that it asks for."""

    def __init__(
        self, cause: Cause, said: str, response: Any = None, wait: float = 0, status: int = 0
    ) -> None:
        super().__init__(f"{said} {cause.advice}".strip())
        self.cause = cause
        self.said = said
        self.response = response
        self.wait = wait
        self.status = status
        self.began = time.monotonic()
        self.oldest = True
        """No request that was sent before this one is still open."""

    @property
    def halt(self) -> Halt:
        misconfigured = self.cause.then in (Next.REFUSE, Next.REJECT) and self.cause is not FILTERED
        return Halt(str(self), misconfigured, outage=self.cause.then is Next.RETRY)

    def mark(self, reply: Reply) -> None:
        """Makes the reply the log's record of this fault."""
        reply.cause = self.cause.name
        if self.cause.then is Next.SCORE:
            reply.text, reply.reasoning = "", reply.text or reply.reasoning
            reply.finish = self.cause.finish
        else:
            reply.error, reply.rejected = str(self), self.cause.then is Next.REJECT


def classify(status: int, response: Any, headers: Mapping[str, str]) -> RequestFault:
    """The fault that an error stands for. `response` is its JSON, or its text."""
    error = response[0] if isinstance(response, list) and response else response
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        error = {"message": re.sub(r"<[^<>]*>", " ", str(error)[:4000]) or " "}
    if status == 200 and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
        status = int(error["code"])  # OpenRouter has sent its 200 by the time a provider fails.
    # OpenRouter wraps the provider's own error.
    wrapped = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    words = " ".join(f"{error.get('message') or error.get('detail') or error} {wrapped or ''}".split())
    cause = _look_up(status, f"{status} {error.get('type')} {error.get('code')} {words[:2000]}")
    words = words[:400]
    said, wait = f"HTTP {status}: {words}".rstrip(".: ") + ".", retry_after(headers)

    if status == 402 and not wait:
        cause = NO_CREDIT
    elif cause.then is Next.RETRY and wait > OUTAGE_SECONDS:
        cause, said = CLOSED, f"{said} The server asks for a wait of {wait / 60:,.0f} minutes."
    elif cause.then is Next.RETRY and headers.get("x-should-retry") == "false":
        cause = NOT_AGAIN
    elif cause in (REJECTED, BAD_FIELD) and re.search(r"response_format|json_schema", words):
        said += " Try without --structured."
    return RequestFault(cause, said, response, wait, status)


def finish_of(ending: str) -> Finish:
    """From what a server or Inspect calls a reply's ending. Raises the fault, if it stands for one."""
    name = ending.lower()
    if re.search(r"length|max_(output_)?tokens|context_window", name):
        return "length"
    cause = _look_up(200, f"ended: {name}")
    if cause is FILTERED:
        raise RequestFault(cause, f"The provider's filter removed the reply ({ending[:80]}).")
    if cause is TOOL_CALL:
        raise RequestFault(cause, "The model called a tool in place of answering.")
    if cause is not BROKEN_REPLY or re.search(r"error|abort|insufficient|fail|cancel|timeout", name):
        raise RequestFault(cause, f"The server broke off its reply ({ending[:80]}).")
    return "refusal" if name == "refusal" else "stop"


def is_general(cause: Cause, *, answered: bool) -> bool:
    """Whether every item would meet it. Once the model has answered, a 404 may be one bad node of a gateway."""
    stray = answered and cause in (NOT_FOUND, NO_MODEL, UNUSABLE)
    return cause.then in (Next.STOP, Next.REFUSE) and not stray


def may_be_billed(reply: Reply) -> bool:
    """Whether the model worked on this try, or may have."""
    cause = CAUSES.get(reply.cause or "")
    return bool(not reply.error or reply.output_tokens or reply.cost or (cause and cause.billed))


def server_limit(reply: Reply, cap: int | None) -> str | None:
    """Names the limit of length at which a reply ended, unless it was the user's own cap."""
    used = reply.output_tokens
    if reply.finish != "length":
        return None
    if reply.cause == DEADLINE.name:
        return "the server's deadline for reasoning"
    if reply.cause == ENDLESS.name:
        return f"syllobench's limit of {LONGEST_STREAM:,} bytes"
    # Servers differ by a few tokens in what they count.
    if cap and (not used or used >= 0.95 * cap - 8 or used + (reply.input_tokens or 0) < _PLACEHOLDER_USAGE):
        return None
    return f"the server's limit of {used:,} tokens" if used else "the server's limit"


def why_no_text(reply: Reply) -> str | None:
    """For a reply that is scored and has nothing to read, when more is known than that."""
    if reply.cause in CAUSES and CAUSES[reply.cause].then is Next.SCORE:
        return CAUSES[reply.cause].advice or None
    if reply.finish != "stop" or reply.text.strip():
        return None
    if reply.reasoning:
        return (
            "The reply is empty: all its text came as reasoning (reasoning_content), which is never scored. "
            "Check the server's reasoning parser."
        )
    return "The reply is empty."


def retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / per_second)
    with suppress(KeyError, ValueError):
        until = datetime.strptime(headers["retry-after"], "%a, %d %b %Y %H:%M:%S GMT")
        return max(0.0, until.replace(tzinfo=UTC).timestamp() - time.time())
    return 0.0


def _look_up(status: int, clues: str) -> Cause:
    clues = clues.lower()
    return next((row for row in TABLE if status in row.statuses and re.search(row.clue, clues)), UNUSABLE)
