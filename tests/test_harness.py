"""lm-evaluation-harness, Inspect and `run` ask and score alike. Each runs in a process of its own."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest
from aiohttp import web

import syllobench
from syllobench.subjects.endpoint.wire import STOP, completion_text
from tests.server import Server, prompt_of, solved, unexplained

pytestmark = pytest.mark.skipif(not find_spec("lm_eval"), reason="the harness extra is not installed")
BIN = Path(sys.executable).parent
METRICS = ("simple_accuracy", "explained_accuracy")
SETTINGS = {"task": "validity", "limit": 24, "seed": 3, "shots": 2, "system": "Be brief."}
# Unlike the command, this need not index the harness's thousands of tasks first.
FROM_PYTHON = """
import json, sys, lm_eval, syllobench.harness
from lm_eval.tasks import TaskManager
metadata = {"syllobench": json.loads(sys.argv[1])}
tasks = TaskManager(include_path=syllobench.harness.__path__[0], include_defaults=False, metadata=metadata)
done = lm_eval.simple_evaluate("local-completions", sys.argv[2], ["syllobench"], task_manager=tasks)
print(done["results"]["syllobench"]["explained_accuracy,none"])
"""


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    for name in ("HF_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(Path.cwd()))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def output(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def harness(*options):
    folder = output(sys.executable, "-m", "syllobench.harness")
    task = (
        "--tasks",
        "syllobench",
        "--include_path",
        folder,
        "--metadata",
        json.dumps({"syllobench": SETTINGS}),
    )
    output(BIN / "lm_eval", "run", *task, "--output_path", "harness", *options)
    results = json.loads(next(Path("harness").rglob("results*.json")).read_text())["results"]["syllobench"]
    return [results[f"{name},none"] for name in METRICS]


def scripted(body):
    """It thinks at length before it answers, and honours stop sequences and a cap of four letters a token."""
    prompt = prompt_of(body)
    answer = Random(prompt).choice([solved(prompt), unexplained(prompt), '{"decision": "valid"}', "No idea."])
    text = "Let me think.\n\n" * 100 + answer
    for stop in body.get("stop") or ():
        text = text.partition(stop)[0]
    return text[: 4 * body.get("max_tokens", len(text))]


@pytest.mark.skipif(not find_spec("inspect_ai"), reason="the inspect extra is not installed")
def test_three_runners_ask_the_same_prompts_and_give_the_same_accuracies(server, monkeypatch):
    def asked():
        messages = sorted(json.dumps(body["messages"], sort_keys=True) for body in server.bodies)
        server.bodies.clear()
        return messages

    server.behave = scripted
    result = syllobench.run("m", base_url=server.url, **SETTINGS)
    ours, prompts = [result.simple_accuracy, result.explained_accuracy], asked()
    assert 0 < ours[1] < ours[0] < 1

    model = ("--model", "local-chat-completions", "--apply_chat_template")
    assert harness(
        *model, "--model_args", f"model=m,base_url={server.url}/chat/completions"
    ) == pytest.approx(ours)
    assert asked() == prompts

    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    arguments = "eval syllobench/syllogisms --model openai-api/local/m --display none --log-format json"
    output(BIN / "inspect", *arguments.split(), *(f"-T{name}={value}" for name, value in SETTINGS.items()))
    scores = json.loads(next(Path("logs").glob("*.json")).read_text())["results"]["scores"]
    means = {score["name"]: score["metrics"]["mean"]["value"] for score in scores}
    assert [means[name] for name in METRICS] == pytest.approx(ours)
    assert asked() == prompts


def test_a_base_model_gets_the_text_and_stops_of_the_completions_api():
    answers = {
        completion_text(item.messages): item.correct_reply() for item in syllobench.make_items(**SETTINGS)
    }

    async def complete(request):
        body = await request.json()
        assert body["stop"] == STOP
        return web.json_response({"choices": [{"index": 0, "text": answers[body["prompt"]]}]})

    server = Server()
    server.app.router.add_post("/base", complete)
    with server:
        arguments = f"model=m,base_url={server.root}/base,tokenizer_backend=none,tokenized_requests=False"
        assert json.loads(output(sys.executable, "-c", FROM_PYTHON, json.dumps(SETTINGS), arguments)) == 1
