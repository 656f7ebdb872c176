import asyncio
import json
from pathlib import Path

import pytest
from aiohttp import web

from syllobench.subjects import blame
from tests.server import chat, error, prompt_of, solved, unexplained

RUN = ("run", "--model", "m", "--limit", 8)
LONG = ("--task", "chain", "--length", 100, "--distractors", 50, "--surface", "random")


def row(cli):
    return cli("report", "--by", "run", "--format", "json").json[0]


def used(read, written, **more):
    return {"prompt_tokens": read, "completion_tokens": written, **more}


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
        (lambda: chat("", finish=None, usage=used(0, 0)), "unreadable"),
        (lambda: error(500, "Too long", code="reasoning_deadline_exceeded"), "unreadable"),
        (lambda: {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "missing"),
        (lambda: {"status": "failed", "error": {"code": "invalid_prompt", "message": "No"}}, "missing"),
        (lambda: chat("I th", finish="content_filter"), "missing"),
        (lambda: chat("I th", finish="length"), "missing"),
        (lambda: error(451, "Blocked"), "missing"),
        (lambda: error(405), "missing"),
        (lambda: {"choices": [], "promptFeedback": {"blockReason": "SAFETY"}}, "missing"),
        (lambda: routed("stop", "MAX_TOKENS"), "missing"),
        (lambda: routed("error", "PROHIBITED_CONTENT"), "missing"),
        (lambda: routed("stop", "end_turn"), "unreadable"),
    ],
)
def test_what_a_retry_cannot_mend_is_asked_once(cli, server, response, outcome):
    server.behave = lambda body: response() if len(server.bodies) > 5 else None
    assert cli(*RUN).code == (3 if outcome == "missing" else 0)
    assert (row(cli)[outcome], row(cli)["right_explained"], len(server.bodies)) == (3, 5, 8)


def test_a_reply_cut_by_the_server_names_both_ways_out_and_is_asked_again(cli, server):
    server.behave = lambda body: chat("I th", finish="length") if len(server.bodies) == 3 else None
    said = cli(*RUN).said
    assert "after 100 tokens" in said and "context length" in said and "--max-tokens" in said
    assert row(cli)["explained_accuracy"] == 1
    assert cli(*RUN).code == 0 and len(server.bodies) == 9


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        (("--max-tokens", 100), "unreadable"),
        (("--body", "max_tokens=100"), "unreadable"),
        (("--max-tokens", 5000), "missing"),
    ],
)
def test_a_cut_is_the_models_failure_only_at_the_users_cap(cli, server, options, outcome):
    server.behave = lambda body: chat("I th", finish="length")
    cli(*RUN, *options)
    assert row(cli)[outcome] == 8


def test_a_released_log_is_scored_by_the_same_rule(cli, server):
    cli(*RUN, "--out", "reports/old")
    log = Path("reports/old/replies.jsonl")
    first, *rest = log.read_text().splitlines(keepends=True)
    log.write_text(
        json.dumps(json.loads(first) | {"text": "I th", "finish": "length"}) + "\n" + "".join(rest)
    )
    assert (row(cli)["missing"], row(cli)["explained_accuracy"]) == (1, 1)


def test_a_cap_on_visible_tokens_alone_cuts_nothing(cli, server):
    usage = used(500, 100, total_tokens=5600, completion_tokens_details={"reasoning_tokens": 5000})
    server.behave = lambda body: chat(solved(prompt_of(body)) + " That is all.", usage=usage)
    assert cli(*RUN, "--max-tokens", 500).code == 0 and row(cli)["right_explained"] == 8


def test_an_answer_left_in_the_reasoning_is_pointed_out(cli, server):
    server.behave = lambda body: chat(None, reasoning_content=solved(prompt_of(body)))
    said = cli(*RUN).said
    assert "reasoning_content" in said and "Try --structured" not in said and row(cli)["unreadable"] == 8


@pytest.mark.parametrize(("read", "more"), [(1024, {}), (4096, {"system_fingerprint": "fp_ollama"})])
def test_a_prompt_that_was_silently_cut_stops_the_run_unscored(cli, server, read, more):
    server.behave = lambda body: chat("Sure thing!", usage=used(read, 3)) | more
    result = cli("run", "--model", "m", *LONG, "--limit", 40, "--concurrency", 2)
    assert result.code == 3 and "OLLAMA_CONTEXT_LENGTH" in result.said and "--structured" not in result.said
    assert row(cli)["missing"] == 40 and len(server.bodies) <= 4


@pytest.mark.parametrize(("read", "written", "missing"), [(3000, 5, 2), (2900, 200, 2), (2900, 90, 0)])
def test_the_context_that_ollama_lists_is_believed(cli, server_class, read, written, missing):
    async def loaded(_):
        return web.json_response({"models": [{"name": "m:latest", "context_length": 3000}]})

    ollama = server_class()
    ollama.app.router.add_get("/api/ps", loaded)
    ollama.behave = lambda body: chat("Hm.", usage=used(read, written))
    with ollama:
        cli("run", "--model", "m", *LONG, "--limit", 2, "--base-url", ollama.url)
    assert row(cli)["missing"] == missing


@pytest.mark.parametrize(("read", "missing"), [(3800, 2), (3000, 0)])
def test_examples_that_ollama_may_have_dropped_are_not_scored(cli, server_class, read, missing):
    ollama = server_class()
    listing = {"models": [{"name": "m", "context_length": 4096}]}

    async def loaded(_):
        return web.json_response(listing)

    ollama.app.router.add_get("/api/ps", loaded)
    ollama.behave = lambda body: chat(solved(prompt_of(body)), usage=used(read, 50))
    with ollama:
        cli("run", "--model", "m", "--shots", 5, "--limit", 2, "--base-url", ollama.url)
    assert row(cli)["missing"] == missing


@pytest.mark.parametrize("read", [1, 100, 1200, 2000])
def test_a_placeholder_count_is_no_cut(cli, server, read):
    server.behave = lambda body: chat(solved(prompt_of(body)), usage=used(read, 10))
    assert cli(*RUN, "--shots", 8).code == 0 and row(cli)["right_explained"] == 8


def test_placeholders_that_fall_between_rounds_are_no_cut(cli, server):
    server.behave = lambda body: chat("Hm.", usage=used(150 // len(body["messages"]), 9))
    assert cli(*RUN, "--feedback", 1).code == 0


def test_a_placeholder_count_does_not_excuse_a_reply_at_the_cap(cli, server):
    server.behave = lambda body: chat("I th", finish="length", usage=used(10, 5))
    assert cli(*RUN, "--max-tokens", 500).code == 0 and row(cli)["unreadable"] == 8


@pytest.mark.parametrize(("context", "characters_a_token"), [(700, 4), (2048, 1.5)])
def test_a_count_that_stops_at_a_ceiling_is_a_cut(cli, server, context, characters_a_token):
    def behave(body):
        read = int(len(prompt_of(body)) / characters_a_token)
        return chat("Sure!" if read > context else "decision: valid", usage=used(min(read, context), 3))

    server.behave = behave
    lengths = ("--length", 3, "--length", 4, "--length", 100, "--surface", "random", "--limit", 24)
    result = cli("run", "--model", "m", "--task", "chain", *lengths, "--distractors", 2, "--concurrency", 1)
    assert result.code == 3 and f"read only {context:,} tokens" in result.said


@pytest.mark.parametrize("status", [500, 504, 524])
def test_items_that_always_fail_are_no_outage_and_slow_nothing(cli, server, short_waits, status):
    """They fill every slot, and use up their tries together."""

    async def behave(body):
        if list(server.asked).index(prompt_of(body)) in range(8, 24, 2):
            return error(status)
        return await asyncio.sleep(0.02)

    server.behave = behave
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


def test_a_dropped_earlier_turn_is_not_scored(cli, server):
    server.behave = lambda body: chat(
        unexplained(prompt_of(body)), usage=used(600 if len(body["messages"]) == 1 else 90, 9)
    )
    assert cli(*RUN, "--feedback", 1).code == 3 and row(cli)["feedback_missing"] == 8


@pytest.mark.parametrize("status", [400, 403])
def test_an_unexplained_rejection_is_believed_the_second_time_and_out_asks_again(cli, server, status):
    server.behave = lambda body: error(status) if prompt_of(body) == next(iter(server.asked)) else None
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


@pytest.mark.parametrize("status", [429, 503, 500])
@pytest.mark.parametrize("concurrency", [1, 32])
def test_an_outage_ends_the_run(cli, server, short_waits, status, concurrency):
    async def behave(body):
        if len(server.bodies) > 20:
            await asyncio.sleep(0.01)
            return error(status)
        return None

    server.behave = behave
    assert cli("run", "--model", "m", "--limit", 400, "--concurrency", concurrency).code == 3
    assert row(cli)["right_explained"] == 20 and len(server.bodies) <= 20 + 16 * (concurrency + 1)


def test_only_the_models_failures_are_scored():
    assert all((cause.whose == "model") == (cause.then is blame.Next.SCORE) for cause in blame.TABLE)
