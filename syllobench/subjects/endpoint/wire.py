"""What is sent for a question, in the dialect that the server turns out to speak, and what comes of it."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ...draw import Draw
from ...errors import UsageError
from ...items.item import Item, Message
from .. import blame
from ..blame import Next, RequestFault
from ..endpoint_options import EndpointOptions
from ..protocol import Hold, Question, Reply
from ..sampling import CAP_FIELDS, CAP_SLACK, Sampling
from .cost import Prices
from .responses import Json, read_chat, read_responses, read_usage

STOP = ["\nQuestion:"]
"""After its answer, a base model goes on to make up the next question."""
_HEADINGS = {"user": "Question:\n", "assistant": "Answer:\n"}
_STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


def completion_text(messages: list[Message]) -> str:
    """A conversation as one text, for a base model to continue."""
    turns = [_HEADINGS.get(turn["role"], "") + turn["content"].strip() for turn in messages]
    return "\n\n".join([*turns, _HEADINGS["assistant"]])


def _chat_fields(messages: list[Message], schema: Json | None, effort: str | None) -> Json:
    shape = schema and {"type": "json_schema", "json_schema": schema}
    return {"messages": messages, "reasoning_effort": effort, "response_format": shape}


def _responses_fields(messages: list[Message], schema: Json | None, effort: str | None) -> Json:
    shape = schema and {"format": {"type": "json_schema", **schema}}
    return {"input": messages, "reasoning": {"effort": effort} if effort else None, "text": shape}


def _completions_fields(messages: list[Message], schema: Json | None, effort: str | None) -> Json:
    if schema or effort:
        raise UsageError("--api completions has no field for --structured or --reasoning-effort.")
    return {"prompt": completion_text(messages)}


def _read_completion(body: Json, reply: Reply) -> None:
    """A server may ignore `stop`, so the reply is ended here too."""
    read_chat(body, reply)
    reply.text, reached, _ = reply.text.partition(STOP[0])
    if reached:
        reply.finish = "stop"


class _Api(NamedTuple):
    path: str
    fields: Callable[[list[Message], Json | None, str | None], Json]
    read: Callable[[Json, Reply], None]
    cap_fields: tuple[str, ...]
    stream_fields: Json
    defaults: Json
    """Sent unless --body says otherwise."""


# fmt: off
_APIS = {
    "chat": _Api("/chat/completions", _chat_fields, read_chat, ("max_completion_tokens", "max_tokens"), _STREAMING, {}),
    "responses": _Api("/responses", _responses_fields, read_responses, ("max_output_tokens",), {"stream": True},
        {"store": False}),
    # Left out, the cap here is 16 tokens.
    "completions": _Api("/completions", _completions_fields, _read_completion, ("max_tokens",), _STREAMING,
        {"stop": STOP, "max_tokens": None}),
}
# fmt: on


class Wire:
    def __init__(self, model: str, sampling: Sampling, access: EndpointOptions, *, batch: bool) -> None:
        self.model = model
        self.prices = Prices(model, sampling, access, batch=batch)
        self._sampling = sampling
        self._cap = sampling.cap()
        self._api = _APIS[sampling.api]
        self.path = self._api.path
        self._extra = sampling.extra_fields()
        self._refused: set[str] = set()
        self._caps = dict.fromkeys(self._api.cap_fields if sampling.max_tokens else (), sampling.max_tokens)
        # OpenAI rejects the cap's old name and Ollama ignores its new one, so other servers get both.
        self.dialect: Json = self._caps
        """The fields on which servers disagree. Replaced and never changed, so that a request can keep its own."""
        if self._caps and self.prices.made_by_openai():
            self.dialect = {self._api.cap_fields[0]: sampling.max_tokens}
        if access.stream and not batch:
            self.stream()
        # A clash is refused now, before anything is paid for.
        every_cap = dict.fromkeys(CAP_FIELDS if sampling.max_tokens else (), sampling.max_tokens)
        _merged(self._asking([], "each item's own") | every_cap, self._extra)

    def request(self, question: Question) -> Json:
        asking = self._asking(question.messages, question.item.schema if self._sampling.structured else None)
        request = self._api.defaults | self.dialect | _merged(asking, self._extra)
        for name in ("seed", "random_seed"):
            if type(seed := request.get(name)) is int and seed >= 0:
                request[name] = _own_seed(seed, question.item)
        return request

    def hold(self, question: Question, request: Json) -> Hold:
        """A request's cost has a bound only under a cap. No token is shorter than a byte."""
        at_most = self._cap and self.prices.of_tokens(len(json.dumps(request)), self._cap + CAP_SLACK)
        return Hold(1, question.weight, at_most)

    def _asking(self, messages: list[Message], schema: object) -> Json:
        sampling = self._sampling
        strict = {"name": "answer", "strict": True, "schema": schema} if sampling.structured else None
        fields = self._api.fields(messages, strict, sampling.reasoning_effort)
        fields = {"model": self.model, **fields, "temperature": sampling.temperature}
        return {name: value for name, value in fields.items() if value is not None}

    def stream(self) -> None:
        """From now on, unless the server has refused to."""
        if "stream" not in self._refused:
            self._offer(self._api.stream_fields)

    def adapt(self, fault: RequestFault, sent: Collection[str]) -> bool:
        """Learns from a complaint about the dialect that was `sent`. Says whether there is another to try."""
        if fault.cause is blame.CAP_IGNORED:
            self._offer(self._caps)
        elif fault.cause is blame.MUST_STREAM and "stream" not in sent:
            self.stream()
        elif fault.cause not in (blame.BAD_FIELD, blame.REJECTED, blame.MUST_STREAM):
            return False
        # A server names the culprit first, and may go on to name what it wants instead.
        elif sent and (named := re.search(rf"\b({'|'.join(sent)})(ing)?\b", fault.said.lower())):
            if named[1] in self._caps and self._caps.keys() <= self._refused | {named[1]}:
                return False
            self._refused |= self._api.stream_fields.keys() if named[1] == "stream" else {named[1]}
            self._offer(self._caps if named[1] in self._caps else {})
        return self.dialect.keys() != set(sent)

    def _offer(self, fields: Json) -> None:
        self.dialect = {name: v for name, v in (self.dialect | fields).items() if name not in self._refused}

    def outcome(self, question: Question, response: Any) -> tuple[Reply, RequestFault | None]:
        """The log's line for a 200's body or for a fault, and the fault if the line is not to be scored."""
        reply, fault = Reply(id=question.item.id, round=question.round), None
        read_usage(response.response if isinstance(response, RequestFault) else response, reply)
        try:
            self._read(response, reply)
        except RequestFault as raised:
            raised.mark(reply)
            fault = raised if raised.cause.then is not Next.SCORE else None
        reply.cost = self.prices.cost(reply)
        if self._cap and reply.cost is None and blame.may_be_billed(reply):
            reply.cost_at_most = self.hold(question, self.request(question)).at_most
        return reply, fault

    def _read(self, body: Any, reply: Reply) -> None:
        if isinstance(body, RequestFault):
            raise body
        if not isinstance(body, dict) or body.get("error"):
            raise blame.classify(200, body, {})
        try:
            self._api.read(body, reply)
        except (LookupError, TypeError, AttributeError):
            raise RequestFault(blame.BROKEN_REPLY, "HTTP 200 with no reply in it.") from None
        if not (self._cap and (used := reply.output_tokens)):
            return
        # xAI's cap leaves reasoning out, so a total well past the cap shows nothing by itself.
        visible = used - (reply.reasoning_tokens or 0)
        if visible > self._cap + CAP_SLACK:
            raise RequestFault(
                blame.CAP_IGNORED, f"The server ignores --max-tokens {self._cap}: it sent {used} tokens."
            )
        # On the Responses API, Ollama and llama.cpp call a reply complete when it reaches the cap.
        if self._sampling.api == "responses" and self._cap <= used <= self._cap + CAP_SLACK:
            reply.finish = "length"


def _merged(ours: Json, theirs: Json, within: str = "") -> Json:
    """The options' fields with those of --body, at every depth."""
    merged = ours | theirs
    for name in ours.keys() & theirs.keys():
        if isinstance(ours[name], dict) and isinstance(theirs[name], dict):
            merged[name] = _merged(ours[name], theirs[name], f"{within}{name}.")
        elif ours[name] != theirs[name]:
            raise UsageError(f"--body sets {within}{name}, and so does another option. Give it only once.")
    return merged


def _own_seed(seed: int, item: Item) -> int:
    """The same prompt under the same seed would get the same reply, so each further asking has its own."""
    sample, again = item.tags.get("sample", 1), item.tags.get("variation") == "again"
    return Draw("seed", seed, sample, again).below(2**31) if sample != 1 or again else seed
