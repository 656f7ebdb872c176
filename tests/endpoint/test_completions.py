"""Base models, through `--api completions`."""

import pytest

import syllobench
from tests.endpoint.helpers import pieces, row, sse
from tests.server import USAGE, completion, error, prompt_of, solved

RUN = ("run", "--model", "base", "--api", "completions", "--limit", 8)


def base_model(body):
    """It goes on to make up another item and a wrong answer, unless it is stopped."""
    text = f'{solved(prompt_of(body))}\n\nQuestion:\nAre all cats dogs?\n\nAnswer:\n{{"decision": "no"}}'
    for stop in body.get("stop") or ():
        text = text.partition(stop)[0]
    return text


def test_worked_examples_and_the_item_are_one_text_that_stops_after_the_answer(cli, server):
    server.behave = base_model
    assert cli(*RUN, "--shots", 4, "--system", "Be brief.").code == 0 and row(cli)["right_explained"] == 8
    prompts = {prompt_of(body): body["prompt"] for body in server.bodies}
    for item in syllobench.make_items(limit=8, shots=4, system="Be brief."):
        text = prompts[item.messages[-1]["content"].strip()]
        places = [text.index(turn["content"].strip()) for turn in item.messages]
        assert places == sorted(places) and text.count("Answer:\n") == 5 and text.endswith("Answer:\n")


@pytest.mark.parametrize(("options", "cap"), [((), None), (("--max-tokens", 300), 300)])
def test_the_apis_own_cap_of_sixteen_tokens_is_lifted(cli, server, options, cap):
    cli(*RUN, *options)
    assert set(server.bodies[0]) == {"model", "prompt", "stop", "max_tokens"}
    assert server.bodies[0]["max_tokens"] == cap


def test_a_streamed_completion_is_scored(cli, server):
    def behave(body):
        events = [{"choices": [{"text": text, "finish_reason": None}]} for text in pieces(base_model(body))]
        return sse([*events, {"choices": [{"text": "", "finish_reason": "stop"}], "usage": USAGE}])

    server.behave = behave
    assert cli(*RUN, "--stream").code == 0 and row(cli)["right_explained"] == 8


def test_a_cut_completion_is_wrong_and_a_servers_fault_is_retried(cli, server):
    odd = [completion("All cats", finish="length"), error(503)]
    server.behave = lambda body: odd.pop() if odd else None
    assert cli(*RUN, "--max-tokens", 100).code == 0
    assert (row(cli)["cut_off"], row(cli)["right_explained"], len(server.bodies)) == (1, 7, 9)


@pytest.mark.parametrize("option", [("--structured",), ("--reasoning-effort", "low")])
def test_an_option_that_has_no_field_is_refused(cli, server, option):
    result = cli(*RUN, *option)
    assert result.code == 2 and option[0] in result.err and not server.bodies


@pytest.mark.parametrize("finish", ["stop", "length"])
def test_the_reply_ends_at_the_next_question_when_the_server_ignores_stop(cli, server, finish):
    server.behave = lambda body: completion(base_model(body | {"stop": None}), finish=finish)
    assert cli(*RUN).code == 0 and (row(cli)["right_explained"], row(cli)["cut_off"]) == (8, 0)


def test_an_option_that_has_no_field_is_not_advised(cli, server):
    server.behave = lambda body: completion("Hm.")
    said = cli("run", "--model", "m", "--api", "completions", "--limit", 4).said
    assert "Try --shots 2." in said and "--structured" not in said
