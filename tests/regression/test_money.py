"""What a check does with a budget, and with a batch that it has paid for."""

import pytest

from tests.endpoint.test_batch import BatchServer
from tests.regression.checking import CHECK, SMALL, first, verdict
from tests.server import Server, error, unexplained
from tests.simulation.world import World

DEAR = ("check", "--model", "m", "--surface", "random", "--price", "100,0")  # Ten cents a reply.


@pytest.fixture
def server_class():
    return BatchServer


def test_a_budget_that_cannot_last_stops_the_check_early_and_names_the_sum(cli, server):
    result = cli(*DEAR, "--limit", 230, "--budget", 20)
    assert result.code == 3 and "needs about $23.00" in result.said and "resume" not in result.said
    assert len(server.bodies) < 50
    assert verdict(cli, *DEAR, "--limit", 230, "--budget", 23.5)["status"] == "baseline"


def test_a_budget_that_covers_one_model_gives_that_one_its_verdict(cli, server):
    records = cli(*DEAR, "--limit", 60, "--model", "n", "--budget", 10, "--format", "json").json
    assert [record["status"] for record in records] == ["baseline", "incomplete"]
    assert "needs about $6.00 for all its items, and --budget leaves it $4.00" in records[1]["message"]


@pytest.mark.parametrize(("command", "batches"), [("check", 1), ("run", 2)])
def test_a_check_collects_only_a_batch_that_a_check_submitted(cli, server, spawn, command, batches):
    cli(*SMALL)
    process = spawn(command, *SMALL[1:], "--batch")
    server.after_create = process.kill
    process.wait()
    server.after_create = lambda: None
    first(server, 16, unexplained)
    assert cli(*SMALL, "--batch").code == 1 and len(server.batches) == batches


def test_an_outage_is_waited_out_once(cli):
    down = Server()
    down.behave = lambda body: error(503)
    with World(0) as world:
        url = world.serve(down.app)
        records = cli(*CHECK, "--model", "n", "--base-url", f"{url}/v1", "--format", "json").json
    assert [record["status"] for record in records] == ["incomplete"] * 2
    assert {body["model"] for body in down.bodies} == {"m"}
