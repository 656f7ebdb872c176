import asyncio
import json
import re
import subprocess
import sys
from itertools import count
from pathlib import Path
from random import Random

import pytest

from syllobench.subjects.blame import RequestFault
from syllobench.subjects.endpoint.stream import Stream
from tests.endpoint.helpers import (
    chat_events,
    encoded,
    events_for,
    live_stream,
    piece,
    responses_events,
    row,
    sse,
)
from tests.server import error, prompt_of, solved

RUN = ("run", "--model", "gpt-5", "--limit", 8)
STREAMS = (sys.executable, Path(__file__).parents[2] / "benchmarks" / "overhead.py", "streams")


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
    assert row(cli)["missing"] == 8


def test_a_last_event_that_does_not_repeat_the_output_is_whole(cli, server):
    def behave(body):
        events = events_for(body)
        events[-1]["response"]["output"] = []
        return sse(events)

    server.behave = behave
    assert cli(*RUN, "--api", "responses", "--stream").code == 0 and row(cli)["right_explained"] == 8


@pytest.mark.parametrize(
    "broken",
    [
        lambda events: sse([piece(" ")] * 30, ""),
        lambda events: sse([piece("\n")] * 30, ""),
        lambda events: sse([*events[:4], events[-1]]),
    ],
    ids=["spaces", "newlines", "usage and DONE"],
)
def test_a_stream_that_states_no_ending_is_retried(cli, server, broken):
    server.behave = lambda body: (broken if len(server.bodies) <= 2 else sse)(events_for(body))
    assert cli(*RUN, "--stream").code == 0
    assert (row(cli)["right_explained"], row(cli)["asked_again"], len(server.bodies)) == (8, 2, 10)


def test_pieces_that_each_repeat_all_the_text_so_far_are_scored_rightly(cli, server):
    def behave(body):
        text = solved(prompt_of(body))
        return sse([*(piece(text[:end]) for end in range(7, len(text) + 7, 7)), *chat_events("")[-2:]])

    server.behave = behave
    assert cli(*RUN, "--stream").code == 0 and row(cli)["right_explained"] == 8


def test_a_whole_reply_on_a_connection_left_open_is_scored(cli, server):
    async def left_open(body):
        yield encoded(events_for(body))
        await asyncio.Event().wait()

    server.behave = lambda body: live_stream(left_open(body))
    assert cli(*RUN, "--stream").code == 0 and row(cli)["right_explained"] == len(server.bodies) == 8


def test_usage_that_never_comes_is_not_waited_for_long(cli, virtual, world):
    async def left_open(body):
        yield encoded(events_for(body)[:-1])
        await asyncio.Event().wait()

    virtual.behave = lambda body: live_stream(left_open(body))
    assert cli(*RUN, "--stream").code == 0 and row(cli)["right_explained"] == 8 and world.now < 30


def test_an_error_ends_a_stream_that_is_left_open(cli, virtual, world):
    async def left_open():
        yield encoded([piece("{"), {"error": {"code": "json_validate_failed", "message": "Failed"}}])
        await asyncio.Event().wait()

    virtual.behave = lambda body: live_stream(left_open())
    assert cli(*RUN, "--stream").code == 0 and row(cli)["unreadable"] == 8 and world.now < 1


def test_keep_alive_comments_do_not_defeat_the_timeout(cli, virtual, world):
    async def pings():
        while True:
            yield b": ping\n\n"
            await asyncio.sleep(5)

    virtual.behave = lambda body: live_stream(pings())
    result = cli("run", "--model", "m", "--limit", 1, "--stream", "--timeout", 60, "--retries", 0)
    assert result.code == 3 and "silent for --timeout 60" in result.err and world.now < 65


def test_a_stream_with_no_end_is_cut_off_at_a_stated_size(cli, server):
    async def endless():
        for number in count():
            yield encoded([piece(f"Case {number}. " * 1000)])

    server.behave = lambda body: live_stream(endless())
    result = cli("run", "--model", "m", "--limit", 1, "--stream")
    assert result.code == 0 and "2,000,000 bytes" in result.said
    assert row(cli)["cut_off"] == len(server.bodies) == 1


def test_long_streams_take_little_time_and_memory():
    seconds, megabytes = map(float, re.findall(r"[\d.]+", subprocess.check_output(STREAMS, text=True)))
    assert seconds <= 10 and megabytes <= 150


def test_a_stream_that_loses_only_its_usage_is_scored_at_an_unknown_cost(cli, server):
    server.behave = lambda body: sse(events_for(body)[: -1 if len(server.bodies) == 8 else None], "")
    result = cli(*RUN, "--stream", "--concurrency", 1)
    assert result.code == 0 and "at least $0.0158" in result.said and row(cli)["run_cost"] is None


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
    def behave(body):
        if body.get("stream"):
            return sse(events_for(body))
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
