"""For anything that a server can do: whose failure it is, whether it may be billed, and what happens next.

Live requests, batches, the Inspect task and the scoring of old logs all read this one table.
"""

import re
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from .protocol import Finish, Halt, Reply

LONGEST_WAIT = 900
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
    whose: Literal["model", "server", "user"]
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

# Of these the first whose status and clue both match is the cause. A row that has no statuses is
# found by looking at the connection or the reply.
# fmt: off
TABLE = (
    NO_CREDIT := Cause("no_credit", "user", Next.STOP, statuses=_ANY,
        clue=r"insufficient_quota|billing_(not_active|hard_limit)|credit.balance|(spend|usage)_limit_exceeded"),
    QUEUE_FULL := Cause("queue_full", "server", Next.STOP, statuses={400}, clue=r"\btoken_limit_exceeded"),
    BAD_OUTPUT := Cause("bad_output", "model", Next.SCORE, billed=True, statuses=_ANY,
        clue=r"(json_validate|output_parse|tool_use)_failed|output that does not match|failed to parse input at pos"
             r"|error parsing tool call|malformed_function_call|while expecting start token",
        advice="The model wrote output that the server could not fit to its format."),
    REPEATED := Cause("repeated", "model", Next.SCORE, billed=True, statuses=_ANY,
        clue=r"token repeat limit|^ended: repetition",
        advice="The server ended the reply with no text, as Ollama does when a model keeps repeating itself."),
    DEADLINE := Cause("reasoning_deadline", "model", Next.SCORE, billed=True, statuses=_ANY, finish="length",
        clue=r"reasoning_deadline", advice="The model was still reasoning at its deadline."),
    AT_CAP := Cause("at_cap", "model", Next.SCORE, billed=True, statuses=_CLIENT, finish="length",
        clue=r"output limit was reached"),  # But see `cut_by_server`.
    REPLY_CUT := Cause("reply_cut", "server", Next.LEAVE, billed=True,
        advice=f"{_CONTEXT} or its output limit, or make a cap a condition of the run with --max-tokens."),
    PROMPT_CUT := Cause("prompt_cut", "server", Next.STOP, billed=True,
        advice=f"{_CONTEXT}. If the prompt alone fits, --max-tokens can keep the reply within the rest."),
    CAP_IGNORED := Cause("cap_ignored", "server", Next.REFUSE, billed=True),
    FILTERED := Cause("filtered", "server", Next.REJECT, statuses=_CLIENT,
        clue=r"content.(filter|policy|management)|moderat|flagged|invalid_prompt|data_inspection_failed"
             r"|^451|content exists risk|safety (reason|system|check)"
             r"|^ended: (safety|recitation|sensitive|prohibited|blocklist|spii|guardrail)"),
    # LM Studio's requests share one context, so a prompt that fits alone can fail beside others.
    CROWDED := Cause("crowded", "server", Next.RETRY, overload=True, statuses=_ANY,
        clue=r"context size has been exceeded", advice=f"{_CONTEXT}, or lower --concurrency."),
    THROTTLED := Cause("throttled", "server", Next.RETRY, overload=True, statuses={402, 429, 498, 503, 529}),
    TOO_LONG := Cause("too_long", "server", Next.REJECT, statuses={*_CLIENT, 500},
        clue=r"context.(length|size|window)|prompt is too long", advice=f"{_CONTEXT}."),
    GATEWAY_TIMEOUT := Cause("gateway_timeout", "server", Next.RETRY, billed=True, overload=True,
        statuses={408, 504}),
    TOO_SILENT := Cause("too_silent", "server", Next.RETRY, billed=True, overload=True, statuses={524}),
    TIMED_OUT := Cause("timed_out", "server", Next.RETRY, billed=True, overload=True),
    DROPPED := Cause("dropped", "server", Next.RETRY, billed=True, statuses={499, 502, 520}),
    UNREACHABLE := Cause("unreachable", "server", Next.RETRY),
    BROKEN_REPLY := Cause("broken_reply", "server", Next.RETRY, billed=True, statuses={200}),
    MUST_STREAM := Cause("must_stream", "user", Next.REFUSE, statuses=_ANY,
        clue=r"non.?stream|only\b.{0,30}\bstream|(enable|requires?|must (use|set))\b.{0,20}\bstream"
             r"|\bstream(ing)?\b.{0,30}\b(only|required|must be (set to )?.?true|must be enabled)"
             r"|\bstream.{0,2}[=:] ?true"),
    SERVER_ERROR := Cause("server_error", "server", Next.RETRY, statuses={409, 424, 425, 500, *range(502, 1000)}),
    NOT_AGAIN := Cause("not_again", "server", Next.LEAVE),  # x-should-retry: false
    CLOSED := Cause("closed", "server", Next.STOP),  # A very long Retry-After, or a cancelled batch.
    NO_MODEL := Cause("no_model", "user", Next.REFUSE, statuses=_CLIENT,
        clue=r"model_not_found|deploymentnotfound|not a valid model|(unknown|invalid) model"
             r"|model\b.{0,100}not (found|exist)"),
    NOT_FOUND := Cause("not_found", "user", Next.REFUSE, statuses={404},
        advice="Check --model, and that --base-url ends where /chat/completions begins, often in /v1."),
    BAD_KEY := Cause("bad_key", "user", Next.REFUSE, statuses=_CLIENT,
        clue=r"^401|invalid.api.key|api.key.(not.valid|invalid)|incorrect api key"),
    BAD_FIELD := Cause("bad_field", "user", Next.REFUSE, statuses=_CLIENT,
        clue=r"(unsupported|unknown).(parameter|value)|unrecognized request argument"),
    FORBIDDEN := Cause("forbidden", "server", Next.REJECT, statuses={403},
        advice="Check that the key may use this model."),
    # The server does not say why, so it may be this prompt, one bad node, or the settings.
    REJECTED := Cause("rejected", "server", Next.REJECT, statuses={400, 413, 422}),
    MOVED := Cause("moved", "user", Next.REFUSE, statuses=range(300, 400),
        advice="Redirects are not followed, so that no key goes astray. Give the final address as --base-url."),
    UNUSABLE := Cause("unusable", "user", Next.REFUSE, statuses=_ANY),
)
# fmt: on
CAUSES = {cause.name: cause for cause in TABLE}
STRAY = (NOT_FOUND, NO_MODEL, UNUSABLE)
"""Once the model has answered, these may be one bad node behind a gateway."""


class RequestFault(Exception):
    """`response` is what the server sent, which may hold usage."""

    def __init__(
        self, cause: Cause, said: str, response: Any = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(f"{said} {cause.advice}".strip())
        self.cause = cause
        self.said = said
        self.response = response
        self.headers = headers or {}
        self.costly = False
        """It took the work of a long reply."""
        self.charged = False
        """It was billed, or may have been."""

    @property
    def halt(self) -> Halt:
        misconfigured = self.cause.then in (Next.REFUSE, Next.REJECT) and self.cause is not FILTERED
        return Halt(str(self), misconfigured)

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
    words = " ".join(str(error.get("message") or error.get("detail") or error).split())[:400]
    cause = _look_up(status, f"{status} {error.get('type')} {error.get('code')} {words}")
    said, wait = f"HTTP {status}: {words}".rstrip(".: ") + ".", retry_after(headers)

    if status == 402 and not wait:
        cause = NO_CREDIT
    elif cause.then is Next.RETRY and wait > LONGEST_WAIT:
        cause, said = CLOSED, f"{said} The server asks for a wait of {wait / 60:,.0f} minutes."
    elif cause.then is Next.RETRY and headers.get("x-should-retry") == "false":
        cause = NOT_AGAIN
    elif cause in (REJECTED, BAD_FIELD) and re.search(r"response_format|json_schema", words):
        said += " Try without --structured."
    return RequestFault(cause, said, response, headers)


def finish_of(ending: str) -> Finish:
    """From what a server or Inspect calls a reply's ending. Raises the fault, if it stands for one."""
    name = ending.lower()
    if re.search(r"length|max_(output_)?tokens|context_window", name):
        return "length"
    cause = _look_up(200, f"ended: {name}")
    if cause is FILTERED:
        raise RequestFault(cause, f"The provider's filter removed the reply ({ending[:80]}).")
    if cause is not BROKEN_REPLY or re.search(r"error|abort|insufficient|fail|cancel|timeout", name):
        raise RequestFault(cause, f"The server broke off its reply ({ending[:80]}).")
    return "refusal" if name == "refusal" else "stop"


def cut_by_server(reply: Reply, cap: int | None) -> RequestFault | None:
    """Running out of room is the model's failure only at the user's own cap."""
    used = reply.output_tokens
    if reply.finish != "length" or reply.error or reply.cause == DEADLINE.name:
        return None
    # Servers differ by a few tokens in what they count.
    if cap and (not used or used >= 0.95 * cap - 8):
        return None
    if cap and used and reply.input_tokens and reply.input_tokens + used < _PLACEHOLDER_USAGE:
        return None
    where = f" after {used:,} tokens," if used else ""
    return RequestFault(REPLY_CUT, f"The server cut the reply{where} at a limit of its own.")


def server_limit(reply: Reply, cap: int | None) -> str | None:
    """Names the limit of length at which a reply ended, unless it was the user's own cap."""
    if reply.finish != "length":
        return None
    if reply.cause == DEADLINE.name:
        return "the server's deadline for reasoning"
    if not cut_by_server(reply, cap):
        return None
    return (
        f"the server's limit of {reply.output_tokens:,} tokens"
        if reply.output_tokens
        else "the server's limit"
    )


def why_no_text(reply: Reply) -> str | None:
    """For a reply that is scored and has nothing to read, when more is known than that."""
    if reply.cause in CAUSES and CAUSES[reply.cause].then is Next.SCORE:
        return CAUSES[reply.cause].advice or None
    if reply.reasoning and reply.finish == "stop" and not reply.text.strip():
        return (
            "The reply is empty: all its text came as reasoning (reasoning_content), which is never scored. "
            "Check the server's reasoning parser."
        )
    return None


def retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / per_second)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0.0


def _look_up(status: int, clues: str) -> Cause:
    clues = clues.lower()
    return next((row for row in TABLE if status in row.statuses and re.search(row.clue, clues)), UNUSABLE)
