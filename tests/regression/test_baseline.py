from itertools import chain
from pathlib import Path

import pytest

from tests.regression.checking import SMALL, SOLVER, first, junit, verdict
from tests.server import Server, unexplained


def test_a_broken_model_on_a_new_port_does_not_pass(cli, server):
    baseline = verdict(cli, *SMALL)["run"]
    with Server() as other:
        first(other, 16, unexplained)
        result = cli(*SMALL, "--base-url", other.url, "--junit", "out/junit.xml")
        assert result.code == 2 and not other.bodies and junit() == [1, 0, 1]
        assert all(text in result.err for text in ("--base-url", f"--baseline {baseline}", "--accept"))
        assert cli(*SMALL, "--base-url", other.url, "--baseline", baseline).code == 1
        assert cli(*SMALL, "--base-url", other.url).code == 1


@pytest.mark.parametrize(
    "change",
    [("--model", "n"), ("--seed", 1), ("--temperature", 0), ("--system", "Be brief."), ("--limit", 8)],
)
def test_a_new_model_or_set_of_items_is_decided_once(cli, server, change):
    cli(*SMALL)
    changed = ["check", *chain(*(dict(zip(SMALL[1::2], SMALL[2::2], strict=True)) | dict([change])).items())]
    result = cli(*changed)
    assert result.code == 2 and f"differs in {change[0]}" in result.err and len(server.bodies) == 16
    assert [verdict(cli, *changed, *more)["status"] for more in (["--accept"], [])] == ["baseline", "pass"]
    assert verdict(cli, *SMALL)["status"] == "pass"


def test_a_model_that_is_added_gets_a_baseline_and_one_that_is_swapped_does_not(cli, server):
    cli(*SMALL)
    added = cli(*SMALL, "--model", "n", "--format", "json").json
    assert [record["status"] for record in added] == ["pass", "baseline"]
    result = cli(*SMALL, "--model", "o")
    assert result.code == 2 and "o has no baseline" in result.err and len(server.bodies) == 3 * 16


def test_a_baseline_is_known_by_its_prompts_and_not_by_their_files_name(cli):
    for name, status in (("a.txt", "baseline"), ("b.txt", "pass")):
        Path(name).write_text("{instructions}\nTake care.\n{statements}\n")
        assert verdict(cli, *SOLVER, "--prompt", name)["status"] == status
    Path("b.txt").write_text("{instructions}\nHurry.\n{statements}\n")
    assert cli(*SOLVER, "--prompt", "b.txt").code == 2


def test_a_damaged_pointer_is_no_first_check(cli):
    cli(*SOLVER)
    (pointer,) = Path("reports/baselines").glob("*.json")
    pointer.write_text("{")
    result = cli(*SOLVER)
    assert result.code == 2 and "damaged" in result.err
    assert [verdict(cli, *SOLVER, *more)["status"] for more in (["--accept"], [])] == ["baseline", "pass"]


def test_keep_spares_a_run_that_another_folder_has_as_its_baseline(cli):
    cli(*SOLVER, "--out", "checks")
    run = verdict(cli, *SOLVER, "--out", "checks")["run"]
    cli(*SOLVER, "--out", "release", "--baseline", run)
    for _ in range(2):
        cli(*SOLVER, "--out", "checks", "--keep", 1)
    assert Path(run, "replies.jsonl").exists() and len(list(Path("checks").glob("*/run.json"))) == 3
    assert verdict(cli, *SOLVER, "--out", "release")["status"] == "pass"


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
    assert result.code == 2 and "none of these 2" in result.err and cli(*both).code == 0


def test_decisions_alone_can_be_checked(cli):
    options = ("check", "--model", "builtin/solver", "--limit", 200, "--explain", "none", "--stop-early")
    assert cli(*options, "--min-explained", 0.5).code == 2
    cli(*options)
    second = verdict(cli, *options)
    assert (second["status"], second["explained_accuracy"]) == ("pass", None)
    assert list(second["comparison"]["accuracies"]) == list(second["detectable_drop"]) == ["simple"]
