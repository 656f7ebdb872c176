"""What is reported, and where a budget stops, against what a server bills."""

import asyncio
import heapq
import time
from pathlib import Path
from random import Random

import pytest

from syllobench.runs.budget import Budget
from syllobench.runs.spending import Spending
from syllobench.subjects.protocol import Halt, Hold, Reply
from tests.endpoint.helpers import row
from tests.endpoint.test_batch import BatchServer
from tests.server import USAGE, Server, chat, error, prompt_of, solved, used
from tests.study.test_horizon import size_of, up_to

EACH = (1000 * 1.25 + 100 * 10) / 1e6
PRICE = ("--price", "1.25,10")


@pytest.fixture
def server_class():
    return BatchServer


@pytest.mark.parametrize(
    ("model", "more", "usage", "dollars"),
    [
        ("gpt-5", {"service_tier": "flex"}, {}, EACH / 2),
        ("gpt-5", {"service_tier": "priority"}, {}, EACH * 2),
        ("gpt-5", {}, {"cost": 0.006}, 0.006),
        (
            "gpt-5",
            {},
            {"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.005}},
            0.006,
        ),
        ("gpt-5", {}, {"cost_in_usd_ticks": 60_000_000}, 0.006),
        ("claude-sonnet-4-5", {}, {"prompt_tokens_details": {"cache_write_tokens": 1000}}, 0.00375 + 0.0015),
    ],
)
def test_the_cost_and_the_stop_follow_the_bill(cli, server, model, more, usage, dollars):
    server.behave = lambda body: chat("", model=model, usage=USAGE | usage) | more
    assert cli("run", "--model", model, "--budget", 0.1).code == 3
    assert row(cli)["run_cost"] == pytest.approx(len(server.bodies) * dollars)
    assert 0.09 < row(cli)["run_cost"] <= 0.1


@pytest.mark.parametrize("ending", ["error", 504, "drop"])
def test_tries_that_are_billed_and_fail_at_once_count(cli, virtual, ending):
    def behave(body):
        if len(virtual.bodies) % 10 not in (2, 5, 8):
            return asyncio.sleep(5)
        return {"error": chat("", finish="error"), "drop": virtual.RESET, 504: error(504)}[ending]

    virtual.behave = behave
    result = cli("run", "--model", "m", *PRICE, "--budget", 0.2)
    known, estimated = row(cli)["run_cost"], row(cli)["run_estimated_extra_cost"]
    assert result.code == 3 and 0.19 < len(virtual.bodies) * EACH <= 0.2
    assert ("may have been billed" in result.said) == bool(estimated) == (ending != "error")
    assert known + estimated == pytest.approx(len(virtual.bodies) * EACH)


def test_failures_of_the_model_that_give_no_usage_do_not_end_a_budget(cli, server):
    server.behave = lambda body: error(400, code="json_validate_failed") if len(server.bodies) <= 3 else None
    assert cli("run", "--model", "m", *PRICE, "--limit", 8, "--budget", 1).code == 0
    assert row(cli)["run_estimated_extra_cost"] == pytest.approx(3 * EACH)


def test_an_item_that_keeps_breaking_while_others_are_answered_gets_six_tries(cli, virtual):
    def behave(body):
        breaks = prompt_of(body) == next(iter(virtual.asked))
        return asyncio.sleep(5, error(524)) if breaks else asyncio.sleep(1)

    virtual.behave = behave
    assert cli("run", "--model", "m", "--limit", 100, "--concurrency", 2).code == 3
    assert max(virtual.asked.values()) == 6 and row(cli)["missing"] == 1


@pytest.mark.parametrize("mode", [("--concurrency", 64), ("--batch",)])
def test_with_a_cap_a_budget_is_never_passed(cli, virtual, mode):
    """The replies are short until many are being asked, and then every one reaches the cap."""
    billed = []

    async def behave(body):
        billed.append(tokens := 10 if len(virtual.bodies) < 30 else 4000)
        await asyncio.sleep(tokens / 1000)
        return chat("Hm.", usage=used(600, tokens))

    virtual.behave = behave
    assert cli("run", "--model", "m", "--price", "0,10", "--max-tokens", 4000, "--budget", 1, *mode).code == 3
    assert 0.95 < sum(billed) * 10 / 1e6 / (2 if "--batch" in mode else 1) <= 1


def test_a_horizon_in_batches_keeps_to_its_budget(cli, virtual):
    billed = []

    def behave(body):
        tokens = 15 * size_of(prompt_of(body)) ** 2
        billed.append(tokens * 10 / 1e6 / 2)
        return chat(up_to(60)(prompt_of(body)), usage=used(1000, tokens))

    virtual.behave = behave
    assert cli("horizon", "--model", "m", "--batch", "--price", "0,10", "--budget", 1).code == 3
    assert 0.5 < sum(billed) <= 1 + max(0.1, *billed)


def study(*models, top=""):
    tables = "".join(f'[[models]]\nmodel = "{model}"\n' for model in models)
    Path("study.toml").write_text(f'out = "study"\nprice = "1.25,10"\nlimit = 60\n{top}\n{tables}')
    return "run", "--config", "study.toml"


def test_a_studys_models_share_its_budget_when_they_are_run_one_at_a_time(cli, server):
    command = study("a", "b", "c", top="budget = 0.2")
    assert [cli(*command, "--model", model).code for model in "abc"] == [0, 3, 3]
    assert 0.2 - EACH < len(server.bodies) * EACH <= 0.2 + EACH


def test_a_batch_left_open_by_a_kill_counts_when_a_model_is_added_above_it(cli, server, spawn):
    def kill_at_a_large_batch():
        if len(server.requests(server.batches[-1])) >= 5:
            process.kill()

    top = "budget = 0.09\nbatch = true"
    server.after_create, process = kill_at_a_large_batch, spawn(*study("a", top=top))
    assert process.wait() < 0
    server.after_create = lambda: None
    assert cli(*study("new", "a", top=top)).code == 3
    assert 0.08 < sum(len(server.requests(job)) for job in server.batches) * EACH / 2 <= 0.09


def test_requests_that_a_kill_cut_short_count(cli, server, spawn):
    def kill_at_the_tenth(body):
        if len(server.bodies) == 10:
            process.kill()
            return asyncio.Event().wait()
        return solved(prompt_of(body))

    command = ("run", "--model", "m", *PRICE, "--concurrency", 1, "--budget", 0.05)
    server.behave, process = kill_at_the_tenth, spawn(*command)
    process.wait()
    assert cli(*command).code == 3 and len(server.bodies) == int(0.05 / EACH)
    assert row(cli)["run_estimated_extra_cost"] == pytest.approx(EACH)


def bills(seed, dollars, length, monkeypatch):
    """Of a run with no cap in which each reply takes its time, and 256 are allowed at once."""
    random, budget, flying, paid, now = Random(seed), Budget(dollars), [], [], 0.0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    account, hold = budget.join(Spending(), Path()), Hold(1, 1, None)
    account.working = True
    while not isinstance(allowed := budget.allows(account, hold), Halt):
        if allowed and len(flying) < 256:
            key, tokens = str(len(paid) + len(flying)), length(random)
            account.add(key, hold, live=True)
            heapq.heappush(flying, (now + tokens / 50, key, tokens))
            continue
        now, key, tokens = heapq.heappop(flying)
        paid.append((750 + 10 * tokens) / 1e6)
        account.spending.add(Reply(id=key, cost=paid[-1], latency=tokens / 50))
        account.remove(key)
    return paid


@pytest.mark.parametrize(
    ("dollars", "length"),
    [
        (1, lambda random: 300 * random.lognormvariate(0, 1.5)),
        (3, lambda random: 20_000 if random.random() < 0.02 else 500),
        (3, lambda random: 20_000 if random.random() < 0.05 else 500),
    ],
    ids=["log-normal", "2% very long", "5% very long"],
)
def test_without_a_cap_95_runs_in_100_pass_a_budget_by_at_most_a_tenth_or_one_reply(
    dollars, length, monkeypatch
):
    runs = [bills(seed, dollars, length, monkeypatch) for seed in range(100)]
    assert sum(sum(paid) <= dollars + max(0.1 * dollars, *paid) for paid in runs) >= 95
    assert min(map(sum, runs)) >= 0.95 * dollars


def test_a_generous_budget_costs_one_round_trip(cli, virtual, world):
    virtual.behave = lambda body: asyncio.sleep(10)
    assert cli("run", "--model", "m", *PRICE, "--limit", 128, "--concurrency", 128, "--budget", 100).code == 0
    assert world.now < 21


def test_a_budget_of_twice_the_cost_needs_few_batches(cli, virtual):
    assert cli("run", "--model", "m", *PRICE, "--limit", 256, "--batch", "--budget", 256 * EACH).code == 0
    assert len(virtual.batches) <= 5


def test_runs_at_the_same_time_share_one_budget(cli, server):
    with Server() as other:
        table = '[[models]]\nmodel = "{}"\nbase-url = "{}"\n'
        tables = table.format("a", server.url), table.format("b", other.url)
        Path("study.toml").write_text("".join(tables))
        assert cli("run", "--config", "study.toml", *PRICE, "--budget", 0.2).code == 3
    assert server.bodies and other.bodies and len(server.bodies + other.bodies) == int(0.2 / EACH)
