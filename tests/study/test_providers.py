"""A study across several endpoints."""

import asyncio
import json
import signal
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest

import syllobench
from syllobench.scoring import scorecard
from tests.server import Server, error, prompt_of, unexplained

RUN = ("run", "--config", "study.toml")
CHECK = ("check", "--config", "study.toml")
CONDITIONS = "[conditions.plain]\n[conditions.shot]\nshots = 1\n"


@pytest.fixture
def providers(monkeypatch):
    with ExitStack() as stack:
        servers = {name: stack.enter_context(Server()) for name in "abc"}
        for name in servers:
            monkeypatch.setenv(f"KEY_{name}", f"secret-{name}")
        monkeypatch.setenv("OPENAI_API_KEY", "secret-openai")
        yield servers
        assert not any(server.bugs for server in servers.values())


def write(providers, top="", tail="", limit=4, **own):
    tables = [
        f'[[models]]\nmodel = "{name}"\nbase-url = "{server.url}"\n'
        + own.get(name, f'api-key-env = "KEY_{name}"')
        for name, server in providers.items()
    ]
    Path("study.toml").write_text(
        "\n".join([f'surface = "random"\nlimit = {limit}\nretries = 0', top, *tables, tail])
    )


def asked(providers):
    return [len(server.bodies) for server in providers.values()]


def keys(server):
    return {headers.get("Authorization") for headers in server.headers}


def wait_for(ready):
    """A behaviour that holds each request until something else has happened, and fails it if that never does."""

    async def behave(_):
        for _ in range(1000):
            if ready():
                return None
            await asyncio.sleep(0.01)
        return error(401)

    return behave


@pytest.mark.parametrize("command", [RUN, CHECK])
def test_endpoints_work_at_the_same_time_each_with_its_own_key(cli, providers, command):
    write(providers)
    for server in providers.values():
        server.behave = wait_for(lambda: all(asked(providers)))
    assert cli(*command).code == 0
    assert [keys(server) for server in providers.values()] == [{f"Bearer secret-{name}"} for name in "abc"]


def test_a_body_beside_a_base_url_stays_with_it(cli, providers):
    a, b = providers["a"], providers["b"]
    Path("study.toml").write_text(
        f'base-url = "{a.url}"\nbody = ["api_key=secret"]\nlimit = 2\n'
        f'[[models]]\nmodel = "m"\n[[models]]\nmodel = "n"\nbase-url = "{b.url}"\n'
    )
    assert cli("run", "--config", "study.toml").code == 0
    assert [[body.get("api_key") for body in one.bodies] for one in (a, b)] == [["secret"] * 2, [None] * 2]


def test_a_key_does_not_follow_a_typed_base_url(cli, providers):
    a, b = providers["a"], providers["b"]
    Path("study.toml").write_text(f'base-url = "{a.url}"\napi-key-env = "KEY_a"\nbody = "api_key=secret"')
    assert cli("run", "--config", "study.toml", "--model", "m", "--limit", 2, "--base-url", b.url).code == 0
    assert "secret" not in str([b.bodies, keys(b)]) and len(b.bodies) == 2


def test_a_key_beside_a_base_url_stays_with_it(cli, providers):
    top = f'base-url = "{providers["a"].url}"\napi-key-env = "KEY_a"\nheader = "X-Key: secret"'
    write(providers, top, a="", b="")
    assert cli(*RUN).code == 0
    assert [keys(server) for server in providers.values()] == [
        {"Bearer secret-a"},
        {None},
        {"Bearer secret-c"},
    ]
    assert ["X-Key" in server.headers[0] for server in providers.values()] == [True, False, False]


@pytest.mark.parametrize(
    ("top", "tail", "options"),
    [
        ('api-key-env = "KEY_a"', "", ()),
        ('body = "api_key=secret"', "", ()),
        ('header = "Api-Key: secret"', "", ()),
        ("", '[conditions.c]\napi-key-env = "KEY_a"', ()),
        ("", "", ("--api-key-env", "KEY_a")),
    ],
)
def test_one_key_never_goes_to_two_providers(cli, providers, top, tail, options):
    write(providers, top, tail, a="", b="")
    result = cli(*RUN, *options)
    assert result.code == 2 and "endpoints" in result.err and asked(providers) == [0, 0, 0]


def test_one_base_url_does_not_gather_every_key(cli, providers):
    write(providers)
    assert cli(*RUN, "--base-url", providers["a"].url).code == 2 and asked(providers) == [0, 0, 0]


def test_one_model_on_two_providers_needs_no_names(cli, providers):
    tables = [f'[[models]]\nbase-url = "{server.url}"\n' for server in providers.values()]
    Path("study.toml").write_text('model = "m"\nlimit = 2\n' + "".join(tables))
    assert cli(*RUN, "--out", "out").code == 0 and asked(providers) == [2, 2, 2]
    names = {json.loads(path.read_text())["name"] for path in Path("out").glob("*/run.json")}
    assert names == {f"m at {server.root.removeprefix('http://')}" for server in providers.values()}


def test_a_provider_that_hangs_holds_up_no_other(cli, providers):
    write(providers, tail=CONDITIONS)
    providers["a"].behave = wait_for(lambda: asked(providers)[1:] == [8, 8])
    assert cli(*RUN).code == 0


@pytest.mark.parametrize("options", [(), ("--out", "out")])
@pytest.mark.parametrize(("status", "code"), [(503, 3), (401, 2)])
def test_a_failing_provider_costs_the_others_nothing(cli, providers, options, status, code):
    write(providers, tail=CONDITIONS)
    providers["a"].behave = lambda _: error(status)
    result = cli(*RUN, *options)
    assert result.code == code and "a, plain: " in result.err and "b, plain: " not in result.err
    providers["a"].behave, before = lambda _: None, asked(providers)[0]
    for _ in range(2):  # A study that is finished asks nothing more.
        assert cli(*RUN, *options).code == 0 and asked(providers) == [before + 8, 8, 8]


def test_a_new_condition_is_all_that_is_asked(cli, providers):
    write(providers, tail=CONDITIONS)
    cli(*RUN)
    write(providers, tail=CONDITIONS + "[conditions.bare]\nexplain = 'none'")
    assert cli(*RUN).code == 0 and asked(providers) == [12, 12, 12]


@pytest.mark.parametrize("command", [RUN, CHECK])
def test_one_budget_covers_every_endpoint(cli, providers, command):
    write(providers, 'price = "100,0"\nbudget = 1.55', limit=10)  # Ten cents a reply.
    assert cli(*command).code == 3 and 13 <= sum(asked(providers)) <= 15


def test_a_resume_judges_each_stored_reply_once(cli, providers, monkeypatch):
    write(providers, 'price = "100,0"', limit=10)
    assert cli(*RUN, "--budget", 1.55).code == 3
    judged, judge = [], scorecard.judge
    monkeypatch.setattr(scorecard, "judge", lambda *a, **k: judged.append(1) or judge(*a, **k))
    assert cli(*RUN).code == 0 and len(judged) == sum(asked(providers)) == 30


def test_an_interrupt_stops_every_endpoint_and_the_study_resumes(cli, spawn, providers):
    write(providers, "concurrency = 1", CONDITIONS)
    stopping = threading.Event()
    for server in providers.values():
        server.behave = wait_for(stopping.is_set)
    process = spawn(*RUN)
    while not all(asked(providers)) and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "Stopping" in process.stderr.readline()
    time.sleep(0.1)
    stopping.set()
    assert process.wait() == 3 and asked(providers) == [1, 1, 1]
    assert cli(*RUN).code == 0 and asked(providers) == [8, 8, 8]


def test_a_check_has_a_baseline_for_each_and_one_report(cli, providers):
    hooks = providers["c"]
    write(providers, f'junit = "junit.xml"\nwebhook = "{hooks.root}/hook/secret-path"', CONDITIONS, limit=24)
    assert [one["status"] for one in cli(*CHECK, "--format", "json").json] == ["baseline"] * 6
    providers["b"].behave = lambda body: unexplained(prompt_of(body)) if len(body["messages"]) > 1 else None
    result = cli(*CHECK, "--format", "json")
    failed = [(one["model"], one["condition"]) for one in result.json if one["status"] != "pass"]
    assert result.code == 1 and failed == [("b", "shot")]
    assert len(hooks.hooks) == 2 and "b, shot" in hooks.hooks[1]["text"].splitlines()[0]
    suites = ElementTree.parse("junit.xml").findall("testsuite")
    assert len(suites) == 6 and [s.get("name") for s in suites if s.findall("*/failure")] == ["b, shot"]


def test_each_model_has_its_own_floor(cli, providers):
    write(providers, "min-explained = 0.9", b="min-explained = 0")
    for name in "ab":
        providers[name].behave = lambda body: unexplained(prompt_of(body))
    assert [one["status"] for one in cli(*CHECK, "--format", "json").json] == [
        "regression",
        "baseline",
        "baseline",
    ]


def test_an_unset_key_costs_no_other_model_its_check(cli, providers, monkeypatch):
    write(providers)
    monkeypatch.delenv("KEY_a")
    result = cli(*CHECK, "--format", "json")
    assert result.code == 2 and [one["status"] for one in result.json] == ["error", "baseline", "baseline"]


def test_a_study_from_python(providers):
    write(providers, tail=CONDITIONS)
    providers["a"].behave = lambda _: error(401)
    results = syllobench.run_study("study.toml", limit=2)
    assert [(one.name, one.condition) for one in results] == [
        (m, c) for m in "abc" for c in ("plain", "shot")
    ]
    assert [one.explained_accuracy for one in results] == [None, None, 1, 1, 1, 1]
    assert "KEY_a" in results[0].stopped and asked(providers)[1:] == [4, 4]
    records = syllobench.check_study("study.toml", condition="plain")
    assert [record["status"] for record in records] == ["error", "baseline", "baseline"]


def test_a_run_that_never_got_its_turn_does_not_go_stale(cli, providers, monkeypatch):
    write(providers, 'price = "100,0"')
    assert cli(*RUN, "--budget", 0).code == 3 and asked(providers) == [0, 0, 0]
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 2 * 86_400)
    assert cli(*RUN).code == 0 and len(list(Path("reports").glob("*/run.json"))) == 3


def test_mending_one_models_name_does_not_pay_for_the_others_again(cli, server):
    server.behave = lambda body: error(404, "No such model") if body["model"] == "typo" else None
    paid = []
    for second, code in (("typo", 2), ("typo", 2), ("b", 0), ("b", 0)):
        assert cli("run", "--model", "a", "--model", second, "--limit", 2).code == code
        paid.append(sum(body["model"] == "a" for body in server.bodies))
    assert paid == [2, 2, 2, 4]
