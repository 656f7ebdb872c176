import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from tests.regression.checking import SMALL, first, verdict
from tests.server import Server, unexplained

RELEASED = Path(__file__).parent / "released"
"""As version 0.1.0 left it after these two checks, the first against the tests' server."""
RELEASED_CHECK = ("check", "--model", "m", "--surface", "random", "--limit", 10, "--temperature", 0)
RELEASED_CHAIN = ("check", "--model", "builtin/solver", "--task", "chain", "--length", 3, "--limit", 2)


@pytest.fixture
def released(server):
    shutil.copytree(RELEASED, "reports")
    (manifest,) = Path("reports").glob("m-*/run.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"base_url": server.url}))


def test_a_released_baseline_carries_over_to_its_own_endpoint(cli, server, released):
    with Server() as other:
        assert verdict(cli, *RELEASED_CHECK, "--base-url", other.url)["status"] == "baseline"
    assert "other settings" in cli(*RELEASED_CHECK[:-2]).err
    assert verdict(cli, *RELEASED_CHECK)["status"] == "pass"
    first(server, 10, unexplained)
    assert cli(*RELEASED_CHECK).code == 1


def test_a_released_baseline_guards_against_a_new_prompt(cli, released):
    result = cli(*RELEASED_CHECK, "--system", "Be brief.")
    assert result.code == 2 and "--system" in result.err


def test_a_released_baseline_whose_items_have_changed_is_refused_with_the_step(cli, released):
    (run,) = Path("reports").glob("builtin-solver-*")
    for log in run.glob("*.jsonl"):
        log.write_text(log.read_text().replace('"id": "', '"id": "old-'))
    ids = [json.loads(line)["id"] for line in (run / "items.jsonl").read_text().splitlines()]
    digest = sha256("\n".join(ids).encode()).hexdigest()[:16]
    (run / "run.json").write_text(json.dumps(json.loads((run / "run.json").read_text()) | {"digest": digest}))
    result = cli(*RELEASED_CHAIN)
    assert result.code == 2 and "do not pair" in result.err and "--accept" in result.err
    assert [verdict(cli, *RELEASED_CHAIN, *more)["status"] for more in (["--accept"], [])] == [
        "baseline",
        "pass",
    ]


def test_one_model_on_two_endpoints_has_a_baseline_on_each(cli, server):
    cli(*SMALL)
    with Server() as other:
        first(other, 12, unexplained)
        second = verdict(cli, *SMALL, "--base-url", other.url)
        assert second["status"] == "baseline" and f"m at {server.url}" in second["message"]
        assert cli(*SMALL, "--base-url", other.url).code == 0
    first(server, 12, unexplained)
    result = cli(*SMALL)
    assert result.code == 1 and result.out.startswith(
        f"m at {server.root.removeprefix('http://')}: Regression"
    )


def test_a_prompt_that_is_added_or_renamed_is_refused(cli, server):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text("{instructions}\nTake care.\n{statements}\n")
    cli(*SMALL)
    result = cli(*SMALL, "--prompt", "a.txt")
    assert result.code == 2 and "--prompt" in result.err and len(server.bodies) == 16
    run = verdict(cli, *SMALL, "--prompt", "a.txt", "--out", "own")["run"]
    result = cli(*SMALL, "--prompt", "b.txt", "--out", "own")
    assert result.code == 2 and f"--baseline {run} keeps it" in result.said
    assert verdict(cli, *SMALL, "--prompt", "b.txt", "--out", "own", "--baseline", run)["status"] == "pass"
    statuses = [verdict(cli, *SMALL, "--prompt", "a.txt", *more)["status"] for more in (["--accept"], [])]
    assert statuses == ["baseline", "pass"]


def test_other_items_get_a_baseline_of_their_own_and_it_is_said(cli, server):
    cli(*SMALL)
    second = verdict(cli, *SMALL, "--seed", 1)
    assert second["status"] == "baseline" and "(with other --seed) is now unused" in second["message"]


def test_a_swapped_model_is_told_how_to_compare(cli):
    options = ("--limit", 64, "--model", "builtin/random")
    solver, random = cli("check", "--model", "builtin/solver", *options, "--format", "json").json
    assert "unused" not in solver["message"] + random["message"]
    result = cli("check", "--model", "builtin/majority", *options)
    assert result.code == 0 and "old baseline of builtin/solver is now unused" in result.said
    assert cli("compare", *result.said.split("syllobench compare ")[1].split()[:2]).code == 1


@pytest.mark.parametrize(
    ("count", "how", "options", "code"),
    [
        (16, lambda prompt: "No idea.", [], 3),
        (16, lambda prompt: "No idea.", ["--accept"], 3),
        (9, lambda prompt: "No idea.", [], 3),
        (4, unexplained, ["--min-explained", 0.9], 1),
    ],
)
def test_a_useless_first_run_is_no_baseline(cli, server, count, how, options, code):
    first(server, count, how)
    result = cli(*SMALL, *options)
    assert result.code == code and "not recorded as the baseline" in result.said
    first(server, 0, None)
    assert verdict(cli, *SMALL)["status"] == "baseline"


def test_a_named_baseline_among_several_models_is_for_its_own_model(cli):
    both = ("check", "--model", "builtin/solver", "--model", "builtin/majority", "--limit", 64)
    cli(*both)
    for model in ("solver", "copy"):
        cli("run", "--model", f"builtin/{model}", "--limit", 64, "--out", model)
    solver, majority = cli(*both, "--baseline", "solver", "--format", "json").json
    assert solver["comparison"]["old"] == "solver" and majority["status"] == "pass"
    result = cli(*both, "--baseline", "copy")
    assert result.code == 2 and "unclear which" in result.err and cli(*both).code == 0


def test_decisions_alone_can_be_checked(cli):
    options = ("check", "--model", "builtin/solver", "--limit", 200, "--explain", "none", "--stop-early")
    assert cli(*options, "--min-explained", 0.5).code == 2
    cli(*options)
    second = verdict(cli, *options)
    assert (second["status"], second["explained_accuracy"]) == ("pass", None)
    assert list(second["comparison"]["accuracies"]) == list(second["detectable_drop"]) == ["simple"]


def test_a_secret_in_a_released_baseline_is_not_repeated(cli, released):
    (pointer,) = Path("reports/baselines").glob("m-*.json")
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"sampling": "--body 'pin=\"hunter2\"'"}))
    result = cli(*RELEASED_CHECK)
    assert result.code == 2 and "hunter2" not in result.said
    assert verdict(cli, *RELEASED_CHECK[:-2], "--body", "pin=hunter2")["status"] == "pass"
    assert not [path for path in Path("reports/baselines").iterdir() if "hunter2" in path.read_text()]
