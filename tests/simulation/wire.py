"""A try as the Chat Completions and Responses APIs put it, whole or as a stream of events."""

import json

DONE = b"data: [DONE]\n\n"
MALFORMED = {
    "error": {
        "message": "Provider returned error",
        "code": 400,
        "metadata": {
            "raw": json.dumps(
                {"error": {"message": "Failed to generate JSON.", "code": "json_validate_failed"}}
            ),
            "provider_name": "Groq",
        },
    }
}


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def whole(attempt):
    if _is_chat(attempt):
        message = {"role": "assistant", "content": attempt.text, **_tool_calls(attempt)}
        choice = {"index": 0, "message": message, "finish_reason": _finish(attempt)}
        return {**_about(attempt), "choices": [choice]}
    entry = {"type": "message", "content": [{"type": "output_text", "text": attempt.text}]}
    if attempt.end == "tool":
        entry = {"type": "function_call", "call_id": "call_1", "name": "look_up", "arguments": "{}"}
    if attempt.cut_off:
        ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return {**_about(attempt), **ending, "output": [{"type": "reasoning", "summary": []}]}
    return {**_about(attempt), "status": "completed", "output": [entry]}


def thinking(attempt, text):
    if _is_chat(attempt):
        return _event({"choices": [{"index": 0, "delta": {"reasoning_content": text}}]})
    return _event({"type": "response.reasoning_text.delta", "delta": text})


def answering(attempt, text):
    if _is_chat(attempt):
        return _event({"choices": [{"index": 0, "delta": {"content": text}}]})
    return _event({"type": "response.output_text.delta", "delta": text})


def ending(attempt):
    if attempt.end == "malformed":
        return _event(MALFORMED if _is_chat(attempt) else {"type": "error", **MALFORMED})
    if _is_chat(attempt):
        last = {"index": 0, "delta": _tool_calls(attempt), "finish_reason": _finish(attempt)}
        return _event({"choices": [last]}) + usage(attempt)
    body = whole(attempt)
    return _event({"type": f"response.{body['status']}", "response": body})


def usage(attempt):
    return _event({**_about(attempt), "choices": []})


def _is_chat(attempt):
    return "messages" in attempt.body


def _about(attempt):
    names = ("prompt", "completion") if _is_chat(attempt) else ("input", "output")
    used = {f"{names[0]}_tokens": attempt.prompt_tokens, f"{names[1]}_tokens": attempt.tokens}
    return {
        "id": "reply",
        "model": attempt.body["model"],
        "service_tier": attempt.body.get("service_tier"),
        "usage": used | {"total_tokens": sum(used.values())},
    }


def _finish(attempt):
    return {"cap": "length", "limit": "length", "tool": "tool_calls"}.get(attempt.end, "stop")


def _tool_calls(attempt):
    call = {
        "index": 0,
        "id": "call_1",
        "type": "function",
        "function": {"name": "look_up", "arguments": "{}"},
    }
    return {"tool_calls": [call]} if attempt.end == "tool" else {}


def _event(data):
    return f"data: {json.dumps(data)}\n\n".encode()
