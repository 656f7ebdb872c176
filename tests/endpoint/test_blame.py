import asyncio
import json
from pathlib import Path

import pytest
from aiohttp import web

from tests.endpoint.helpers import row
from tests.server import chat, error, prompt_of, solved, used

RUN = ("run", "--model", "m", "--limit", 8)
GROQ = json.dumps({"error": {"message": "Failed to generate JSON.", "code": "json_validate_failed"}})
OLLAMA = {"system_fingerprint": "fp_ollama"}
LONG = ("--task", "chain", "--length", 100, "--distractors", 50, "--surface", "random")


def routed(finish, native):
    body = chat("I th", finish=finish)
    body["choices"][0]["native_finish_reason"] = native
    return body


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (lambda: error(400, "Failed to generate JSON", code="json_validate_failed"), "unreadable"),
        (
            lambda: error(500, "The model produced output that does not match the expected format"),
            "unreadable",
        ),
        (lambda: error(400, "Provider returned error", metadata={"raw": GROQ}), "unreadable"),
        (
            lambda: {"error": {"code": 502, "message": "Provider returned error", "metadata": {"raw": GROQ}}},
            "unreadable",
        ),
        (lambda: error(400, "The output did not fit", type="schema_enforcement_failed"), "unreadable"),
        (lambda: {"status": "failed", "error": {"code": "bio_policy", "message": "No"}}, "missing"),
        (lambda: error(429, "Request too large for m on tokens per min (TPM): Limit 100"), "missing"),
        (lambda: chat("", finish=None, usage=used(0, 0)), "unreadable"),
        (lambda: error(500, "Too long", code="reasoning_deadline_exceeded"), "unreadable"),
        (lambda: {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "missing"),
        (lambda: {"status": "failed", "error": {"code": "invalid_prompt", "message": "No"}}, "missing"),
        (lambda: chat("I th", finish="content_filter"), "missing"),
        (lambda: chat("I th", finish="length"), "unreadable"),
        (lambda: error(451, "Blocked"), "missing"),
        (lambda: error(405), "missing"),
        (lambda: {"choices": [], "promptFeedback": {"blockReason": "SAFETY"}}, "missing"),
        (lambda: routed("stop", "MAX_TOKENS"), "unreadable"),
        (lambda: routed("error", "PROHIBITED_CONTENT"), "missing"),
        (lambda: routed("stop", "end_turn"), "unreadable"),
    ],
)
def test_what_a_retry_cannot_mend_is_asked_once(cli, server, response, outcome):
    server.behave = lambda body: response() if len(server.bodies) > 5 else None
    assert cli(*RUN).code == (3 if outcome == "missing" else 0)
    assert (row(cli)[outcome], row(cli)["right_explained"], len(server.bodies)) == (3, 5, 8)


def test_a_released_log_is_scored_by_the_same_rule(cli, server):
    cli(*RUN, "--out", "reports/old")
    log = Path("reports/old/replies.jsonl")
    first, *rest = log.read_text().splitlines(keepends=True)
    log.write_text(
        json.dumps(json.loads(first) | {"text": "I th", "finish": "length"}) + "\n" + "".join(rest)
    )
    assert (row(cli)["cut_off"], row(cli)["explained_accuracy"]) == (1, 7 / 8)


def test_a_cap_on_visible_tokens_alone_cuts_nothing(cli, server):
    usage = used(500, 100, total_tokens=5600, completion_tokens_details={"reasoning_tokens": 5000})
    server.behave = lambda body: chat(solved(prompt_of(body)) + " That is all.", usage=usage)
    assert cli(*RUN, "--max-tokens", 500).code == 0 and row(cli)["right_explained"] == 8


def test_an_answer_left_in_the_reasoning_is_pointed_out(cli, server):
    server.behave = lambda body: chat(None, reasoning_content=solved(prompt_of(body)))
    said = cli(*RUN).said
    assert "reasoning_content" in said and "Try --structured" not in said and row(cli)["unreadable"] == 8


def test_a_prompt_that_ollama_cut_stops_the_run_unscored(cli, server):
    server.behave = lambda body: chat("Sure thing!", usage=used(256, 3)) | OLLAMA
    result = cli("run", "--model", "m", *LONG, "--limit", 40, "--concurrency", 2)
    assert result.code == 2 and "OLLAMA_CONTEXT_LENGTH" in result.said and "--structured" not in result.said
    assert row(cli)["missing"] == 40 and len(server.bodies) <= 12


@pytest.mark.parametrize("read", [2046, 2047, 2048])
@pytest.mark.parametrize("text", ["Syllogisms are old.", ""])
def test_an_honest_count_near_a_power_of_two_is_no_cut(cli, server, read, text):
    server.behave = lambda body: chat(text, usage=used(read, 5))
    result = cli(*RUN, "--shots", 2)
    assert result.code == 0 and row(cli)["unreadable"] == 8 and "cut" not in result.said


def test_too_few_tokens_from_any_other_server_is_only_a_suspicion(cli, server):
    server.behave = lambda body: chat("Sure thing!", usage=used(256, 3))
    result = cli("run", "--model", "m", *LONG, "--limit", 4)
    assert result.code == 0 and "may have cut them" in result.said and row(cli)["unreadable"] == 4


@pytest.mark.parametrize(
    ("read", "written", "lost"), [(3000, 5, (2, 0)), (2900, 200, (0, 2)), (2900, 90, (0, 0))]
)
def test_the_context_that_ollama_lists_is_believed(cli, server_class, read, written, lost):
    async def loaded(_):
        return web.json_response({"models": [{"name": "m:latest", "context_length": 3000}]})

    ollama = server_class()
    ollama.app.router.add_get("/api/ps", loaded)
    ollama.behave = lambda body: chat("Hm.", usage=used(read, written)) | OLLAMA
    with ollama:
        cli("run", "--model", "m", *LONG, "--limit", 2, "--base-url", ollama.url)
    assert (row(cli)["missing"], row(cli)["cut_off"]) == lost


@pytest.mark.parametrize("read", [1, 100, 1200, 2000])
def test_a_placeholder_count_is_no_cut(cli, server, read):
    server.behave = lambda body: chat(solved(prompt_of(body)), usage=used(read, 10))
    assert cli(*RUN, "--shots", 8).code == 0 and row(cli)["right_explained"] == 8


def test_a_placeholder_count_does_not_excuse_a_reply_at_the_cap(cli, server):
    server.behave = lambda body: chat("I th", finish="length", usage=used(10, 5))
    assert cli(*RUN, "--max-tokens", 500).code == 0 and row(cli)["unreadable"] == 8


@pytest.mark.parametrize("status", [500, 504, 524])
def test_items_that_always_fail_are_no_outage_and_slow_nothing(cli, virtual, status):
    """They fill every slot, and use up their tries together."""

    async def behave(body):
        if list(virtual.asked).index(prompt_of(body)) in range(8, 24, 2):
            return error(status)
        return await asyncio.sleep(2)

    virtual.behave = behave
    assert cli("run", "--model", "m", "--limit", 40, "--concurrency", 4, "--retries", 4).code == 3
    assert row(cli)["missing"] == 8


def test_a_filter_is_named(cli, server):
    server.behave = lambda body: chat("", finish="content_filter") if len(server.bodies) == 8 else None
    assert "The provider's filter removed the reply" in cli(*RUN).said


def test_an_incomplete_response_at_the_cap_needs_no_reason(cli, server):
    usage = {"input_tokens": 600, "output_tokens": 100}
    server.behave = lambda body: {"status": "incomplete", "output": [], "usage": usage}
    assert cli(*RUN, "--api", "responses", "--max-tokens", 100).code == 0
    assert row(cli)["unreadable"] == len(server.bodies) == 8


def test_a_redirect_is_explained(cli, server):
    server.behave = lambda body: web.Response(status=307, headers={"Location": "/v2"})
    assert "HTTP 307. Redirects are not followed" in cli(*RUN).said


@pytest.mark.parametrize("status", [400, 403])
def test_a_rejection_with_no_reason_stays_due(cli, server, status):
    server.behave = lambda body: error(status) if prompt_of(body) == next(iter(server.asked)) else None
    assert [cli(*RUN).code, cli(*RUN).code, len(server.bodies)] == [3, 3, 9]
    server.behave = lambda body: None
    assert cli(*RUN).code == 0 and len(server.bodies) == 10


def test_a_prompt_that_is_too_long_is_believed_the_second_time_and_out_asks_again(cli, server):
    too_long = {"code": "context_length_exceeded"}
    server.behave = lambda body: (
        error(400, **too_long) if prompt_of(body) == next(iter(server.asked)) else None
    )
    assert [cli(*RUN).code, cli(*RUN).code, len(server.bodies)] == [3, 3, 9]
    (folder,) = Path("reports").glob("m-*")
    server.behave = lambda body: None
    assert cli(*RUN).code == 0 and len(server.bodies) == 17
    assert cli(*RUN, "--out", folder).code == 0 and len(server.bodies) == 18


def test_a_context_that_others_have_filled_is_tried_again(cli, server):
    server.behave = lambda body: (
        error(400, "Context size has been exceeded.") if len(server.bodies) == 6 else None
    )
    assert cli(*RUN).code == 0


def test_providers_count_as_versions(cli, server):
    server.behave = lambda body: chat("") | {"provider": "AB"[len(server.bodies) % 2]}
    assert "mixes model versions" in cli(*RUN).said
    assert sorted(row(cli)["model_versions"]) == ["m-1 via A", "m-1 via B"]


@pytest.mark.parametrize(
    ("status", "options"),
    [
        (503, ()),
        (429, ()),
        (503, ("--concurrency", 1)),
        (500, ("--concurrency", 1)),
        (500, ("--concurrency", 64)),
    ],
)
def test_an_outage_ends_the_command_within_two_minutes(cli, virtual, world, status, options):
    began = []

    async def behave(body):
        down = len(virtual.bodies) > 200
        await asyncio.sleep(0.2)
        if down:
            began.append(world.now)
            return error(status, "The zeppelin is down")
        return None

    virtual.behave = behave
    result = cli("run", "--model", "m", "--limit", 300, *options)
    assert result.code == 3 and "The zeppelin is down" in result.err and world.now - began[0] < 120
    assert row(cli)["right_explained"] == 200


def test_a_short_outage_is_waited_out(cli, virtual, world):
    async def behave(body):
        return error(503) if 3 < world.now < 48 else await asyncio.sleep(1)

    virtual.behave = behave
    assert cli("run", "--model", "m", "--limit", 60, "--concurrency", 4).code == 0
