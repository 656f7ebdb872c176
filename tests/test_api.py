import asyncio
import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import syllobench
from tests.server import prompt_of, solved, unexplained


def test_everything_works_inside_a_running_event_loop(server):
    async def slowly(prompt):
        await asyncio.sleep(0)
        return unexplained(prompt)

    async def notebook():
        return [
            syllobench.run("m", limit=20),
            syllobench.run(solved, limit=20),
            await syllobench.arun(slowly, name="bare", limit=20, concurrency=4),
        ]

    remote, function, bare = asyncio.run(notebook())
    assert (remote.explained_accuracy, function.explained_accuracy) == (1, 1)
    assert (bare.simple_accuracy, bare.explained_accuracy, bare.stopped) == (1, 0, None)
    frame = syllobench.report(by="run")
    assert dict(zip(frame.model, frame.right_explained, strict=True)) == {"m": 20, "solved": 20, "bare": 0}
    assert len(syllobench.report(bare, items=True)) == 20 and "constant answer" in repr(bare)
    assert syllobench.compare(function, bare)["status"] == "regression"
    assert syllobench.check("m", limit=20, baseline=bare)["status"] == "pass"
    assert syllobench.render(bare, format="markdown").startswith("## bare")


def test_a_functions_failure_is_missing_not_wrong():
    calls = []

    def flaky(prompt):
        calls.append(prompt)
        if len(calls) in (2, 5):
            raise TimeoutError("busy")
        return solved(prompt)

    result = syllobench.run(flaky, limit=10, out="run")
    assert result.simple_accuracy == 1 and "TimeoutError: busy" in result.stopped
    assert syllobench.run(flaky, limit=10, out="run").stopped is None and len(calls) == 12
    with pytest.raises(syllobench.UsageError, match="returned NoneType"):
        syllobench.run(lambda prompt: None)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"surfce": "words"}, "Did you mean surface"),
        ({"limit": "few"}, "--limit"),
        ({"temperature": 1}, "for an endpoint"),
    ],
)
def test_bad_settings(settings, said):
    with pytest.raises(syllobench.UsageError, match=said):
        syllobench.run(solved, **settings)


@pytest.mark.parametrize(
    "settings", [{}, {"task": "validity", "empty_terms": True}, {"task": "chain", "length": 6}]
)
def test_training_items_are_rewarded_and_are_not_the_benchmarks(settings):
    training = syllobench.training_items(**settings)
    benchmark = syllobench.make_items(**settings)
    assert not {item.prompt for item in training} & {item.prompt for item in benchmark}
    for item in training:
        exported = json.loads(json.dumps(item.export()))
        assert (
            syllobench.reward(item, item.correct_reply())
            == syllobench.reward(exported, item.correct_reply())
            == 1
        )
        assert syllobench.reward(exported, unexplained(item.prompt)) == 0


def test_score_imports_a_file():
    lines = [
        json.dumps({"id": item.id, "reply": item.correct_reply()}) for item in syllobench.make_items(limit=5)
    ]
    Path("replies.jsonl").write_text("\n".join(lines))
    assert syllobench.score("replies.jsonl", limit=5).explained_accuracy == 1


def test_inspect_gives_the_same_scores(server, monkeypatch):
    logs = pytest.importorskip("inspect_ai.log", reason="the inspect extra is not installed")
    server.behave = lambda body: Random(prompt_of(body)).choice([solved, unexplained, str])(prompt_of(body))
    ours = syllobench.run("m", task="validity", limit=40)
    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd()))
    arguments = (
        "eval syllobench/syllogisms --model openai-api/local/m -T task=validity -T limit=40 --display none"
    )
    subprocess.run([Path(sys.executable).with_name("inspect"), *arguments.split()], check=True)
    (path,) = Path("logs").iterdir()
    theirs = {score.name: score.metrics["mean"].value for score in logs.read_eval_log(path).results.scores}
    assert 0 < ours.explained_accuracy < ours.simple_accuracy < 1
    assert theirs == {"simple_accuracy": ours.simple_accuracy, "explained_accuracy": ours.explained_accuracy}
