import json
from pathlib import Path

import pytest

import syllobench
from tests.server import chat, error, prompt_of

PARTS = ["forms", "belief", "conclusions", "variations", "sorites"]


@pytest.fixture
def knowing(server):
    replies = {item.prompt: item.correct_reply() for item in syllobench.make_items(suite="quick")}
    server.behave = lambda body: replies[prompt_of(body)]
    return server


def test_a_suite_is_a_run_for_each_part(cli, knowing):
    result = cli("run", "--model", "m", "--suite", "quick", "--out", "m", "--format", "json")
    assert result.code == 0 and {row["part"] for row in result.json} == set(PARTS)
    assert {(row["suite"], row["suite_score"]) for row in result.json} == {("quick-1", 1.0)}
    assert len(knowing.bodies) == 200


def test_the_full_name_means_the_same_runs(cli, knowing):
    for name in ("quick", "quick-1"):
        result = cli("run", "--model", "m", "--suite", name, "--out", "m")
        assert result.code == 0 and "quick-1" in result.out
    assert len(knowing.bodies) == 200


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--suite", "quik"), "Choose from: "),
        (("--suite", "quick", "--limit", 8), "takes no --limit"),
        (("--suite", "quick", "--surface", "random"), "takes no --surface"),
        (("--suite", "quick", "--terms", 8), "takes no --terms"),
    ],
)
def test_the_items_of_a_suite_are_not_the_users_to_choose(cli, server, options, said):
    result = cli("run", "--model", "m", *options)
    assert (result.code, server.bodies) == (2, []) and said in result.said


def test_a_study_asks_a_suite_under_each_condition(cli):
    Path("study.toml").write_text('suite = "quick"\n[conditions.plain]\n[conditions.shown]\nshots = 1\n')
    results = syllobench.run_study("study.toml", model="builtin/solver")
    assert [(one.condition, one.suite, one.suite_score, one.items) for one in results] == [
        ("plain", "quick-1", 1.0, 200),
        ("shown", "quick-1", 1.0, 200),
    ]


def test_a_function_gets_a_profile():
    result = syllobench.run(lambda _: "No idea.", suite="quick")
    assert result.suite_score == 0 and set(syllobench.report(result).part) == set(PARTS)


def test_exported_items_come_back_as_a_profile(cli):
    items = cli("items", "--suite", "quick", "--answers").lines
    assert {(item["suite"], item["part"]) for item in items} == {("quick-1", part) for part in PARTS}
    replies = [json.dumps({"id": item["id"], "reply": item["answer"]}) for item in items]
    Path("replies.jsonl").write_text("\n".join(replies))
    assert cli("score", "replies.jsonl", "--suite", "quick", "--out", "theirs").code == 0
    assert {row["suite_score"] for row in cli("report", "theirs", "--format", "json").json} == {1.0}


def test_a_dry_run_prices_the_whole_suite(cli, server):
    result = cli("run", "--model", "m", "--suite", "standard", "--price", "1,1", "--dry-run")
    assert (result.code, server.bodies) == (0, [])
    assert "1,966 requests, about" in result.out and "At most 32 requests" in result.out


def test_a_context_too_small_for_the_horizon_leaves_the_profile_complete(cli, server):
    from tests.study.test_horizon import size_of, solution

    def behave(body):
        if (size := size_of(prompt := prompt_of(body))) > 20:
            return error(400, message="The maximum context length is 4096", code="context_length_exceeded")
        return solution(prompt) if size >= 6 else "No idea."

    server.behave = behave
    result = cli("run", "--model", "m", "--suite", "standard", "--format", "json")
    assert result.code == 0 and all(row["complete"] and row["suite_score"] for row in result.json)
    (row,) = [row for row in result.json if row["part"] == "horizon"]
    assert row["horizon_bound"] == "lower" and 11 <= row["horizon_low"] <= 20


def test_a_score_is_shown_with_every_setting_that_can_move_it(cli, knowing):
    asked = ("run", "--suite", "quick", "--system", "/no_think", "--temperature", 0, "--out", "both")
    settings = "--system /no_think --temperature 0.0"
    assert f"Further settings: {settings}" in cli(*asked, "--model", "m").out
    assert f"Further settings of every model: {settings}" in cli(*asked, "--model", "m", "--model", "n").out


def test_a_profile_whose_parts_two_versions_answered_is_not_ranked(cli, knowing):
    cli("run", "--model", "m", "--suite", "quick", "--out", "mixed")
    log = Path("mixed/m-sorites/replies.jsonl")
    log.write_text(log.read_text().replace('"m-1"', '"m-2"'))
    assert "mixes model versions" in cli("report", "mixed").out
    assert {row["suite_rank"] for row in cli("report", "mixed", "--format", "json").json} == {None}


def test_a_void_part_ends_its_models_suite_and_no_other(cli, knowing):
    asked, solve = ("run", "--suite", "quick", "--concurrency", 1, "--out", "both"), knowing.behave
    knowing.behave = lambda body: chat("Well", finish="length") if body["model"] == "m" else solve(body)
    assert cli(*asked, "--model", "m", "--model", "n").code == 3 and len(knowing.bodies) == 4 + 200
    assert [path.name for path in Path("both").glob("m-*")] == ["m-forms"]


@pytest.mark.parametrize("out", [(), ("--out", "m")])
def test_a_command_that_would_pay_again_says_so(cli, server, out):
    server.behave = lambda body: error(400, code="content_filter") if len(server.bodies) == 2 else None
    result = cli("run", "--model", "m", "--limit", 4, *out)
    assert result.code == 3 and ("start afresh and pay again" in result.said) == (not out)
