"""Request and response bodies of the Chat Completions and Responses APIs."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from ..protocol import FINISHES, Question, Reply
from ..sampling import Sampling
from .faults import Kind, RequestFault, classify
from .prices import Prices

Json = dict[str, Any]
CAP_FIELDS = ("max_completion_tokens", "max_tokens")

_SERVER_FAULTS = ("error", "abort", "aborted", "insufficient_system_resource")


def _schema(question: Question) -> Json:
    return {"name": "answer", "strict": True, "schema": question.item.schema}


def _chat_request(question: Question, sampling: Sampling, cap_fields: tuple[str, ...]) -> Json:
    return {
        "messages": question.messages,
        "reasoning_effort": sampling.reasoning_effort,
        "response_format": {"type": "json_schema", "json_schema": _schema(question)}
        if sampling.structured
        else None,
        **dict.fromkeys(cap_fields, sampling.max_tokens),
    }


def _responses_request(question: Question, sampling: Sampling, _: tuple[str, ...]) -> Json:
    return {
        "input": question.messages,
        "reasoning": {"effort": sampling.reasoning_effort} if sampling.reasoning_effort else None,
        "text": {"format": {"type": "json_schema", **_schema(question)}} if sampling.structured else None,
        "max_output_tokens": sampling.max_tokens,
        "store": False,
    }


def _read_chat(body: Json, reply: Reply) -> None:
    choice = body["choices"][0]
    if choice.get("error"):
        raise classify(200, choice, {})
    message, finish = choice["message"], choice.get("finish_reason")
    content = message.get("content") or ""
    reply.reasoning = _text(message.get("reasoning") or message.get("reasoning_content") or "") or None
    if isinstance(content, list):
        reply.reasoning = _text([part.get("thinking") or "" for part in content]) or reply.reasoning
        content = [part for part in content if part.get("type") in ("text", "output_text")]
    reply.text = _text(message.get("refusal") or content)
    reply.finish = "refusal" if message.get("refusal") else FINISHES.get(finish, "stop")
    if finish in _SERVER_FAULTS or not (finish or reply.text):
        raise RequestFault(Kind.PASSING, f"The server broke off its reply (finish_reason: {finish}).")


def _read_responses(body: Json, reply: Reply) -> None:
    status, output = body.get("status") or "completed", body["output"]
    reason = (body.get("incomplete_details") or {}).get("reason")
    if not (output if status == "completed" else status == "incomplete" and reason in FINISHES):
        raise RequestFault(Kind.PASSING, f"The server broke off its reply (status: {status}, {reason}).")
    said: list[Json] = []
    thought: list[Json] = []
    for entry in output:
        if entry.get("type") == "reasoning" or entry.get("phase") == "commentary":
            thought += entry.get("content") or entry.get("summary") or []
        elif entry.get("type") == "message":
            said += entry["content"]
    reply.text, reply.reasoning = _text(said), _text(thought) or None
    refused = any(part.get("type") == "refusal" for part in said)
    reply.finish = "refusal" if refused else FINISHES.get(reason, "stop")


def _text(content: Any) -> str:
    """Servers send a string, a part that holds one, or a list of either."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(_text, content))
    return _text(content.get("text") or content.get("refusal") or "")


class _Api(NamedTuple):
    path: str
    request: Callable[[Question, Sampling, tuple[str, ...]], Json]
    read: Callable[[Json, Reply], None]
    usage_names: tuple[str, str]


_APIS = {
    "chat": _Api("/chat/completions", _chat_request, _read_chat, ("prompt_tokens", "completion_tokens")),
    "responses": _Api("/responses", _responses_request, _read_responses, ("input_tokens", "output_tokens")),
}


class Wire:
    def __init__(self, model: str, sampling: Sampling, cap_fields: tuple[str, ...]) -> None:
        self.model = model
        self.sampling = sampling
        self.cap_fields = cap_fields
        self._api = _APIS[sampling.api]
        self._extra = sampling.extra_fields()
        self.path = self._api.path

    def request(self, question: Question) -> Json:
        fields = self._api.request(question, self.sampling, self.cap_fields)
        fields = {"model": self.model, **fields, "temperature": self.sampling.temperature}
        return {name: value for name, value in fields.items() if value is not None} | self._extra

    def reply(self, question: Question, body: Any) -> Reply:
        """Reads a response with status 200, which may yet be a fault.

        A reply that ran past the cap is kept, with an error: it is not a reply under these settings.
        """
        if not isinstance(body, dict) or body.get("error"):
            raise classify(200, body, {})
        reply = Reply(id=question.item.id, round=question.round, model=str(body.get("model") or "") or None)
        try:
            self._api.read(body, reply)
        except (LookupError, TypeError, AttributeError):
            raise RequestFault(Kind.PASSING, "HTTP 200 with no reply in it.") from None

        usage, (inputs, outputs) = body.get("usage"), self._api.usage_names
        reply.input_tokens, reply.output_tokens = _count(usage, inputs), _count(usage, outputs)
        reply.cached_tokens = _count(usage, f"{inputs}_details", "cached_tokens") or None
        reply.reasoning_tokens = _count(usage, f"{outputs}_details", "reasoning_tokens") or None
        if reply.input_tokens is not None and reply.output_tokens is not None:
            # Some servers bill thinking that only the total shows.
            hidden = (_count(usage, "total_tokens") or 0) - reply.input_tokens - reply.output_tokens
            if hidden > 0:
                reply.output_tokens += hidden
                reply.reasoning_tokens = reply.reasoning_tokens or hidden
        cap = self.sampling.max_tokens
        # On the Responses API, Ollama and llama.cpp call a reply complete when it reaches the cap.
        if cap and (reply.output_tokens or 0) >= cap and reply.finish == "stop":
            reply.finish = "length"
        # Servers count an end marker or two that the cap does not.
        if cap and (reply.output_tokens or 0) - (reply.reasoning_tokens or 0) > cap + 8:
            reply.error = f"The server ignores --max-tokens {cap}: it sent {reply.output_tokens} tokens."
        return reply


def _count(value: Any, *path: str) -> int | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if type(value) is int and value >= 0 else None


def estimate_tokens(request: Json) -> int:
    """Input tokens, erring high: English runs at about four characters a token."""
    return len(json.dumps(request)) * 10 // 35


def wire_for(model: str, sampling: Sampling, prices: Prices) -> Wire:
    """OpenAI rejects the cap's old name and Ollama ignores its new one, so other servers get both."""
    only_new = sampling.max_tokens and prices.made_by_openai()
    return Wire(model, sampling, CAP_FIELDS[:1] if only_new else CAP_FIELDS)
