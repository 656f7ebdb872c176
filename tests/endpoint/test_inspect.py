import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

from tests.server import chat, error, prompt_of, unexplained


# Importing Inspect takes seconds, so only its own process does.
@pytest.mark.skipif(not find_spec("inspect_ai"), reason="the inspect extra is not installed")
def test_inspect_blames_as_the_command_line_does(cli, server, monkeypatch):
    short = {"prompt_tokens": 1000, "completion_tokens": 9, "total_tokens": 1009}
    answers = [
        lambda prompt: None,
        unexplained,
        lambda prompt: error(400, "Too long", code="context_length_exceeded"),
        lambda prompt: error(400, "Flagged", code="invalid_prompt"),
        lambda prompt: error(400, "No"),
        lambda prompt: error(400, "Failed to generate JSON", code="json_validate_failed"),
        lambda prompt: chat("", finish="content_filter"),
        lambda prompt: chat("Let me", finish="length"),
        lambda prompt: chat("Let me", finish="length", usage=short),
    ]
    server.behave = lambda body: Random(prompt_of(body)).choice(answers)(prompt_of(body))
    cli("run", "--model", "m", "--limit", 45, "--max-tokens", 100)
    ours = cli("report", "--items", "--format", "json").json
    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd()))
    arguments = (
        "eval syllobench/syllogisms --model openai-api/local/m -T limit=45 --max-tokens 100 --display none"
        " --log-format json"
    )
    subprocess.run([Path(sys.executable).with_name("inspect"), *arguments.split()], check=True)
    log = json.loads(next(Path("logs").glob("*.json")).read_text())
    theirs = {sample["id"]: sample["scores"]["verifier"]["metadata"]["outcome"] for sample in log["samples"]}
    assert theirs == {row["id"]: row["outcome"] for row in ours}
    assert {"missing", "unreadable", "right_explained"} <= set(theirs.values())
    scored = [outcome for outcome in theirs.values() if outcome != "missing"]
    means = {score["name"]: score["metrics"]["mean"]["value"] for score in log["results"]["scores"]}
    assert means["explained_accuracy"] == pytest.approx(scored.count("right_explained") / len(scored))
