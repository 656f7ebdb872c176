import asyncio
import socket
import time
from email.utils import formatdate
from pathlib import Path
from random import Random

import pytest
from aiohttp import web

from tests.server import error, prompt_of, solved, unexplained


@pytest.mark.parametrize(
    ("response", "code", "said"),
    [
        (lambda: error(401, "Incorrect API key"), 2, "Set OPENAI_API_KEY"),
        (
            lambda: web.json_response([{"error": {"message": "API key not valid."}}], status=400),
            2,
            "Set OPENAI_API_KEY",
        ),
        (
            lambda: error(404, "The model does not exist", code="model_not_found"),
            2,
            "nearest it lists: gpt-6,",
        ),
        (lambda: error(400, "gpt-7 is not a valid model ID"), 2, "nearest it lists: gpt-6,"),
        (
            lambda: error(400, "Unsupported value: 'temperature'", code="unsupported_value"),
            2,
            "'temperature'",
        ),
        (lambda: error(400, "This response_format type is unavailable"), 2, "without --structured"),
        (lambda: web.Response(status=307, headers={"Location": "/elsewhere"}), 2, "HTTP 307"),
        (lambda: error(429, "Out of credit", type="insufficient_quota"), 3, "Out of credit"),
        (lambda: error(429, "Limit", code="project_spend_limit_exceeded"), 3, "Limit"),
        (lambda: error(400, "You have reached your specified API usage limits."), 3, "usage limits"),
        (lambda: error(429, "Your team has either used all available credits or"), 3, "available credits"),
        (lambda: error(429, "Request too large for gpt-7: Limit 100"), 2, "Limit 100. No wait can make room"),
        (lambda: {"error": "Unexpected endpoint or method. (POST /chat/completions)."}, 2, "often in /v1"),
        (lambda: {"status": "failed", "error": {"code": "bio_policy", "message": "Flagged"}}, 3, "Flagged"),
        (lambda: error(404, "The model `gpt-7` has been deprecated, learn more"), 2, "has been deprecated"),
        (
            lambda: error(
                404, "This model is only supported in v1/responses and not in v1/chat/completions."
            ),
            2,
            "not in v1/chat/completions. Add --api responses.",
        ),
        (lambda: error(404, "This is not a chat model"), 2, "--api completions"),
        (lambda: error(400, "Provider returned error", metadata={"raw": "top_k is odd"}), 2, "top_k is odd"),
        (
            lambda: web.json_response([{"error": {"message": "Missing Authorization header."}}], status=400),
            2,
            "Missing Authorization header. Set OPENAI_API_KEY",
        ),
        (lambda: {"error": {"code": 402, "message": "No credit"}}, 3, "No credit"),
        (lambda: error(429, headers={"Retry-After": "86400"}), 3, "1,440 minutes"),
        (
            lambda: error(503, headers={"Retry-After": formatdate(time.time() + 86400, usegmt=True)}),
            3,
            "1,440 minutes",
        ),
        (lambda: error(500, "Never again", headers={"x-should-retry": "false"}), 3, "Never again"),
    ],
)
def test_a_fault_that_every_item_would_meet_stops_the_run(cli, server, response, code, said):
    server.behave, server.models = lambda body: response(), ["whisper", "gpt-6"]
    result = cli("run", "--model", "gpt-7")
    assert (result.code, result.out) == (code, "")
    assert said in result.err and result.err.count("\n") == 1
    assert len(server.bodies) <= 16 and max(server.asked.values()) == 1
    assert bool(list(Path("reports").glob("*/run.json"))) == (code == 3)


@pytest.mark.parametrize("status", [401, 403])
def test_a_wrong_key_costs_one_round_of_requests(cli, server, status):
    server.behave = lambda body: error(status)
    assert cli("run", "--model", "m", "--concurrency", 50).code == 2
    assert len(server.bodies) <= 50 + 16


@pytest.mark.parametrize("status", [400, 403, 404, 413])
def test_one_stray_error_does_not_stop_the_rest(cli, server, status):
    server.behave = lambda body: error(status) if len(server.bodies) == 20 else None
    assert cli("run", "--model", "m", "--surface", "words", "--limit", 60).code == 3
    assert cli("report", "--format", "json").json[0]["right_explained"] == 59


def test_waiting_for_a_turn_uses_up_no_tries(cli, virtual):
    async def one_at_a_time(body):
        return error(429) if virtual.in_flight > 1 else await asyncio.sleep(0.6)

    virtual.behave = one_at_a_time
    assert cli("run", "--model", "m", "--limit", 3, "--retries", 1).code == 0


def test_a_host_that_never_accepts_a_connection_is_unreachable_and_bills_nothing(cli, virtual, world):
    world.loop.sock_connect = lambda *_: asyncio.Event().wait()
    result = cli("run", "--model", "m", "--limit", 8, "--out", "run")
    assert result.code == 3 and "Cannot reach" in result.err and "--timeout" not in result.err
    assert world.now < 120 and "timed_out" not in Path("run/replies.jsonl").read_text()


def test_a_server_that_is_down(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli("run", "--model", "m", "--base-url", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
    assert result.code == 3 and "Cannot reach" in result.err and result.err.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--base-url", "localhost:11434"], "must look like"),
        (["--header", "X: a\r\nY: b"], "on one line"),
        (["--body", "top_p"], "NAME=VALUE"),
        (["--body", "x={oops"], "not valid JSON"),
        (["--body", "stream=true"], "cannot set 'stream'"),
        (["--concurrency", "0"], "from 1 to 1,024"),
        (["--timeout", "nan"], "--timeout must be"),
        (["--api", "soap"], "Unknown --api"),
        (["--price", "cheap"], "--price takes"),
        (["--model", "builtin/genius"], "builtin/solver"),
    ],
)
def test_bad_options_send_nothing(cli, server, options, said):
    result = cli("run", "--model", "m", *options)
    assert result.code == 2 and said in result.err and not server.bodies


@pytest.mark.parametrize("header", [{"Retry-After": "1"}, {"retry-after-ms": "1000", "Retry-After": "99999"}])
def test_retry_after_is_honoured_and_shown(cli, virtual, header):
    times = []

    def behave(body):
        times.append(time.monotonic())
        return error(429, "Slow down", headers=header) if len(times) == 1 else None

    virtual.behave = behave
    result = cli("run", "--model", "m", "--limit", 1)
    assert result.code == 0 and "Slow down" in result.err and "Retrying" in result.err
    assert len(times) == 2 and times[1] - times[0] >= 1


def test_retries_happen_in_one_layer(cli, virtual):
    virtual.behave = lambda body: error(500)
    assert cli("run", "--model", "m", "--limit", 1, "--retries", 2).code == 3
    assert len(virtual.bodies) == 3


def test_trickled_bytes_do_not_defeat_the_deadline(cli, virtual):
    async def blank_lines():
        while True:
            yield b"\n"
            await asyncio.sleep(0.02)

    virtual.behave = lambda body: web.Response(body=blank_lines())
    result = cli("run", "--model", "m", "--limit", 1, "--timeout", 0.3, "--retries", 0)
    assert result.code == 3 and "silent for --timeout" in result.err


def test_bad_items_do_not_stop_the_rest(cli, virtual):
    def behave(body):
        statements = prompt_of(body).rpartition("Statements:")[2]
        if statements.count("No ") == 3:
            return error(500)
        return error(400, "Flagged", code="content_filter") if statements.count("All ") == 3 else None

    virtual.behave = behave
    command = ("run", "--model", "m", "--surface", "symbols", "--retries", 1, "--out", "run")
    assert cli(*command).code == 3
    (row,) = cli("report", "run", "--format", "json").json
    assert (row["right_explained"], row["missing"], row["simple_accuracy"]) == (248, 8, 1)

    virtual.behave = lambda body: (
        behave(body) if "No " not in prompt_of(body).rpartition("Statements:")[2] else None
    )
    assert "rejected 4 of the prompts" in cli(*command).said
    asked = len(virtual.bodies)
    assert cli(*command).code == 3 and len(virtual.bodies) == asked + 4


def test_many_filtered_prompts_do_not_stop_the_rest(cli, server):
    server.behave = lambda body: (
        error(400, code="context_length_exceeded") if 8 < len(server.bodies) <= 48 else None
    )
    assert cli("run", "--model", "m", "--surface", "words", "--limit", 60, "--concurrency", 2).code == 3
    assert cli("report", "--format", "json").json[0]["right_explained"] == 20


@pytest.mark.parametrize(("concurrency", "most"), [(4, 50), (256, 256)])
def test_rejections_that_begin_midway_leave_the_run_open(cli, server, concurrency, most):
    server.behave = lambda body: error(400, "Account closed") if len(server.bodies) > 30 else None
    command = ("run", "--model", "m", "--surface", "symbols", "--concurrency", concurrency)
    assert cli(*command).code == 2 and len(server.bodies) <= most
    assert cli(*command).code == 2
    server.behave = lambda body: None
    assert cli(*command).code == 0
    assert [row["right_explained"] for row in cli("report", "--format", "json").json] == [256]


def test_a_faulty_server_and_five_kills_change_no_score(cli, server, spawn):
    def answer(body):
        prompt = prompt_of(body)
        return Random(prompt).choice([solved(prompt), solved(prompt), unexplained(prompt), "No idea."])

    faults = [
        lambda: error(429, headers={"retry-after-ms": "10"}),
        lambda: error(500),
        lambda: web.Response(status=502, text="<html><h1>Bad gateway</h1></html>", content_type="text/html"),
        lambda: server.RESET,
        lambda: {"error": {"message": "Upstream failed"}},
        lambda: {"choices": []},
    ]
    random, served = Random(5), []

    def faulty(body):
        if server.asked[prompt_of(body)] <= 2 and random.random() < 0.3:
            return random.choice(faults)()
        served.append(body)
        return answer(body)

    server.behave = answer
    assert cli("run", "--model", "m", "--limit", 256, "--out", "clean").code == 0

    server.behave = faulty
    command = ("run", "--model", "m", "--limit", 256, "--concurrency", 32)
    for kill in range(1, 6):
        process = spawn(*command)
        while len(served) < 40 * kill:
            assert process.poll() is None, process.communicate()
            time.sleep(0.005)
        process.kill()
        process.wait()
    assert cli(*command).code == 0

    def items(run):
        return [
            {name: row[name] for name in ("id", "outcome", "fault")}
            for row in cli("report", run, "--items", "--format", "json").json
        ]

    assert items("reports") == items("clean")
    assert len(served) <= 256 + 5 * 32
