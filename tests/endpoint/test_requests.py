import json
from pathlib import Path

import pytest
from aiohttp import web

import syllobench
from tests.server import chat, error, prompt_of, solved

KEY = "sk-test-0123456789abcdefghij"


def stored(folder="run"):
    return [json.loads(line) for line in Path(folder, "replies.jsonl").read_text().splitlines()]


def outcomes(cli):
    return {(row["outcome"], row["fault"]) for row in cli("report", "--items", "--format", "json").json}


def strict(schema):
    if schema["type"] == "object":
        closed = schema["additionalProperties"] is False and schema["required"] == list(schema["properties"])
        return closed and all(map(strict, schema["properties"].values()))
    return set(schema) <= {"type", "items", "enum"} and ("items" not in schema or strict(schema["items"]))


def like_gpt5(body):
    for name in set(body) - {
        "model",
        "messages",
        "max_completion_tokens",
        "reasoning_effort",
        "response_format",
    }:
        if (name, body[name]) != ("temperature", 1):
            return error(400, f"Unsupported parameter: '{name}'.", param=name, code="unsupported_parameter")
    if "response_format" in body:
        wrapper = body["response_format"]["json_schema"]
        assert wrapper["strict"] and wrapper["name"] and strict(wrapper["schema"])
        assert list(wrapper["schema"]["properties"])[-1] == "decision"
    return chat(solved(prompt_of(body)), model="gpt-5-2025-08-07")


def test_gpt5_accepts_the_default_request(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.behave = like_gpt5
    result = cli("run", "--model", "gpt-5", "--surface", "random")
    assert (result.code, result.err) == (0, "")
    assert len(server.bodies) == 256 and all(set(body) == {"model", "messages"} for body in server.bodies)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    (row,) = cli("report", "--format", "json").json
    assert row["right_explained"] == 256
    assert row["run_cost"] == pytest.approx(256 * (1000 * 1.25 + 100 * 10) / 1e6)
    assert "$0.5760" in result.out


@pytest.mark.parametrize("explain", ["diagram", "individuals"])
def test_gpt5_accepts_every_option_at_the_first_try(cli, server, explain):
    server.behave = like_gpt5
    options = ["--structured", "--max-tokens", "900", "--reasoning-effort", "low", "--limit", "6"]
    assert cli("run", "--model", "gpt-5", "--explain", explain, *options).code == 0
    assert [(body["max_completion_tokens"], body["reasoning_effort"]) for body in server.bodies] == [
        (900, "low")
    ] * 6


def test_extra_headers_and_fields_are_sent_and_no_secret_is_kept(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    echoes = iter([error(500, f"bad {KEY} header-secret query-secret"), f"{KEY} is no answer"])
    server.behave = lambda body: next(echoes, None)
    options = [
        "--header",
        "X-Team: header-secret",
        "--body",
        'provider={"order": ["a"]}',
        "--body",
        "api_key=body-secret",
    ]
    options += ["--temperature", 0, "--base-url", f"{server.url}/?code=query-secret", "--limit", 3]
    said = cli("run", "--model", "m", *options, "--dry-run").said + cli("run", "--model", "m", *options).said
    assert server.headers[0]["X-Team"] == "header-secret"
    assert {
        "provider": {"order": ["a"]},
        "api_key": "body-secret",
        "temperature": 0,
    }.items() <= server.bodies[0].items()
    kept = said + "".join(path.read_text() for path in Path("reports").glob("*/*"))
    assert "[hidden]" in kept and KEY not in kept and "-secret" not in kept


def ollama(body):
    tokens = min(500, body.get("max_tokens", 500))
    return chat("...", finish="length", usage={"prompt_tokens": 600, "completion_tokens": tokens})


@pytest.mark.parametrize("model", ["local", "gpt-5"])
def test_the_cap_holds_on_a_server_that_reads_only_max_tokens(cli, server, model):
    server.behave = ollama
    assert cli("run", "--model", model, "--max-tokens", 50, "--limit", 12, "--out", "run").code == 0
    assert [reply["output_tokens"] for reply in stored() if "error" not in reply] == [50] * 12
    assert model != "local" or len(server.bodies) == 12


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("max_completion_tokens", "max_completion_tokens: Extra inputs are not permitted"),
    ],
)
def test_a_cap_field_that_the_server_refuses_is_dropped(cli, server, refused, message):
    server.behave = lambda body: error(400, message) if refused in body else None
    assert cli("run", "--model", "deployment", "--max-tokens", 200, "--limit", 20).code == 0
    assert [value for name, value in server.bodies[-1].items() if name.startswith("max_")] == [200]
    assert len(server.bodies) <= 24


def test_a_server_that_ignores_the_cap_stops_the_run(cli, server):
    result = cli("run", "--model", "m", "--max-tokens", 20)
    assert result.code == 2 and "ignores --max-tokens" in result.err and len(server.bodies) <= 8


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_is_stored_and_never_scored(cli, server, field):
    server.behave = lambda body: chat(None, **{field: solved(prompt_of(body))})
    assert cli("run", "--model", "m", "--limit", 4, "--out", "reports/run").code == 0
    assert all("decision" in reply["reasoning"] for reply in stored("reports/run"))
    assert outcomes(cli) == {("unreadable", "no_decision")}


def responses(*output, status="completed", reason=None):
    usage = {"input_tokens": 10, "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 3}}
    return {
        "status": status,
        "incomplete_details": {"reason": reason},
        "error": None,
        "output": output,
        "usage": usage,
    }


def message(text, kind="text", **more):
    return {"type": "message", "content": [{"type": kind.replace("text", "output_text"), kind: text}], **more}


@pytest.mark.parametrize(
    ("api", "answer", "expected"),
    [
        ("chat", lambda good: chat(good, usage=None), ("right_explained", None)),
        ("chat", lambda good: chat(good + "\ud83d\u2028"), ("right_explained", None)),
        (
            "chat",
            lambda good: chat(
                [{"type": "thinking", "thinking": [{"text": "no"}]}, {"type": "text", "text": good}]
            ),
            ("right_explained", None),
        ),
        ("chat", lambda good: chat(None, finish="length"), ("unreadable", "cut_off")),
        (
            "chat",
            lambda good: error(400, "max_tokens or model output limit was reached"),
            ("unreadable", "cut_off"),
        ),
        ("chat", lambda good: chat(None, refusal="No."), ("unreadable", "refusal")),
        ("chat", lambda good: chat("", finish="content_filter"), ("missing", "rejected")),
        ("chat", lambda good: chat(good[:9], finish="error"), ("missing", "no_reply")),
        ("chat", lambda good: chat("", finish="insufficient_system_resource"), ("missing", "no_reply")),
        ("chat", lambda good: chat(None, finish=None), ("unreadable", "no_decision")),
        ("chat", lambda good: {"choices": [{"message": 3}]}, ("missing", "no_reply")),
        (
            "chat",
            lambda good: web.Response(text=" \n", content_type="application/json"),
            ("missing", "no_reply"),
        ),
        (
            "responses",
            lambda good: responses(message("{", phase="commentary"), message(good)),
            ("right_explained", None),
        ),
        (
            "responses",
            lambda good: responses({"type": "reasoning", "summary": [{"text": good}]}),
            ("unreadable", "no_decision"),
        ),
        ("responses", lambda good: responses(message("No.", "refusal")), ("unreadable", "refusal")),
        (
            "responses",
            lambda good: responses(status="incomplete", reason="max_output_tokens"),
            ("unreadable", "cut_off"),
        ),
        (
            "responses",
            lambda good: responses(status="incomplete", reason="reasoning_deadline_exceeded"),
            ("unreadable", "cut_off"),
        ),
        ("responses", lambda good: responses(status="incomplete"), ("unreadable", "cut_off")),
        ("responses", lambda good: responses(status="failed"), ("missing", "no_reply")),
    ],
)
def test_each_kind_of_response(cli, server, api, answer, expected):
    server.behave = lambda body: answer(solved(prompt_of(body)))
    result = cli("run", "--model", "m", "--api", api, "--limit", 2, "--retries", 0)
    assert result.code == (3 if expected[0] == "missing" else 0)
    assert outcomes(cli) == {expected}


def test_the_responses_request(cli, server):
    server.behave = lambda body: responses(message(solved(prompt_of(body))))
    options = [
        "--api",
        "responses",
        "--structured",
        "--max-tokens",
        "99",
        "--reasoning-effort",
        "high",
        "--limit",
        "1",
        "--out",
        "run",
    ]
    assert cli("run", "--model", "m", *options).code == 0
    (body,) = server.bodies
    assert set(body) == {"model", "input", "reasoning", "text", "max_output_tokens", "store"}
    assert (body["reasoning"], body["max_output_tokens"], body["store"]) == ({"effort": "high"}, 99, False)
    assert body["text"]["format"]["strict"] and strict(body["text"]["format"]["schema"])
    assert [stored()[0][f"{kind}_tokens"] for kind in ("input", "output", "reasoning")] == [10, 7, 3]


def test_mostly_unreadable_replies_get_advice(cli, server):
    server.behave = lambda body: "Well, syllogisms are old."
    assert "Try --structured" in cli("run", "--model", "m", "--limit", 5).said


def test_a_reply_that_reaches_the_cap_is_cut_off_whatever_its_status(cli, server):
    server.behave = lambda body: responses(message("Decision: satisfiable"))
    cli("run", "--model", "m", "--api", "responses", "--max-tokens", 7, "--limit", 1)
    assert outcomes(cli) == {("unreadable", "cut_off")}


def test_the_api_makes_room_for_its_connections(server):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        syllobench.run("m", limit=1)
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 512
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_options_and_body_are_merged_field_by_field(cli, server):
    server.behave = lambda body: responses(message("Hm."))
    options = ("--api", "responses", "--reasoning-effort", "high", "--body", 'reasoning={"summary":"auto"}')
    assert cli("run", "--model", "m", "--limit", 1, *options).code == 0
    assert server.bodies[0]["reasoning"] == {"effort": "high", "summary": "auto"}


@pytest.mark.parametrize(
    "options",
    [
        ("--temperature", 0, "--body", "temperature=1"),
        ("--max-tokens", 500, "--body", "max_completion_tokens=900"),
        ("--structured", "--body", 'response_format={"type":"json_object"}'),
        ("--api", "responses", "--reasoning-effort", "high", "--body", 'reasoning={"effort":"low"}'),
        ("--api", "completions", "--body", "prompt=Hello"),
    ],
)
def test_a_clash_between_an_option_and_the_body_is_refused(cli, server, options):
    result = cli("run", "--model", "m", *options)
    assert result.code == 2 and "--body" in result.err and not server.bodies


@pytest.mark.parametrize(
    ("api", "answer"),
    [
        ("chat", chat(None, finish="tool_calls")),
        ("chat", chat("", tool_calls=[{"id": "1", "type": "function", "function": {"name": "solve"}}])),
        ("responses", responses({"type": "function_call", "call_id": "1", "name": "solve"})),
    ],
)
def test_a_call_to_a_function_stops_the_run(cli, server, api, answer):
    server.behave = lambda body: answer
    result = cli("run", "--model", "m", "--api", api, "--body", 'tools=[{"type":"function"}]')
    assert (result.code, result.out) == (2, "") and "called a tool" in result.err and len(server.bodies) <= 4


@pytest.mark.parametrize(
    ("api", "answer"),
    [
        ("chat", lambda good: chat(good, executed_tools=[{"type": "code_interpreter"}])),
        ("responses", lambda good: responses({"type": "code_interpreter_call"}, message(good))),
    ],
)
def test_a_tool_that_the_server_ran_is_recorded_and_reported(cli, server, api, answer):
    server.behave = lambda body: answer(solved(prompt_of(body)))
    result = cli("run", "--model", "m", "--api", api, "--limit", 3, "--out", "run")
    assert result.code == 0 and "The server ran code_interpreter for 3 of the replies" in result.said
    assert {reply["tools"] for reply in stored()} == {"code_interpreter"}


def test_each_sample_has_a_seed_of_its_own_and_keeps_it(cli, server):
    def seeds(out):
        server.bodies.clear()
        cli(
            "run",
            "--model",
            "m",
            "--limit",
            1,
            "--samples",
            8,
            "--temperature",
            1,
            "--body",
            "seed=42",
            "--out",
            out,
        )
        return {body["seed"] for body in server.bodies}

    first = seeds("first")
    assert len(first) == 8 and 42 in first and seeds("second") == first


def test_replies_that_are_all_empty_are_called_so(cli, server):
    server.behave = lambda body: chat(None)
    said = cli("run", "--model", "m", "--limit", 5, "--structured").said
    assert "empty" in said and "--shots" not in said
