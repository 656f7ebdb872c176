import asyncio
import json
from random import Random

import pytest
from aiohttp import web

from syllobench.subjects.blame import RequestFault
from syllobench.subjects.endpoint.stream import Stream
from tests.server import USAGE, error, prompt_of, solved

RUN = ("run", "--model", "gpt-5", "--limit", 8)


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def chat_events(text, usage=USAGE):
    deltas = [{"role": "assistant"}, {"reasoning_content": "hm"}, *({"content": one} for one in pieces(text))]
    events = [{"model": "m-1", "choices": [{"delta": delta, "finish_reason": None}]} for delta in deltas]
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


def sse(events, end="data: [DONE]\n\n"):
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + end
    return web.Response(text=text, content_type="text/event-stream")


def row(cli):
    return cli("report", "--by", "run", "--format", "json").json[0]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_stream_is_scored_and_priced(cli, server, api):
    server.behave = lambda body: sse(events_for(body)) if body["stream"] else None
    assert cli(*RUN, "--api", api, "--stream").code == 0
    assert (row(cli)["right_explained"], row(cli)["run_cost"]) == (8, pytest.approx(8 * 0.00225))


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("end", ["", "data: [DONE]\n\n", 'data: {"error": {"message": "Upstream"}}\n\n'])
def test_a_stream_that_breaks_off_is_never_a_short_reply(cli, server, api, end):
    server.behave = lambda body: sse(events_for(body)[:-2], end)
    assert cli(*RUN, "--api", api, "--stream", "--retries", 0).code == 3
    assert row(cli)["missing"] == 8 and row(cli)["run_estimated_extra_cost"] > 0


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_stream_with_a_terse_ending_is_whole(cli, server, api):
    def behave(body):
        *events, before_last, last = events_for(body)
        if api == "chat":  # No finish reason.
            return sse([*events, last])
        last["response"]["output"] = []
        return sse([*events, before_last, last])

    server.behave = behave
    assert cli(*RUN, "--api", api, "--stream").code == 0 and row(cli)["right_explained"] == 8


def test_a_stream_that_loses_only_its_usage_is_scored_and_estimated(cli, server):
    server.behave = lambda body: sse(events_for(body)[: -1 if len(server.bodies) == 8 else None], "")
    assert cli(*RUN, "--stream", "--concurrency", 1).code == 0
    assert row(cli)["run_cost"] == pytest.approx(7 * 0.00225) and row(cli)["run_estimated_extra_cost"] > 0


def test_a_gateway_that_streams_unasked_is_paid_once_an_item(cli, server):
    server.behave = lambda body: sse(events_for(body))
    assert cli(*RUN, "--budget", 1).code == 0
    assert row(cli)["right_explained"] == len(server.bodies) == 8


@pytest.mark.parametrize(
    "complaint",
    [
        "This model only support stream mode, please enable the stream parameter to access the model.",
        "parameter.enable_thinking must be set to false for non-streaming calls",
        "Stream must be set to true",
        "Requests with max_tokens > 4096 must have stream=true",
    ],
)
def test_a_model_that_only_streams_is_streamed(cli, server, complaint):
    server.behave = lambda body: sse(events_for(body)) if body.get("stream") else error(400, complaint)
    assert cli(*RUN).code == 0 and row(cli)["right_explained"] == 8


@pytest.mark.parametrize("cut", [524, 504, "drop"])
def test_a_gateway_that_cuts_silent_requests_gets_streams(cli, server, cut):
    async def behave(body):
        if body.get("stream"):
            return sse(events_for(body))
        await asyncio.sleep(0.15)
        return server.RESET if cut == "drop" else error(cut)

    server.behave = behave
    assert cli(*RUN).code == 0 and max(server.asked.values()) == 2


@pytest.mark.parametrize("refused", ["stream", "stream_options"])
def test_a_refused_field_of_streaming_is_dropped(cli, server, refused):
    server.behave = lambda body: error(400, f"Unknown parameter: '{refused}'.") if refused in body else None
    assert cli(*RUN, "--stream").code == 0
    assert ("stream" in server.bodies[-1]) == (refused != "stream")


def test_a_stream_ended_for_repeating_is_the_models_failure(cli, server):
    server.behave = lambda body: sse([{"choices": [{"delta": {"content": " no"}}]}] * 31, "")
    assert cli(*RUN, "--stream").code == 0
    assert row(cli)["unreadable"] == len(server.bodies) == 8


def framed(random, events):
    newline = random.choice(["\n", "\r\n", "\r"])
    lines = []
    for event in events:
        lines += random.choice([[], [": ping", ""], ["event: chunk"], ["id: 3"]])
        data = json.dumps(event, ensure_ascii=random.random() < 0.5, indent=random.choice([None, None, 1]))
        lines += [f"data:{random.choice(['', ' '])}{line}" for line in data.split("\n")] + [""]
    return newline.join([*lines, ""]).encode()


def fed(random, content):
    stream, at = Stream(), 0
    while at < len(content):
        stream.feed(content[at : (at := at + random.choice([1, 2, 5, 40, 900]))])
    return stream.body()


@pytest.mark.parametrize("seed", range(4))
def test_any_framing_gives_the_whole_text_and_any_cut_gives_that_or_a_fault(seed):
    random, faults = Random(seed), 0
    for _ in range(60):
        text = "".join(
            random.choices(["a", " ", "\n", "é", "\u2028", "😀", "data: ", "}", '"', "[DONE]"], k=40)
        )
        make = random.choice([chat_events, responses_events])
        content = framed(random, make(text))

        def text_in(body):
            if "output" in body:
                return body["output"][0]["content"][0]["text"]
            return body["choices"][0]["message"]["content"]

        assert text_in(fed(random, content)) == text
        try:
            assert text_in(fed(random, content[: random.randrange(len(content))])) == text
        except RequestFault:
            faults += 1
    assert faults > 30


@pytest.mark.parametrize(
    "junk", [b"{", b"[1]", b"3", b'{"choices": 3}', b'{"choices": [{"delta": {"content": 1}}]}']
)
def test_a_damaged_event_spoils_the_reply(junk):
    random = Random(0)
    with pytest.raises(RequestFault):
        fed(random, b"data: " + junk + b"\n\n" + framed(random, chat_events("text")))
