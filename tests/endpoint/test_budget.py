"""What is reported, and where a budget stops, against what a server bills."""

import asyncio
import heapq
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from syllobench.runs.budget import Budget
from syllobench.runs.spending import Spending
from syllobench.subjects import protocol

from tests.server import USAGE, Server, chat, error, prompt_of, solved

EACH = (1000 * 1.25 + 100 * 10) / 1e6


def row(cli):
    return cli("report", "--by", "run", "--format", "json").json[0]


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


@pytest.mark.parametrize("ending", ["error", 524, "drop"])
def test_long_tries_that_fail_are_counted_and_capped(cli, server, monkeypatch, ending):
    """One item in six runs to five times the usual length, and then fails."""
    billed = []

    async def behave(body):
        fails = list(server.asked).index(prompt_of(body)) % 6 == 5
        written = 5000 if fails else 1000
        billed.append((1000 * 1.25 + written * 10) / 1e6)
        await asyncio.sleep(written / 20_000)
        usage = {"prompt_tokens": 1000, "completion_tokens": written}
        if fails and ending != "error":
            return server.RESET if ending == "drop" else error(ending)
        return chat(solved(prompt_of(body)), finish="error" if fails else "stop", usage=usage)

    wait = retries.pause
    monkeypatch.setattr(retries, "pause", lambda run, seconds: wait(run, 0))
    server.behave = behave
    result = cli("run", "--model", "gpt-5", "--budget", 0.5, "--concurrency", 1)
    known, estimated = row(cli)["run_cost"], row(cli)["run_estimated_extra_cost"]
    assert result.code == 3 and max(server.asked.values()) == 3
    assert ("may have been billed" in result.said) == bool(estimated) == (ending != "error")
    # An estimate goes by the clock, which a busy machine disturbs.
    margin = 0.3 if estimated else 0.1
    assert known + estimated == pytest.approx(sum(billed), rel=margin)
    assert sum(billed) == pytest.approx(0.5, rel=margin)


@pytest.fixture
def clock(monkeypatch):
    virtual = SimpleNamespace(now=0.0, monotonic=lambda: virtual.now)
    monkeypatch.setattr(protocol, "time", virtual)
    return virtual


def spent_on_a_virtual_clock(seed, clock, budget, length=lambda random: 300 * random.lognormvariate(0, 1.5)):
    """Each reply takes its time, and 256 are allowed at once."""
    random, run, flying = Random(seed), SimpleNamespace(spending=Spending(), flight=protocol.Flight()), []
    budget.join(run)
    while not isinstance(allowed := budget.allowance(run), protocol.Halt):
        if allowed and len(flying) < 256:
            tokens = length(random)
            heapq.heappush(flying, (clock.now + tokens / 50, run.flight.begin(), tokens))
            continue
        clock.now, began, tokens = heapq.heappop(flying)
        run.flight.end(began)
        run.spending.add(protocol.Reply(id="", cost=(750 + 10 * tokens) / 1e6, latency=clock.now - began))
    return run.spending.spent


def test_a_budget_holds_when_lengths_vary_widely(clock):
    """One reply can cost a tenth of the budget, so even asking one at a time misses one run in ten."""
    spent = [spent_on_a_virtual_clock(seed, clock, Budget(1)) for seed in range(100)]
    assert sum(0.9 <= dollars <= 1.1 for dollars in spent) >= 85 and min(spent) >= 0.95


@pytest.mark.parametrize("share", [0.02, 0.05])
def test_a_budget_holds_when_a_few_replies_are_very_long(clock, share):
    """Until the first of them comes back, every reply seen is alike."""

    def length(random):
        return 20_000 if random.random() < share else 500

    spent = [spent_on_a_virtual_clock(seed, clock, Budget(5), length) for seed in range(10)]
    assert spent == pytest.approx([5] * 10, rel=0.1)


def test_a_generous_budget_opens_up_after_one_reply():
    run = SimpleNamespace(spending=Spending(), flight=protocol.Flight())
    (budget := Budget(100)).join(run)
    run.spending.add(protocol.Reply(id="", cost=EACH, latency=1))
    assert budget.allowance(run) > 256


def test_a_batch_is_not_sized_as_if_every_reply_were_the_longest():
    run = SimpleNamespace(spending=Spending(), flight=protocol.Flight())
    (budget := Budget(10)).join(run)
    for dollars in [0.003] * 99 + [0.2]:
        run.spending.add(protocol.Reply(id="", cost=dollars))
    assert 500 < budget.allowance(run, batch=True) < 9.5 / run.spending.mean / 2


def test_runs_at_the_same_time_share_one_budget(cli, server):
    with Server() as other:
        table = '[[models]]\nmodel = "{}"\nbase-url = "{}"\n'
        tables = table.format("a", server.url), table.format("b", other.url)
        Path("study.toml").write_text("".join(tables))
        assert cli("run", "--config", "study.toml", "--price", "1.25,10", "--budget", 0.2).code == 3
    assert server.bodies and other.bodies and len(server.bodies + other.bodies) == int(0.2 / EACH)
