import json
from pathlib import Path

import pytest

from syllobench.subjects.endpoint.cost import Prices
from syllobench.subjects.endpoint_options import EndpointOptions
from syllobench.subjects.sampling import Sampling
from tests.server import chat, prompt_of, solved

EACH = (1000 * 1.25 + 100 * 10) / 1e6


def cost(cli):
    return cli("report", "--by", "run", "--format", "json").json[0]["run_cost"]


def test_a_dry_run_sends_and_writes_nothing(cli, server):
    command = ("run", "--model", "gpt-5", "--max-tokens", 1000)
    result = cli(*command, "--dry-run")
    assert result.code == 0 and not server.bodies and not Path("reports").exists()
    assert "1,024 requests" in result.out and "adds $10.24" in result.out
    cli(*command, "--concurrency", 1, "--budget", 0.02)
    (message,) = server.bodies[0].pop("messages")
    assert f"[user]\n{message['content']}\n" in result.out
    assert json.loads(result.out.partition("with the prompt and:\n")[2].splitlines()[0]) == server.bodies[0]
    assert "Cost unknown" in cli("run", "--model", "mystery", "--dry-run").out


@pytest.mark.parametrize("model", ["mystery", "deepseek-r1:8b", "gpt-5:latest", "gpt-oss-20b"])
def test_no_price_is_invented(cli, server, model):
    server.version = model
    assert "cost unknown" in cli("run", "--model", model, "--limit", 2).out and cost(cli) is None
    result = cli("run", "--model", model, "--budget", 5)
    assert result.code == 2 and "--price" in result.err and len(server.bodies) == 2


def test_price_follows_the_model_that_answered_with_cached_and_hidden_tokens(cli, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1400}
    usage["prompt_tokens_details"] = {"cached_tokens": 800}
    server.behave = lambda body: chat("", model="gpt-5-nano-2025-08-07", usage=usage)
    cli("run", "--model", "my-deployment", "--limit", 1)
    assert cost(cli) == pytest.approx((200 * 0.05 + 800 * 0.005 + 400 * 0.4) / 1e6)


def test_a_budget_stops_the_run_resumably(cli, server):
    command = (
        "run",
        "--model",
        "m",
        "--price",
        "1.25,10",
        "--surface",
        "random",
        "--concurrency",
        64,
        "--budget",
    )
    for _ in range(2):
        result = cli(*command, 0.1)
        assert result.code == 3 and "Raise --budget" in result.err
        assert 0.1 - EACH < cost(cli) <= 0.1
    assert cli(*command, 1).code == 0 and len(server.bodies) == 256


def test_one_budget_covers_several_models(cli, server):
    result = cli("run", "--model", "a", "--model", "b", "--price", "1.25,10", "--limit", 30, "--budget", 0.1)
    assert result.code == 3 and len(server.bodies) == int(0.1 / EACH)


def test_a_budget_cannot_be_kept_without_usage(cli, server):
    server.behave = lambda body: chat(solved(prompt_of(body)), usage=None)
    result = cli("run", "--model", "gpt-5", "--budget", 5)
    assert result.code == 2 and "cannot be kept" in result.err and len(server.bodies) == 2


def test_one_reply_without_usage_is_reckoned_as_the_mean(cli, server):
    server.behave = lambda body: chat("", usage=None) if len(server.bodies) == 5 else None
    result = cli("run", "--model", "gpt-5", "--budget", 0.1)
    assert result.code == 3 and "at least $" in result.out and len(server.bodies) == int(0.1 / EACH)
    assert cost(cli) is None


def test_a_tier_that_is_not_listed_has_no_price(cli, server):
    server.behave = lambda body: chat("", model="gpt-5") | {"service_tier": "ultrafast"}
    assert "cost unknown" in cli("run", "--model", "gpt-5", "--limit", 2).out and cost(cli) is None
    result = cli("run", "--model", "gpt-5", "--body", "service_tier=ultrafast", "--budget", 5)
    assert result.code == 2 and "--price" in result.err and len(server.bodies) == 2


def test_both_of_togethers_addresses_have_its_prices():
    """Below the command line, so that no mistake here can send a request."""

    def price(host):
        access = EndpointOptions(base_url=f"https://{host}/v1")
        return Prices("Qwen/Qwen1.5-72B", Sampling(), access, batch=False).of_tokens(1000, 1000)

    assert price("api.together.ai") == price("api.together.xyz") > 0
