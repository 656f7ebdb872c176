import asyncio
import random
import time
from uuid import uuid4

import pytest
from aiohttp import web

from tests.simulation.world import Stuck, World


def slow_server(seconds):
    async def complete(request):
        await asyncio.sleep(seconds)
        return web.json_response({"choices": [{"message": {"content": "No idea."}, "finish_reason": "stop"}]})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    return app


def test_a_command_waits_for_a_slow_server_on_the_virtual_clock(cli):
    with World() as world:
        url = world.serve(slow_server(600))
        options = ["--model", "m", "--base-url", f"{url}/v1", "--limit", 3, "--concurrency", 1]
        assert cli("run", *options, "--out", "run").code == 0
        assert world.now == pytest.approx(1800, abs=2)
    assert cli("report", "run", "--format", "json").json[0]["created"].startswith("2026-05-28")


def test_a_port_that_nothing_serves_refuses(cli):
    with World() as world:
        url = world.serve(slow_server(0))
        world.listeners.clear()
        result = cli("run", "--model", "m", "--base-url", f"{url}/v1", "--limit", 1)
    assert result.code == 3
    assert "Cannot reach" in result.said


def test_a_wait_with_no_end_is_raised():
    with World(), pytest.raises(Stuck):
        asyncio.run(asyncio.Event().wait())


def test_chance_and_time_follow_from_the_seed():
    def observe(seed):
        with World(seed) as world:
            world.sleep(5)
            return random.random(), uuid4(), time.time()

    assert observe(1) == observe(1) != observe(2)
