from pathlib import Path

import pytest

from syllobench import make_items
from syllobench.logic import FORMS
from tests.regression.checking import first, verdict
from tests.server import error, prompt_of, solved, unexplained

SOLVER = ("check", "--model", "builtin/solver", "--stop-early")


def test_an_unchanged_model_is_asked_every_form_once_and_passes_in_every_report(cli):
    assert not verdict(cli, *SOLVER)["stopped_early"]
    second = verdict(cli, *SOLVER)
    assert (second["status"], second["stopped_early"]) == ("pass", True)
    assert second["detectable_drop"] == {"simple": 0.05, "explained": 0.05}
    asked = cli("report", second["run"], "--items", "--format", "json").json
    assert sorted(item["form"] for item in asked) == sorted(FORMS)
    assert len({item["surface"] for item in asked}) == 4
    for format in ("table", "markdown", "html"):
        report = cli("report", second["run"], "--format", format)
        assert report.code == 0 and "is incomplete" not in report.said and "after 256 of 1,024" in report.said
    assert [night["status"] for night in cli("history", "--format", "json").json] == ["baseline", "pass"]

    refused = cli(*SOLVER, "--baseline", second["run"])
    assert refused.code == 2 and "stopped early" in refused.err
    assert not verdict(cli, *SOLVER, "--accept")["stopped_early"]


def test_forms_that_collapse_send_the_run_to_its_end(cli, imported):
    imported("old", lambda item: solved(prompt_of(item)), "--surface", "random", "--limit", 200)
    found = verdict(
        cli, "check", "--model", "builtin/atmosphere", "--surface", "random", "--limit", 200,
        "--baseline", "old", "--stop-early",
    )  # fmt: skip
    assert (found["status"], found["comparison"]["paired"]) == ("regression", 200)


@pytest.mark.parametrize(("floor", "early"), [(0.5, True), (0.99, False)])
def test_a_floor_must_be_cleared_too(cli, floor, early):
    cli(*SOLVER, "--limit", 400)
    assert verdict(cli, *SOLVER, "--limit", 400, "--min-simple", floor)["stopped_early"] == early


def test_feedback_is_finished_before_stopping(cli, server):
    options = ("check", "--model", "m", "--task", "chain", "--length", 3, "--limit", 250, "--feedback", 1)
    first(server, 10, unexplained)
    cli(*options, "--concurrency", 16)
    second = verdict(cli, *options, "--concurrency", 16, "--stop-early")
    assert (second["status"], second["stopped_early"]) == ("pass", True)
    assert '"round": 1' in Path(second["run"], "replies.jsonl").read_text()


def test_a_check_that_can_give_no_verdict_asks_no_further(cli, server):
    options = ("check", "--model", "m", "--surface", "random", "--repeats", 2, "--limit", 150, "--retries", 0)
    cli(*options)
    server.bodies.clear()
    server.behave = lambda body: error(500) if len(server.bodies) == 20 else None
    assert cli(*options, "--stop-early").code == 3 and len(server.bodies) < 150


def test_two_forms_that_collapse_in_a_steady_model_are_followed_to_the_end(cli, server, imported):
    options = ("--task", "conclusion", "--surface", "random", "--repeats", 4)
    items = make_items(task="conclusion", surface="random", repeats=4)
    broken = {item.prompt for item in items if item.form in sorted({one.form for one in items})[:2]}
    imported("old", lambda item: solved(prompt_of(item)), *options)
    server.behave = lambda body: unexplained(prompt_of(body)) if prompt_of(body) in broken else None
    found = verdict(cli, "check", "--model", "m", *options, "--baseline", "old", "--stop-early")
    assert (found["status"], found["stopped_early"]) == ("regression", False)
