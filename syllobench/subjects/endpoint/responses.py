"""Reads the bodies that the three APIs send back."""

from typing import Any

from ..blame import BROKEN_REPLY, FILTERED, REPEATED, TOOL_CALL, RequestFault, classify, finish_of
from ..protocol import Reply

Json = dict[str, Any]
_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_TICKS_A_DOLLAR = 1e10


def read_chat(body: Json, reply: Reply) -> None:
    if _at(body, "promptFeedback", "blockReason") or _at(body, "prompt_feedback", "block_reason"):
        raise RequestFault(FILTERED, "The provider's filter blocked the prompt.")
    choice = body["choices"][0]
    if choice.get("error"):
        raise classify(200, choice, {})
    ending = choice.get("finish_reason")
    if "text" in choice and "message" not in choice:  # The Completions API.
        choice["message"] = {"content": choice["text"]}
    # A filtered reply may have no message at all.
    message = (choice.get("message") or {}) if ending else choice["message"]
    texts = texts_of(message)
    reply.text = texts.get("refusal") or texts.get("content") or ""
    reply.reasoning = texts.get("reasoning") or texts.get("reasoning_content")
    ran = {tool.get("type") or "a tool" for tool in message.get("executed_tools") or ()}
    ran |= {"web_search" for note in message.get("annotations") or () if note.get("type") == "url_citation"}
    reply.tools = ", ".join(sorted(ran)) or None
    if ending != "length" and (message.get("tool_calls") or message.get("function_call")):
        ending = "tool_calls"
    if not (ending or reply.text):
        raise RequestFault(REPEATED, "")
    # OpenRouter can call a provider's cut or filter "stop" or "error", and gives the provider's own word too.
    if ending in ("stop", "error") and (native := _name(choice, "native_finish_reason")):
        reply.finish = finish_of(native)
    if message.get("refusal"):
        reply.finish = "refusal"
    elif ending and ending != "stop" and reply.finish == "stop":
        reply.finish = finish_of(ending)
    if reply.finish == "stop" and choice.get("message") is None:
        raise RequestFault(BROKEN_REPLY, "HTTP 200 with no reply in it.")


def read_responses(body: Json, reply: Reply) -> None:
    said: list[Json] = []
    thought: list[Json] = []
    ran: set[str] = set()
    for entry in body.get("output") or ():
        if entry.get("type") == "reasoning" or entry.get("phase") == "commentary":
            thought += entry.get("content") or entry.get("summary") or []
        elif entry.get("type") == "message":
            said += entry["content"]
        elif entry.get("type") in ("function_call", "custom_tool_call") or entry.get("call_id"):
            raise RequestFault(TOOL_CALL, "The model called a tool in place of answering.")
        elif entry.get("type", "").endswith("_call"):
            ran.add(entry["type"].removesuffix("_call"))
    reply.tools = ", ".join(sorted(ran)) or None
    reply.text, reply.reasoning = text_of(said), text_of(thought) or None
    status, reason = body.get("status") or "completed", (body.get("incomplete_details") or {}).get("reason")
    if any(part.get("type") == "refusal" for part in said):
        reply.finish = "refusal"
    elif reason:
        reply.finish = finish_of(reason)
    elif status == "incomplete" and reply.output_tokens:
        reply.finish = "length"  # The only reason that some servers have, so they do not give it.
    if reply.finish == "stop" and not (status == "completed" and body["output"]):
        raise RequestFault(BROKEN_REPLY, f"The server broke off its reply (status: {status}, {reason}).")


def texts_of(message: Json) -> dict[str, str]:
    """The texts of a message, or of a piece of one. Mistral's content is a list of parts, thinking among them."""
    texts = {name: text_of(message[name]) for name in _TEXTS if message.get(name)}
    if isinstance(parts := message.get("content"), list):
        texts["content"] = text_of([part for part in parts if part.get("type") in ("text", "output_text")])
        texts["reasoning"] = texts.get("reasoning") or text_of([part.get("thinking") or "" for part in parts])
    return {name: text for name, text in texts.items() if text}


def text_of(content: Any) -> str:
    """Servers send a string, a part that holds one, or a list of either."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(text_of, content))
    return text_of(content.get("text") or content.get("refusal") or "")


def read_usage(body: Any, reply: Reply) -> None:
    """Who answered and what it used. A failure can say so too."""
    if not isinstance(body, dict):
        return
    reply.model, reply.provider = _name(body, "model"), _name(body, "provider")
    reply.service_tier = _name(body, "service_tier")
    usage = body.get("usage") or _at(body, "error", "usage")
    if not isinstance(usage, dict):
        return
    inputs, outputs = ("prompt", "completion") if "prompt_tokens" in usage else ("input", "output")
    reply.input_tokens = _count(usage, f"{inputs}_tokens")
    reply.output_tokens = _count(usage, f"{outputs}_tokens")
    details = usage.get(f"{inputs}_tokens_details")
    reply.cached_tokens = _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens") or None
    reply.cache_write_tokens = (
        _count(details, "cache_write_tokens") or _count(usage, "cache_creation_input_tokens") or None
    )
    reply.reasoning_tokens = _count(usage, f"{outputs}_tokens_details", "reasoning_tokens") or None
    if reply.input_tokens is not None and reply.output_tokens is not None:
        # Some servers bill thinking that only the total shows.
        hidden = (_count(usage, "total_tokens") or 0) - reply.input_tokens - reply.output_tokens
        if hidden > 0:
            reply.output_tokens += hidden
            reply.reasoning_tokens = reply.reasoning_tokens or hidden
    reply.cost = _own_cost(usage)


def _own_cost(usage: Json) -> float | None:
    """As OpenRouter, Perplexity, DeepInfra and xAI give it."""
    if (ticks := _count(usage, "cost_in_usd_ticks")) is not None:
        return ticks / _TICKS_A_DOLLAR
    given = (usage.get("cost"), _at(usage, "cost", "total_cost"), usage.get("estimated_cost"))
    cost = next(filter(_is_amount, given), None)
    # With the user's own provider key, OpenRouter's cost is only its fee.
    if cost is not None and usage.get("is_byok"):
        upstream = _at(usage, "cost_details", "upstream_inference_cost")
        cost += upstream if _is_amount(upstream) else 0
    return cost


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e9


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _count(value: Any, *path: str) -> int | None:
    value = _at(value, *path)
    return int(value) if type(value) in (int, float) and 0 <= value < 2**53 else None


def _name(body: Json, key: str) -> str | None:
    return value if isinstance(value := body.get(key), str) and value else None
