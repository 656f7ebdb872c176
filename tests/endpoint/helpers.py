"""Streams as servers send them, and a run's row."""

import json

from aiohttp import web

from tests.server import USAGE, prompt_of, solved


def row(cli, *runs):
    return cli("report", *runs, "--by", "run", "--format", "json").json[0]


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def piece(text, field="content"):
    return {"model": "m-1", "choices": [{"delta": {field: text}, "finish_reason": None}]}


def chat_events(text, usage=USAGE):
    events = [piece("assistant", "role"), piece("hm", "reasoning_content"), *map(piece, pieces(text))]
    return [*events, {"choices": [{"delta": {}, "finish_reason": "stop"}]}, {"choices": [], "usage": usage}]


def responses_events(text):
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
    response = {
        "status": "completed",
        "output": output,
        "usage": {"input_tokens": 1000, "output_tokens": 100},
    }
    return [
        {"type": "response.created", "response": {"status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "delta": one} for one in pieces(text)),
        {"type": "response.completed", "response": response},
    ]


def events_for(body):
    text = solved(prompt_of(body))
    if "input" in body:
        return responses_events(text)
    return chat_events(text, USAGE if "stream_options" in body else None)


def encoded(events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def sse(events, end="data: [DONE]\n\n"):
    return web.Response(body=encoded(events) + end.encode(), content_type="text/event-stream")


def live_stream(chunks):
    return web.Response(body=chunks, content_type="text/event-stream")
