import asyncio
import json
from pathlib import Path

import pytest

from syllobench import make_items
from tests.regression.checking import junit, verdict
from tests.server import error, prompt_of

CHECK = ("check", "--model", "m", "--suite", "quick", "--concurrency", 16)
ITEMS = {item.prompt: item for item in make_items(suite="quick")}


@pytest.fixture
def failing(server):
    """Makes the model leave some items unexplained, and solve the rest."""

    def fail(chosen):
        def behave(body):
            item = ITEMS[prompt_of(body)]
            reply = item.correct_reply()
            return json.dumps({"decision": json.loads(reply)["decision"]}) if chosen(item) else reply

        server.behave = behave

    fail(lambda item: False)
    return fail


def test_one_verdict_names_the_part_or_the_variation_that_fell(cli, server, failing):
    assert verdict(cli, *CHECK)["status"] == "baseline" and len(server.bodies) == 200
    failing(lambda item: item.task.name == "sorites")
    record = verdict(cli, *CHECK, "--junit", "out/junit.xml")
    assert (record["status"], record["suite"], record["fell"]) == (
        "regression",
        "quick-1",
        ["the part sorites"],
    )
    assert record["explained_accuracy"] == pytest.approx(0.8) and junit() == [3, 1, 0]
    failing(lambda item: item.variation == "order")
    result = cli(*CHECK)
    assert (
        result.code == 1 and "the variation order, explained accuracy fell from 100.0% to 0.0%" in result.said
    )
    assert [row["items"] for row in cli("history", "--format", "json").json] == [200] * 3


def test_a_suite_that_was_run_is_a_baseline_and_a_check_is_a_suite(cli):
    cli("run", "--model", "builtin/solver", "--suite", "quick", "--out", "old")
    check = ("check", "--model", "builtin/solver", "--suite", "quick", "--keep", 1)
    runs = [verdict(cli, *check, *more)["run"] for more in (["--baseline", "old"], [])]
    assert [Path(run).exists() for run in runs] == [False, True] and Path(
        runs[1], "sorites/run.json"
    ).exists()
    assert {row["suite_score"] for row in cli("report", runs[1], "--format", "json").json} == {1}


def test_an_outage_in_a_later_part_ends_the_check_in_two_minutes(cli, world, virtual):
    async def behave(body):
        if len(virtual.bodies) <= 40:
            return ITEMS[prompt_of(body)].correct_reply()
        await asyncio.sleep(10)
        return error(503)

    virtual.behave = behave
    assert cli(*CHECK[:-1], 2).code == 3 and world.now < 120


def test_a_pass_gives_the_scores_change_and_the_drop_that_would_be_caught(cli, failing):
    assert "Smallest drop" in cli(*CHECK).said
    few = {item.id for item in list(ITEMS.values())[::40]}
    failing(lambda item: item.id in few)
    result = cli(*CHECK)
    assert result.code == 0 and "fell from 100.0 to 97.5, which 200 items cannot tell" in result.said
    assert "Smallest drop" in result.said
    assert 0.025 < verdict(cli, *CHECK)["detectable_drop"]["explained"] < 0.15
