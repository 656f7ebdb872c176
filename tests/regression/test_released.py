"""A folder of checks as release 0.1.0 left it after these two, the first against the tests' server."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from tests.regression.checking import first, verdict
from tests.server import Server, unexplained

CHECK = ("check", "--model", "m", "--surface", "random", "--limit", 10, "--temperature", 0)
CHAIN = ("check", "--model", "builtin/solver", "--task", "chain", "--length", 3, "--limit", 2)


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.fixture(autouse=True)
def _copied(_isolated, server):
    shutil.copytree(Path(__file__).parent / "released", "reports")
    edit(*Path("reports").glob("m-*/run.json"), base_url=server.url)


def test_its_baseline_is_compared_with(cli, server):
    assert verdict(cli, *CHECK)["status"] == "pass"
    first(server, 10, unexplained)
    assert cli(*CHECK).code == 1


def test_its_baseline_is_for_its_own_endpoint_sampling_and_prompt(cli):
    with Server() as other:
        assert "differs in --base-url" in cli(*CHECK, "--base-url", other.url).err
    assert "differs in --temperature" in cli(*CHECK[:-2]).err
    assert "differs in --system" in cli(*CHECK, "--system", "Be brief.").err


def test_a_baseline_whose_items_have_changed_is_refused_with_the_step(cli):
    (run,) = Path("reports").glob("builtin-solver-*")
    for log in run.glob("*.jsonl"):
        log.write_text(log.read_text().replace('"id": "', '"id": "old-'))
    ids = [json.loads(line)["id"] for line in (run / "items.jsonl").read_text().splitlines()]
    edit(run / "run.json", digest=sha256("\n".join(ids).encode()).hexdigest()[:16])
    result = cli(*CHAIN)
    assert result.code == 2 and "do not pair" in result.err and "--accept" in result.err
    assert [verdict(cli, *CHAIN, *more)["status"] for more in (["--accept"], [])] == ["baseline", "pass"]


def test_a_secret_in_its_pointer_is_not_repeated(cli):
    edit(*Path("reports/baselines").glob("m-*.json"), sampling="--body 'pin=\"hunter2\"'")
    result = cli(*CHECK)
    assert result.code == 2 and "hunter2" not in result.said
    assert verdict(cli, *CHECK[:-2], "--body", "pin=hunter2")["status"] == "pass"
    assert not [path for path in Path("reports/baselines").iterdir() if "hunter2" in path.read_text()]
