import asyncio
from random import Random
from statistics import fmean

import pytest

from benchmarks.queues import Limit, Server, simulate
from tests.server import error

SEEDS = range(100, 104)


@pytest.mark.parametrize(
    ("server", "good"),
    [
        (Server(sigma=0.8), 512),
        (Server(sigma=0.8, limit=Limit(500_000)), 512),
        (Server(sigma=0.8, limit=Limit(30_000)), 12),
        (Server(sigma=0.8, limit=Limit(30_000, headers=False)), 12),
        (Server(5, 0.3, slots=256, batch=32), 256),
        (Server(5, 0.3, slots=256, batch=1, power=0.5), 256),
        (Server(10, slots=1, proxy=60, carries_on=True), 2),
        (Server(10, 0.5, slots=1, proxy=68, carries_on=True), 2),
    ],
)
def test_the_default_is_nearly_as_fast_as_a_good_fixed_concurrency_and_wastes_little(server, good):
    runs = [simulate(server, None, seed) for seed in SEEDS]
    assert fmean(run.seconds for run in runs) < 1.3 * fmean(
        simulate(server, good, seed).seconds for seed in SEEDS
    )
    assert fmean(run.refused + run.timed_out for run in runs) <= 0.05


@pytest.mark.parametrize(
    ("server", "good", "ratio"),
    [
        (Server(sigma=0.8, noise=0.3), 512, 1.3),
        (Server(3, 0.6, limit=Limit(60, "requests", headers=False, counts_refusals=True)), 3, 1.3),
        (Server(sigma=0.8, proxy=60), 256, 1.3),
        (Server(sigma=0.8, quick=(16, 200)), 512, 1.3),
        # On these two, halving gives up speed to keep refusals down.
        (Server(sigma=0.8, slots=20, queues=False), 24, 1.6),
        (Server(3, 0.6, limit=Limit(60, "requests", headers=False, steady=False)), 4, 2.2),
    ],
)
def test_the_default_on_awkward_servers(server, good, ratio):
    default, fixed = (fmean(simulate(server, one, seed).seconds for seed in SEEDS) for one in (None, good))
    assert default < ratio * fixed


def test_a_server_that_fails_at_random_does_not_slow_a_run_down(cli, virtual, world):
    random = Random(0)
    virtual.behave = lambda body: error(503) if random.random() < 0.4 else asyncio.sleep(20)
    assert cli("run", "--model", "m", "--limit", 200).code == 0 and world.now < 150


@pytest.mark.parametrize("slots", [1, 2, 4, 8])
@pytest.mark.parametrize("sigma", [0, 0.4])
@pytest.mark.parametrize("options", [{"seconds": 10, "proxy": 60}, {"seconds": 60}])
def test_a_few_slots_are_kept_busy_and_little_times_out(slots, sigma, options):
    server = Server(sigma=sigma, slots=slots, carries_on=True, **options)
    run = simulate(server, seed=slots)
    assert run.timed_out <= 0.05
    assert run.seconds < 1.1 * simulate(server, slots, seed=slots).seconds


def test_concurrency_is_fixed_on_request_and_grows_by_default(cli, virtual):
    virtual.behave = lambda body: asyncio.sleep(5)
    assert cli("run", "--model", "m", "--limit", 21, "--concurrency", 7).code == 0
    assert virtual.most_in_flight == 7
    assert cli("run", "--model", "m", "--limit", 200).code == 0
    assert virtual.most_in_flight >= 64


def test_a_wide_server_with_even_replies_takes_five_round_trips(cli, virtual, world):
    virtual.behave = lambda body: asyncio.sleep(1)
    assert cli("run", "--model", "m").code == 0 and world.now < 5.5


def test_one_slot_behind_a_proxy_is_not_flooded(cli, virtual, world):
    free = 0.0

    async def in_turn(body):
        nonlocal free
        free = max(free, world.now) + 10
        wait = free - world.now
        await asyncio.sleep(min(wait, 60))
        return error(504) if wait > 60 else None

    virtual.behave = in_turn
    assert cli("run", "--model", "m", "--limit", 40).code == 0
    assert len(virtual.bodies) == 40


def test_a_quota_is_waited_for_at_little_cost_in_time(cli, virtual, world):
    left, at = 10.0, 0.0

    async def metered(body):
        nonlocal left, at
        left, at = min(10, left + (world.now - at)), world.now
        if left < 1:
            return error(429, headers={"Retry-After": "1"})
        left -= 1
        return await asyncio.sleep(5)

    virtual.behave = metered
    assert cli("run", "--model", "m", "--limit", 200).code == 0 and world.now < 1.3 * 200
