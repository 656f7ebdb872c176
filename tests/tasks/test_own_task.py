"""A task from outside the package, with other decision words, needs no change inside it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest

import syllobench
from syllobench.evidence import Individuals, Trace
from syllobench.logic import FORMS, Statement, solve
from syllobench.tasks import TASKS, Answer, Claim, Problem, Task, option, register


class OverlapAnswer(Answer):
    individuals: Individuals = None
    trace: Trace = None
    decision: Literal["possible", "ruled out"]


@dataclass(frozen=True)
class OverlapOptions:
    only_figure: int = option(0, "Ask one figure alone.")


class Overlap(Task):
    name = "overlap"
    prompt = 'Can the outer terms share a member? Give the JSON "decision": "possible" or "ruled out".'
    Answer = OverlapAnswer
    Options = OverlapOptions

    def problems(self, recipe):
        forms = [form for form in FORMS.values() if recipe.options.only_figure in (0, form.figure)]
        return [Problem(str(form), form.statements()[:2]) for form in forms if form.moods[2] == "I"]

    def about(self, problem, decision):
        major, minor = (set(one.pair) for one in problem.statements)
        return (*problem.statements, Statement("I", *(minor - major), *(major - minor)))

    def calls_for(self, decision, rules):
        return "individuals" if decision == "possible" else "trace"

    def reference(self, problem, rules):
        possible, world, trace = solve(self.about(problem, ""))
        return Claim("possible" if possible else "ruled out", {"individuals": world, "trace": trace})


@pytest.fixture(autouse=True)
def _registered():
    register(Overlap)
    yield
    TASKS.pop("overlap", None)


@pytest.fixture
def knowing(server):
    replies = {item.prompt: item.correct_reply() for item in syllobench.make_items(task="overlap", repeats=4)}
    server.behave = lambda body: replies[body["messages"][-1]["content"]]
    return server


def test_it_runs_and_is_reported(cli, knowing):
    assert cli("run", "--model", "m", "--task", "overlap", "--structured", "--out", "run").code == 0
    rows = cli("report", "run", "--by", "answer", "--format", "json").json
    assert {row["answer"]: row["right_explained"] for row in rows} == {"possible": 240, "ruled out": 16}
    schema = knowing.bodies[0]["response_format"]["json_schema"]["schema"]
    assert list(schema["properties"]) == schema["required"] == ["individuals", "trace", "decision"]
    assert schema["properties"]["decision"]["enum"] == ["possible", "ruled out"]
    assert "A correct answer: ruled out" in cli("show", "EAI-1.words", "run").out
    assert "<h1>m: overlap, " in cli("report", "run", "--format", "html").out


def test_it_is_checked(cli, knowing):
    assert [cli("check", "--model", "m", "--task", "overlap", "--limit", 64).code for _ in range(2)] == [0, 0]
    knowing.behave = lambda body: "Decision: possible"
    result = cli("check", "--model", "m", "--task", "overlap", "--limit", 64)
    assert result.code == 1 and "explained accuracy fell from 100.0% to 0.0%" in result.said


def test_its_options_are_settings(cli):
    result = syllobench.run("builtin/solver", task="overlap", only_figure=2, surface="symbols")
    assert list(syllobench.report(result)[["items", "right_explained"]].iloc[0]) == [16, 16]
    assert json.loads(Path(result, "run.json").read_text())["spec"]["options"] == {"only_figure": 2}


def test_its_runs_say_what_they_need(cli):
    cli("run", "--model", "builtin/random", "--task", "overlap", "--out", "run")
    del TASKS["overlap"]
    result = cli("report", "run")
    assert result.code == 2 and "'overlap', which is not installed" in result.err
