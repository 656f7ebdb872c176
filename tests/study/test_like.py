"""Repeating a stored run from its folder alone."""

import json
from pathlib import Path

import pytest

import syllobench
from tests.server import Server

SAMPLE = Path(__file__).parents[1] / "regression/released/builtin-solver-20270102-140207"


@pytest.fixture
def first(cli, server):
    """The requests of a run whose files have since been deleted."""
    files = {
        "data.csv": "premise1,premise2,conclusion\nAll A are B.,All B are C.,All A are C.\n",
        "own.txt": "Mind the gap. {instructions}\n{statements}",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    options = ("--dataset", "data.csv", "--prompt", "own.txt", "--shots", 1, "--system", "Think.")
    sampling = ("--temperature", 0.3, "--structured", "--body", "seed=4")
    assert cli("run", "--model", "m", *options, *sampling, "--out", "first").code == 0
    for name in files:
        Path(name).unlink()
    bodies = server.bodies[:]
    server.bodies.clear()
    return bodies


def test_the_same_requests_go_to_the_same_endpoint(cli, server, first, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "unset")
    assert cli("run", "--like", "first", "--out", "again").code == 0
    assert server.bodies == first
    assert Path("again/items.jsonl").read_text() == Path("first/items.jsonl").read_text()
    assert cli("compare", "first", "again").code == 0


def test_another_model_endpoint_and_sampling(cli, server, first):
    with Server() as other:
        assert (
            cli("run", "--like", "first", "--model", "n", "--base-url", other.url, "--temperature", 1).code
            == 0
        )
    assert other.bodies == [body | {"model": "n", "temperature": 1} for body in first] and not server.bodies


def test_from_python(server, first):
    assert syllobench.run(like="first").explained_accuracy == 1 and server.bodies == first


def test_other_items_are_refused(cli, server, first):
    result = cli("run", "--like", "first", "--seed", 2)
    assert result.code == 2 and "takes no --seed" in result.err and not server.bodies


def test_imported_replies_name_nobody_to_ask(cli, server, imported):
    imported("theirs", lambda item: "no", "--limit", 2)
    assert "--model" in cli("run", "--like", "theirs").err and not server.bodies
    assert cli("run", "--like", "theirs", "--model", "m").code == 0 and len(server.bodies) == 2


def test_a_run_of_the_first_format(cli):
    assert cli("run", "--like", SAMPLE, "--out", "again").code == 0
    old, new = (json.loads((folder / "run.json").read_text()) for folder in (SAMPLE, Path("again")))
    assert (old["format"], old["digest"]) == (1, new["digest"])


def test_giving_a_hidden_field_again_keeps_the_others(cli, server):
    cli("run", "--model", "m", "--limit", 1, "--body", "user=me", "--body", "top_p=0.5", "--out", "first")
    assert cli("run", "--like", "first", "--body", "user=me", "--out", "again").code == 0
    assert server.bodies[1] == server.bodies[0]
