"""What is sent for a question, in the dialect that the server turns out to speak, and what comes of it."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import Question, Reply
from ..sampling import Sampling
from .prices import Prices
from .responses import Json, read_chat, read_responses, read_usage

# Servers count an end marker or two that the cap does not.
_CAP_SLACK = 8


def _schema(question: Question) -> Json:
    return {"name": "answer", "strict": True, "schema": question.item.schema}


def _chat_request(question: Question, sampling: Sampling) -> Json:
    return {
        "messages": question.messages,
        "reasoning_effort": sampling.reasoning_effort,
        "response_format": {"type": "json_schema", "json_schema": _schema(question)}
        if sampling.structured
        else None,
    }


def _responses_request(question: Question, sampling: Sampling) -> Json:
    return {
        "input": question.messages,
        "reasoning": {"effort": sampling.reasoning_effort} if sampling.reasoning_effort else None,
        "text": {"format": {"type": "json_schema", **_schema(question)}} if sampling.structured else None,
        "store": False,
    }


class _Api(NamedTuple):
    path: str
    request: Callable[[Question, Sampling], Json]
    read: Callable[[Json, Reply], None]
    cap_fields: tuple[str, ...]
    stream_fields: Json


_APIS = {
    "chat": _Api(
        "/chat/completions",
        _chat_request,
        read_chat,
        ("max_completion_tokens", "max_tokens"),
        {"stream": True, "stream_options": {"include_usage": True}},
    ),
    "responses": _Api(
        "/responses", _responses_request, read_responses, ("max_output_tokens",), {"stream": True}
    ),
}


class Wire:
    def __init__(self, model: str, sampling: Sampling, prices: Prices, *, stream: bool) -> None:
        self.model = model
        self.sampling = sampling
        self.cap = sampling.cap()
        self._api = _APIS[sampling.api]
        self.path = self._api.path
        self._extra = sampling.extra_fields()
        self._refused: set[str] = set()
        # OpenAI rejects the cap's old name and Ollama ignores its new one, so other servers get both.
        caps = self._api.cap_fields if sampling.max_tokens else ()
        self.dialect: Json = dict.fromkeys(
            caps[:1] if caps and prices.made_by_openai() else caps, sampling.max_tokens
        )
        """The fields on which servers disagree. Replaced and never changed, so that a request can keep its own."""
        if stream:
            self.stream()

    def request(self, question: Question) -> Json:
        fields = self._api.request(question, self.sampling)
        fields = {"model": self.model, **fields, **self.dialect, "temperature": self.sampling.temperature}
        return {name: value for name, value in fields.items() if value is not None} | self._extra

    def stream(self) -> None:
        """From now on, unless the server has refused to."""
        if "stream" not in self._refused:
            self._offer(self._api.stream_fields)

    def adapt(self, fault: RequestFault, sent: Collection[str]) -> bool:
        """Learns from a complaint about the dialect that was `sent`. Says whether there is another to try."""
        caps = dict.fromkeys(
            self._api.cap_fields if self.sampling.max_tokens else (), self.sampling.max_tokens
        )
        if fault.cause is blame.CAP_IGNORED:
            self._offer(caps)
        elif fault.cause is blame.MUST_STREAM and "stream" not in sent:
            self.stream()
        elif fault.cause not in (blame.BAD_FIELD, blame.REJECTED, blame.MUST_STREAM):
            return False
        # A server names the culprit first, and may go on to name what it wants instead.
        elif sent and (named := re.search(rf"\b({'|'.join(sent)})(ing)?\b", fault.said.lower())):
            if named[1] in caps and caps.keys() <= self._refused | {named[1]}:
                return False
            self._refused |= self._api.stream_fields.keys() if named[1] == "stream" else {named[1]}
            self._offer(caps if named[1] in caps else {})
        return self.dialect.keys() != set(sent)

    def _offer(self, fields: Json) -> None:
        self.dialect = {name: v for name, v in (self.dialect | fields).items() if name not in self._refused}

    def outcome(self, question: Question, response: Any) -> tuple[Reply, RequestFault | None]:
        """The log's line for a 200's body or for a fault, and the fault if the line is not to be scored."""
        reply = Reply(id=question.item.id, round=question.round)
        fault = response if isinstance(response, RequestFault) else None
        read_usage(fault.response if fault else response, reply)
        fault = fault or self._read(response, reply)
        if fault:
            fault.mark(reply)
            if fault.cause.then is not Next.SCORE:
                return reply, fault
        if fault := self._check_cap(reply):
            fault.mark(reply)
        return reply, fault

    def _read(self, body: Any, reply: Reply) -> RequestFault | None:
        if not isinstance(body, dict) or body.get("error"):
            return blame.classify(200, body, {})
        try:
            self._api.read(body, reply)
        except RequestFault as fault:
            return fault
        except (LookupError, TypeError, AttributeError):
            return RequestFault(blame.BROKEN_REPLY, "HTTP 200 with no reply in it.")
        return None

    def _check_cap(self, reply: Reply) -> RequestFault | None:
        """A reply that ran past the cap is not a reply under these settings."""
        cap, used = self.sampling.max_tokens, reply.output_tokens
        if not (cap and used):
            return None
        # xAI's cap leaves reasoning out, so a total well past the cap shows nothing by itself.
        visible = used - (reply.reasoning_tokens or 0)
        # On the Responses API, Ollama and llama.cpp call a reply complete when it reaches the cap.
        if reply.finish == "stop" and (visible >= cap or cap <= used <= cap + _CAP_SLACK):
            reply.finish = "length"
        if visible > cap + _CAP_SLACK:
            said = f"The server ignores --max-tokens {cap}: it sent {used} tokens."
            return RequestFault(blame.CAP_IGNORED, said)
        return None


def estimate_tokens(request: Json) -> int:
    """Input tokens, erring high: English runs at about four characters a token."""
    return len(json.dumps(request)) * 10 // 35
