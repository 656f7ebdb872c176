"""A run is known by what it asks and whom, so editing a study asks only for what is new."""

import json
from collections import Counter
from pathlib import Path

import pytest

import syllobench
from tests.server import chat, error

RUN = ("run", "--model", "m", "--surface", "random", "--limit", 6, "--concurrency", 1)
HOT = "[conditions.hot]\ntemperature = 1\n"


@pytest.fixture(params=["", 'out = "study"\n'], ids=["reports", "out"])
def study(request, cli, server):
    """Runs a study's file, and gives the requests that it made of each model."""

    def run(text, *options, code=0):
        Path("study.toml").write_text(f'surface = "random"\nlimit = 2\n{request.param}{text}')
        server.bodies.clear()
        result = cli("run", "--config", "study.toml", *options)
        assert result.code == code, result.err
        return Counter(body["model"] for body in server.bodies)

    return run


def stored(*fields):
    manifests = [json.loads(path.read_text()) for path in Path().rglob("run.json")]
    return sorted(tuple(manifest[field] for field in fields) for manifest in manifests)


def test_removing_a_mistyped_model_asks_nothing(server, study):
    server.behave = lambda body: error(404, "No such model") if body["model"] == "typo" else None
    study('model = ["a", "b", "typo"]', code=2)
    assert study('model = ["a", "b"]') == study('model = ["a"]') == {}


def test_a_model_that_is_added_is_all_that_is_asked(study):
    study('model = ["a"]')
    assert study('model = ["b", "a"]') == {"b": 2}
    assert study('model = ["a", "b", "c"]') == {"c": 2}
    assert stored("model") == [("a",), ("b",), ("c",)]


def test_a_studys_first_conditions_keep_the_run_that_it_had(study):
    study('model = "a"')
    assert study(f'model = "a"\n{HOT}[conditions.plain]') == {"a": 2}
    assert stored("condition", "position") == [("hot", 0), ("plain", 1)]


def test_new_names_and_a_new_order_ask_nothing_and_relabel_the_runs(cli, study):
    study(f'model = "a"\n{HOT}[conditions.plain]')
    assert (
        study('[[models]]\nname = "ours"\nmodel = "a"\n[conditions.hot]\n[conditions.x]\ntemperature = 1')
        == {}
    )
    assert stored("name", "condition", "position") == [("ours", "hot", 0), ("ours", "x", 1)]
    assert [
        condition for condition, sampling in stored("condition", "sampling") if sampling["temperature"]
    ] == ["x"]


def test_an_edited_condition_is_a_new_run_and_the_old_one_is_kept(study):
    study(f'model = "a"\n{HOT}[conditions.plain]')
    assert study('model = "a"\n[conditions.hot]\ntemperature = 2\n[conditions.plain]') == {"a": 2}
    assert study(f'model = "a"\n{HOT}[conditions.plain]') == {}
    assert stored("condition") == [("hot",), ("hot",), ("plain",)]


def test_two_conditions_that_ask_the_same_get_a_run_each(study):
    assert study('model = "a"\n[conditions.first]\n[conditions.second]') == {"a": 4}
    assert study('model = "a"\n[conditions.second]\n[conditions.first]') == {}


def test_models_that_are_run_one_at_a_time_make_one_study(study):
    for model in "ab":
        assert study('model = ["a", "b"]', "--model", model) == {model: 2}
    assert study('model = ["a", "b"]') == {}


def test_a_study_takes_no_run_of_a_check(cli, study):
    study('model = "b"\n[conditions.plain]')
    cli("check", "--config", "study.toml", "--model", "a")
    assert study('model = "a"\n[conditions.plain]') == {"a": 2}


def test_two_functions_of_one_name_share_no_run():
    for reply in ("One.", "Two."):
        syllobench.run(lambda prompt, reply=reply: reply, suite="quick")
    assert len(stored("part")) == 10


def test_a_run_that_is_a_baseline_is_not_moved(cli):
    solver = ("--model", "builtin/solver", "--limit", 4)
    cli("run", *solver, "--out", "old")
    cli("check", *solver, "--baseline", "old")
    assert cli("run", *solver, "--model", "builtin/copy", "--out", "old").code == 2
    assert cli("check", *solver).code == 0


@pytest.mark.parametrize("out", [(), ("--out", "run"), ("--model", "builtin/copy", "--out", "runs")])
@pytest.mark.parametrize("remedy", [(), ("--max-tokens", 5000)])
def test_a_void_run_is_kept_and_never_resumed(cli, server, out, remedy):
    server.behave = lambda body: chat("Let me think", finish="length") if len(server.bodies) > 1 else None
    assert cli(*RUN, *out).code == 3
    cut = len(server.bodies)
    server.behave = lambda body: None
    assert cli(*RUN, *out, *remedy).code == 0 and len(server.bodies) == cut + 6
    assert sum(path.read_text().count("Let me think") for path in Path().rglob("replies.jsonl")) == cut - 1
    if out:
        rows = cli("report", out[-1], "--by", "run", "--format", "json").json
        assert [row["explained_accuracy"] for row in rows if row["model"] == "m"] == [1]


def test_a_void_run_does_not_hide_one_with_a_score(server, study):
    def named(name):
        return f'[[models]]\nmodel = "a"\nname = "{name}"\nlimit = 6\n'

    server.behave = lambda body: chat("Let me think", finish="length")
    study(named("first"), code=3)
    server.behave = lambda body: None
    assert study(named("second")) == {"a": 6}
    assert study(named("first")) == {}


def test_a_void_run_of_a_repeated_command_is_all_that_is_asked_again(cli, server):
    both = (*RUN, "--model", "n")
    cli(*both)
    server.behave = lambda body: chat("Let me think", finish="length") if body["model"] == "n" else None
    assert cli(*both).code == 3
    server.behave = lambda body: None
    server.bodies.clear()
    assert cli(*both).code == 0 and Counter(body["model"] for body in server.bodies) == {"n": 6}
