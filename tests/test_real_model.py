"""A real language model behind a real server. `.ci/run` shows how to get both."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

OLLAMA, WEIGHTS = shutil.which("ollama"), os.environ.get("SYLLOBENCH_TEST_WEIGHTS")
pytestmark = pytest.mark.skipif(
    not (OLLAMA and WEIGHTS),
    reason="no real model: needs ollama on PATH and a model folder in SYLLOBENCH_TEST_WEIGHTS",
)


@pytest.fixture
def ollama(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | {
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(tmp_path / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    env["HOME"] = str(tmp_path)
    with subprocess.Popen(
        [OLLAMA, "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while not _is_up(host):
                assert process.poll() is None
                time.sleep(0.1)
            # One thread, since Ollama slows to a crawl when other tests share its cores.
            models = {"small": f"FROM {Path(WEIGHTS)}", "cramped": "FROM small\nPARAMETER num_ctx 300"}
            for name, source in models.items():
                Path("Modelfile").write_text(f"{source}\nPARAMETER num_thread 1\n")
                subprocess.run(
                    [OLLAMA, "create", name, "-f", "Modelfile"], env=env, check=True, capture_output=True
                )
            yield f"http://{host}/v1"
        finally:
            process.terminate()
    shutil.rmtree(tmp_path / "models")


def _is_up(host):
    try:
        return httpx.get(f"http://{host}/").is_success
    except httpx.TransportError:
        return False


def test_a_real_model_is_scored(cli, ollama):
    common = ("run", "--base-url", ollama, "--surface", "symbols", "--body", "seed=1")
    assert (
        cli(
            *common, "--model", "small", "--structured", "--max-tokens", 250, "--limit", 6, "--out", "json"
        ).code
        == 0
    )
    (row,) = cli("report", "json", "--format", "json").json
    assert row["missing"] == 0 and row["unreadable"] < 6 and row["run_input_tokens"] > 6 * 400

    assert cli(*common, "--model", "small", "--max-tokens", 3, "--limit", 2, "--out", "cut").code == 0
    assert cli("report", "cut", "--format", "json").json[0]["run_output_tokens"] <= 6

    pair = ("--task", "sorites", "--terms", 6, "--pairs", 1, "--structured", "--max-tokens", 100)
    assert cli(*common, "--model", "small", *pair, "--out", "sorites").code == 0
    (row,) = cli("report", "sorites", "--format", "json").json
    assert (row["items"], row["missing"]) == (2, 0) and row["pair_explained_accuracy"] is not None

    unknown = cli(*common, "--model", "smal")
    assert unknown.code == 2 and "small:latest" in unknown.err

    greedy = (*common, "--model", "small", "--temperature", 0, "--max-tokens", 12, "--limit", 2)
    for api in ("chat", "responses"):
        replies = []
        for out, *more in ((f"{api}-plain",), (f"{api}-streamed", "--stream")):
            assert cli(*greedy, "--api", api, "--concurrency", 1, "--out", out, *more).code == 0
            lines = map(json.loads, Path(out, "replies.jsonl").read_text().splitlines())
            replies.append([(line["text"], line.get("finish"), line["output_tokens"]) for line in lines])
        assert replies[0] == replies[1]

    # A small context, since filling the default one takes a minute.
    cut = cli(*common, "--model", "cramped", "--max-tokens", 3, "--limit", 1, "--out", "cramped")
    assert cut.code == 2 and "cut the prompt" in cut.said and "OLLAMA_CONTEXT_LENGTH" in cut.said
