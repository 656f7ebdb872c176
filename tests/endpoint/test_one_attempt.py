"""A model gets one attempt at an item, however long it writes or thinks."""

import asyncio
from random import Random

import pytest

from tests.endpoint.helpers import chat_events, encoded, live_stream, piece, row
from tests.server import chat, error, prompt_of, solved, unexplained, used
from tests.study.test_horizon import size_of, solution

RUN = ("run", "--model", "m", "--surface", "random", "--limit", 100)


def cut_at(tokens):
    return chat("Let me think", finish="length", usage=used(600, tokens))


@pytest.fixture
def rambler(server):
    """Two tries in five run to the server's limit, whatever the item."""
    server.behave = lambda body: cut_at(32_768) if len(server.bodies) % 5 < 2 else None
    return server


def test_a_limit_that_cuts_many_replies_gives_no_score_however_often_the_command_is_repeated(cli, rambler):
    for _ in range(3):
        result = cli(*RUN, "--concurrency", 1)
        assert result.code == 3 and "32,768 tokens" in result.err and "--max-tokens" in result.err
    assert {one["explained_accuracy"] for one in cli("report", "--by", "run", "--format", "json").json} == {
        None
    }
    assert len(rambler.bodies) <= 3 * 10


def test_replies_to_feedback_count_among_a_runs_first(cli, server):
    server.behave = lambda body: cut_at(4000) if len(body["messages"]) > 1 else unexplained(prompt_of(body))
    result = cli("run", "--model", "m", "--surface", "random", "--limit", 4, "--feedback", 1)
    assert result.code == 3 and "4 of the first" in result.err
    assert row(cli)["explained_accuracy"] is None


def test_a_run_with_no_score_is_asked_afresh_once_the_limit_is_raised(cli, rambler):
    cli(*RUN, "--out", "run")
    rambler.bodies.clear()
    rambler.behave = lambda body: None
    assert cli(*RUN, "--out", "run").code == 0 and len(rambler.bodies) == 100


@pytest.mark.parametrize("cap", [("--max-tokens", 32_768), ("--body", "max_tokens=32768")])
def test_a_limit_that_the_user_accepts_makes_the_cut_replies_wrong(cli, rambler, cap):
    assert cli(*RUN, *cap).code == 0 and len(rambler.bodies) == 100
    assert (row(cli)["explained_accuracy"], row(cli)["cut_off"]) == (0.6, 40)


def test_a_limit_below_the_users_cap_is_still_the_servers(cli, rambler):
    assert cli(*RUN, "--max-tokens", 50_000).code == 3 and row(cli)["explained_accuracy"] is None


def test_a_few_cut_replies_are_wrong_and_the_report_names_the_limit(cli, server):
    server.behave = lambda body: cut_at(4000) if len(server.bodies) % 20 == 0 else None
    result = cli(*RUN, "--out", "run")
    assert result.code == 0 and "4,000 tokens" in result.said and "100.0" in result.said
    assert (row(cli, "run")["explained_accuracy"], row(cli, "run")["cut_off"]) == (0.95, 5)
    assert cli(*RUN, "--out", "run").code == 0 and len(server.bodies) == 100


def test_a_horizon_does_not_climb_on_lucky_tries(cli, server):
    random = Random(0)

    def behave(body):
        prompt = prompt_of(body)
        return solution(prompt) if size_of(prompt) <= 15 or random.random() < 0.1 else cut_at(32_768)

    server.behave = behave
    command = ("horizon", "--model", "m", "--concurrency", 1, "--out", "run", "--format", "json")
    (first,) = cli(*command).json
    assert 13 <= first["horizon"] <= 18
    assert cli(*command).json == [first] and set(server.asked.values()) == {1}


def thinking(seconds, text):
    async def chunks():
        for minute in range(seconds // 60):
            yield encoded([piece(f"Case {minute}. ", "reasoning_content")])
            await asyncio.sleep(60)
        yield encoded(chat_events(text))

    return live_stream(chunks())


def test_a_check_waits_for_tries_that_reason_past_the_timeout(cli, virtual):
    command = ("check", "--model", "m", "--limit", 40, "--repeats", 1, "--stream", "--timeout", 100)
    assert cli(*command).code == 0
    virtual.bodies.clear()
    virtual.behave = lambda body: thinking(600, "No idea.") if len(virtual.bodies) % 10 < 3 else None
    assert cli(*command).code == 1 and len(virtual.bodies) <= 40


@pytest.fixture
def slow(virtual):
    """Four slots. Two of the first eight items take twenty minutes, and the rest five."""
    slots = asyncio.Semaphore(4)

    async def behave(body):
        prompt = prompt_of(body)
        seconds = 1200 if list(virtual.asked).index(prompt) in (1, 5) else 300
        if body.get("stream"):
            return thinking(seconds, solved(prompt))
        async with slots:
            return await asyncio.sleep(seconds)

    virtual.behave = behave
    return virtual


def test_a_stream_that_is_still_thinking_is_not_interrupted(cli, slow):
    assert cli("run", "--model", "m", "--limit", 8, "--stream").code == 0
    assert (len(slow.bodies), row(cli)["asked_again"]) == (8, 0)


def test_after_a_silent_timeout_the_run_streams_and_says_what_it_asked_again(cli, slow):
    result = cli("run", "--model", "m", "--limit", 8)
    assert result.code == 0 and max(slow.asked.values()) == 2 and slow.bodies[-1]["stream"]
    assert row(cli)["asked_again"] == len(slow.bodies) - 8 == 2
    assert "2 of the scored replies came after a try" in result.said


def test_a_try_that_the_server_never_began_is_not_counted_as_asked_again(cli, virtual):
    virtual.behave = lambda body: error(429) if len(virtual.bodies) <= 3 else None
    assert cli("run", "--model", "m", "--limit", 8).code == 0 and row(cli)["asked_again"] == 0


@pytest.mark.parametrize("stop", ["budget", "quota"])
def test_a_round_of_feedback_that_is_not_in_has_no_figure(cli, server, stop):
    def behave(body):
        if stop == "quota" and len(server.bodies) > 45:
            return error(429, "Out of credit", type="insufficient_quota")
        return None if len(server.bodies) % 2 else unexplained(prompt_of(body))

    server.behave = behave
    budget = ("--budget", 0.1 if stop == "budget" else 5, "--price", "1.25,10")
    assert cli("run", "--model", "m", "--limit", 30, "--feedback", 2, "--concurrency", 1, *budget).code == 3
    found = row(cli)
    assert (found["explained_accuracy"], found["explained_after_2"], found["complete"]) == (0.5, None, False)
