import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

from tests.server import chat, error, prompt_of, unexplained, used

pytestmark = pytest.mark.skipif(not find_spec("inspect_ai"), reason="the inspect extra is not installed")


@pytest.fixture
def evaluate(server, monkeypatch):
    """Gives the log. Importing Inspect takes seconds, so only its own process does."""
    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd()))
    for provider in ("LOCAL", "TOGETHER"):
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
        monkeypatch.setenv(f"{provider}_API_KEY", "none")

    def run(options):
        command = f"eval syllobench/syllogisms --model-base-url {server.url} --display none --log-format json"
        subprocess.run([Path(sys.executable).with_name("inspect"), *command.split(), *options.split()])
        return json.loads(next(Path("logs").glob("*.json")).read_text())

    return run


def test_inspect_blames_as_the_command_line_does(cli, server, evaluate):
    answers = [
        lambda prompt: None,
        unexplained,
        lambda prompt: error(400, "Too long", code="context_length_exceeded"),
        lambda prompt: error(400, "Flagged", code="invalid_prompt"),
        lambda prompt: error(400, "No"),
        lambda prompt: error(400, "Failed to generate JSON", code="json_validate_failed"),
        lambda prompt: chat("", finish="content_filter"),
        lambda prompt: chat("Let me", finish="length"),
    ]
    server.behave = lambda body: Random(prompt_of(body)).choice(answers)(prompt_of(body))
    cli("run", "--model", "m", "--limit", 45, "--max-tokens", 100)
    ours = cli("report", "--items", "--format", "json").json
    log = evaluate("--model openai-api/local/m -T limit=45 --max-tokens 100")
    theirs = {sample["id"]: sample["scores"]["verifier"]["metadata"]["outcome"] for sample in log["samples"]}
    assert theirs == {row["id"]: row["outcome"] for row in ours}
    assert {"missing", "unreadable", "right_explained"} <= set(theirs.values())
    scored = [outcome for outcome in theirs.values() if outcome != "missing"]
    means = {score["name"]: score["metrics"]["mean"]["value"] for score in log["results"]["scores"]}
    assert means["explained_accuracy"] == pytest.approx(scored.count("right_explained") / len(scored))


def test_a_cap_that_inspect_chose_is_not_taken_for_the_users(server, evaluate):
    def needs_3000_tokens(body):
        cap = body.get("max_tokens") or 3000
        return (
            chat("Let me", finish="length", usage=used(600, cap) | {"total_tokens": 600 + cap})
            if cap < 3000
            else None
        )

    server.behave = needs_3000_tokens
    log = evaluate("--model together/m -T limit=45")
    assert log["status"] == "error" and not log.get("results")
    assert "2,048 tokens" in log["error"]["message"] and "--max-tokens" in log["error"]["message"]


def test_the_log_names_a_suite_with_its_version(evaluate):
    log = evaluate("--model openai-api/local/m -T suite=paper --limit 2")
    assert (
        log["status"] == "success"
        and log["eval"]["task_version"] == log["eval"]["metadata"]["suite"] == "paper-1"
    )
