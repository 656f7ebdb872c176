import asyncio
import time
from random import Random
from statistics import fmean

import pytest
from aiohttp import web

from benchmarks.simulation import Limit, Server, simulate
from syllobench.subjects.endpoint.pacing import Pacer
from syllobench.subjects.endpoint.quota import read_quota
from tests.server import chat, error, prompt_of, solved

SEEDS = range(100, 104)


def mean_seconds(server, concurrency=None):
    return fmean(simulate(server, concurrency, seed).seconds for seed in SEEDS)


@pytest.mark.parametrize(
    ("server", "good"),
    [
        (Server(sigma=0.8), 512),
        (Server(sigma=0.8, noise=0.2), 512),
        (Server(sigma=0.8, limit=Limit(500_000)), 512),
        (Server(sigma=0.8, limit=Limit(30_000)), 12),
        (Server(sigma=0.8, limit=Limit(30_000, headers=False)), 12),
        (Server(3, 0.6, limit=Limit(60, "requests", headers=False, steady=False)), 4),
        (Server(3, 0.6, limit=Limit(60, "requests", headers=False, counts_refusals=True)), 3),
        (Server(sigma=0.8, slots=20, queues=False), 24),
        (Server(5, 0.3, slots=256, batch=32), 256),
        (Server(5, 0.3, slots=256, batch=1, power=0.5), 256),
    ],
)
def test_the_default_is_nearly_as_fast_as_a_good_fixed_concurrency(server, good):
    assert mean_seconds(server) < 1.3 * mean_seconds(server, good)


@pytest.mark.parametrize("slots", [1, 2, 4, 8])
@pytest.mark.parametrize("sigma", [0, 0.4])
@pytest.mark.parametrize("options", [{"seconds": 10, "proxy": 60}, {"seconds": 60}])
def test_a_few_slots_are_kept_busy_and_little_times_out(slots, sigma, options):
    server = Server(sigma=sigma, slots=slots, carries_on=True, **options)
    run = simulate(server, seed=slots)
    assert run.timed_out < 0.02
    assert run.seconds < 1.1 * simulate(server, slots, seed=slots).seconds


@pytest.mark.parametrize("options", [{"jitter": 0.1}, {"load": 1}])
def test_one_slot_that_looks_wide_at_first_recovers(options):
    server = Server(0.2, 0.2, slots=1, proxy=1.2, carries_on=True, **options)
    assert all(simulate(server, seed=seed).timed_out < 0.02 for seed in SEEDS)


@pytest.mark.parametrize("sigma", [0, 0.6])
def test_refusals_that_count_against_the_limit_do_not_keep_it_spent(sigma):
    server = Server(1, sigma, limit=Limit(300, "requests", headers=False, counts_refusals=True))
    assert all(simulate(server, seed=seed, give_up=300).seconds < 300 for seed in range(5, 11))


def test_a_wide_server_costs_one_round_trip_more_than_256_at_once():
    assert simulate(Server(1)).seconds < simulate(Server(1), 256).seconds + 1.1


@pytest.mark.parametrize("server", [Server(sigma=0.8, proxy=60), Server(sigma=0.5, proxy=40)])
def test_long_replies_that_a_gateway_cuts_off_are_not_taken_for_a_queue(server):
    assert mean_seconds(server) < 1.2 * mean_seconds(server, 256)


@pytest.mark.parametrize("sigma", [0, 0.8])
def test_a_few_cached_replies_do_not_keep_the_limit_low(sigma):
    server = Server(sigma=sigma, quick=(16, 200))
    assert all(simulate(server, seed=seed).most_in_flight >= 256 for seed in SEEDS)


@pytest.mark.parametrize("limit", [Limit(100_000), Limit(60, "requests")])
@pytest.mark.parametrize("concurrency", [None, 32])
def test_the_headers_keep_refusals_rare(limit, concurrency):
    assert simulate(Server(5, 0.6, limit=limit), concurrency).refused < 0.05


def quota_headers(size, left, reset):
    fields = {"limit": size, "remaining": left, "reset": reset}
    return {f"x-ratelimit-{name}-requests": value for name, value in fields.items()}


@pytest.mark.parametrize(
    ("reset", "seconds"),
    [("250ms", 0.25), ("7.5s", 7.5), ("2m30s", 150), ("1h0m1s", 3601), ("12", 12), ("", 60), ("0s", 60)],
)
def test_a_reset_is_the_time_to_refill(reset, seconds):
    assert read_quota(quota_headers("100", "0", reset), "requests").refill == pytest.approx(100 / seconds)


def test_no_header_stalls_a_run_for_over_a_minute():
    random = Random(0)
    values = [
        "",
        "0",
        "-1",
        "1",
        "60",
        "nan",
        "inf",
        "1e400",
        "9" * 400,
        "0." + "0" * 320 + "1",
        "24h",
        "x",
    ]
    now, held = [0.0], 0
    for _ in range(2000):
        pacer = Pacer(None, lambda: now[0])
        pacer.answered(pacer.begin(), 0.0, quota_headers(*random.choices(values, k=3)), None)
        held += pacer.delay() > 0
        now[0] += 60
        assert pacer.delay() == 0
    assert held


def test_concurrency_is_fixed_on_request_and_grows_by_default(cli, server):
    async def slowly(body):
        await asyncio.sleep(0.3)

    server.behave = slowly
    assert cli("run", "--model", "m", "--limit", 21, "--concurrency", 7).code == 0
    assert server.most_in_flight == 7
    assert cli("run", "--model", "m", "--limit", 200).code == 0
    assert server.most_in_flight >= 16


def test_one_slot_behind_a_proxy_is_not_flooded(cli, server):
    free = 0.0

    async def in_turn(body):
        nonlocal free
        free = max(free, time.monotonic()) + 0.1
        wait = free - time.monotonic()
        await asyncio.sleep(min(wait, 0.6))
        return error(504) if wait > 0.6 else None

    server.behave = in_turn
    assert cli("run", "--model", "m", "--limit", 25).code == 0
    assert server.most_in_flight <= 16 and len(server.bodies) < 50


def test_a_run_waits_for_the_quota_that_the_headers_give(cli, server):
    left, at, refused = 20.0, time.monotonic(), 0

    def metered(body):
        nonlocal left, at, refused
        left, at = min(20, left + 40 * (time.monotonic() - at)), time.monotonic()
        admitted = left >= 1
        left, refused = left - admitted, refused + (not admitted)
        headers = quota_headers("20", str(int(left)), f"{(20 - left) / 40:.3f}s")
        reply = chat(solved(prompt_of(body)))
        return web.json_response(reply, headers=headers) if admitted else error(429, headers=headers)

    server.behave = metered
    assert cli("run", "--model", "m", "--limit", 80, "--concurrency", 8).code == 0
    assert refused < 10
