import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from matplotlib.text import Text

import syllobench
from syllobench.items.typed import typed_item
from tests.endpoint.test_batch import BatchServer
from tests.server import chat, error, prompt_of

PRICED = ("--price", "1,1")


def size_of(prompt):
    return len(set(re.findall(r"\bT\d+\b", prompt)))


@cache
def solution(prompt):
    statements = re.findall(r"^\d+\. (.*\bT\d+.*)$", prompt, re.M)
    return typed_item(statements, task="sorites").correct_reply()


def up_to(limit):
    return lambda prompt: solution(prompt) if size_of(prompt) <= limit else "No idea."


def ids_in(folder):
    return [json.loads(line)["id"] for line in (Path(folder) / "items.jsonl").read_text().splitlines()]


@pytest.fixture
def model(server):
    """A server whose models mN explain everything up to N terms."""
    server.behave = lambda body: up_to(int(body["model"][1:]))(prompt_of(body))
    return server


def test_each_model_gets_a_row(cli, model):
    result = cli("horizon", "--model", "m9", "--model", "m14", "--format", "json")
    assert result.code == 0 and [row["model"] for row in result.json] == ["m9", "m14"]
    for row, truth in zip(result.json, (9, 14), strict=True):
        assert truth - 1 <= row["horizon_low"] <= truth <= row["horizon"] <= row["horizon_high"] <= truth + 2
        assert row["complete"] and row["items"] == len(ids_in(row["run"])) <= 128
    assert sum(row["items"] for row in result.json) == len(model.bodies)


def test_a_model_that_fails_everything_gets_a_bound(cli):
    (row,) = cli("horizon", "--model", "builtin/majority", "--format", "json").json
    assert (row["horizon"], row["horizon_low"], row["horizon_high"]) == (None, None, 6)
    assert row["horizon_bound"] == "upper" and row["items"] == 16
    assert "Horizon: at most 6 terms." in cli("report").said


def test_one_twin_is_not_enough():
    def worlds_only(prompt):
        return solution(prompt) if '"satisfiable"' in solution(prompt) else "No idea."

    result = syllobench.horizon(worlds_only)
    assert result.explained_accuracy == 0.5 and (result.horizon, result.horizon_high) == (None, 6)


def test_its_items_are_those_that_a_run_of_each_size_asks():
    asked = ids_in(syllobench.horizon(up_to(0), seed=3, shots=1))
    same = syllobench.make_items(task="sorites", terms=[6, 11, 19, 35], pairs=1, seed=3, shots=1)
    same += syllobench.make_items(task="sorites", terms=6, pairs=5, seed=3, shots=1)
    assert len(set(asked)) == 16 and set(asked) <= {item.id for item in same}


@pytest.mark.parametrize("kept", [0, 5, 8, 16])
def test_a_search_resumes_to_the_same_items_wherever_it_died(cli, model, kept):
    """At 8 and 16 every stored item has its reply, and the next wave was never written."""
    command = ("horizon", "--model", "m9", "--limit", 24, "--format", "json")
    (whole,) = cli(*command).json
    folder = Path(whole["run"])
    planned = ids_in(folder)
    for name, lines in (("replies.jsonl", kept), ("items.jsonl", max(8, kept))):
        (folder / name).write_text("".join((folder / name).read_text().splitlines(True)[:lines]))
    assert not cli("report", "--format", "json").json[0]["complete"]
    assert cli(*command).json == [whole] and ids_in(folder) == planned
    assert len(model.bodies) == 24 + 24 - kept


def test_it_keeps_to_a_budget_and_goes_on_with_a_larger_one(cli, model):
    def behave(body):
        size = size_of(prompt_of(body))
        return chat(up_to(14)(prompt_of(body)), usage={"prompt_tokens": 1000 * size, "completion_tokens": 1})

    model.behave = behave
    command = ("horizon", "--model", "m14", "--format", "json", *PRICED)
    stopped = cli(*command, "--budget", 0.25)
    assert stopped.code == 3 and "budget" in stopped.err
    assert not stopped.json[0]["complete"] and 0.2 < stopped.json[0]["run_cost"] < 0.25 + 0.035
    (row,) = cli(*command, "--budget", 5).json
    assert row["complete"] and row["run"] == stopped.json[0]["run"] and set(model.asked.values()) == {1}


def test_a_missing_reply_is_no_failure_and_is_asked_again():
    calls = []

    def flaky(prompt):
        calls.append(prompt)
        if len(calls) % 7 == 0:
            raise ConnectionError
        return up_to(14)(prompt)

    first = syllobench.horizon(flaky, name="m", out="run")
    assert first.stopped and first.horizon_low <= 14 <= first.horizon <= 15
    assert "Its horizon leaves out" in " ".join(syllobench.render(first, format="table").split())
    assert not syllobench.horizon(up_to(14), name="m", out="run").stopped


def test_prompts_that_the_server_cannot_take_give_a_bound(cli, server):
    too_long = {
        "message": "This model's maximum context length is 4096 tokens",
        "code": "context_length_exceeded",
    }
    server.behave = lambda body: (
        solution(prompt) if size_of(prompt := prompt_of(body)) < 15 else error(400, **too_long)
    )
    result = cli("horizon", "--model", "m", "--format", "json")
    (row,) = result.json
    assert (result.code, row["complete"], row["horizon_bound"]) == (0, True, "lower")
    assert row["horizon"] is row["horizon_high"] is None and row["horizon_low"] < 15


def test_a_study_has_a_horizon_for_each_condition(cli, model):
    Path("study.toml").write_text(
        'model = "m9"\nlimit = 8\n[conditions.plain]\n[conditions.shown]\nshots = 1\n'
    )
    rows = cli("horizon", "--config", "study.toml", "--format", "json").json
    assert [(row["condition"], row["items"]) for row in rows] == [("plain", 8), ("shown", 8)]
    assert "scores by model" not in cli("report").out


def test_reports_give_the_horizon_and_rank_no_accuracy(cli):
    weak, strong = (syllobench.horizon(up_to(size), name=f"m{size}", limit=24) for size in (9, 14))
    cli("run", "--model", "builtin/solver", "--task", "sorites", "--terms", 6, "--pairs", 1)
    rows = {row["model"]: row for row in cli("report", "--format", "json").json}
    assert [rows[name]["run_rank"] for name in ("m9", "m14", "builtin/solver")] == [None, None, 1]
    assert rows["m14"]["horizon"] == strong.horizon and "horizon" not in rows["builtin/solver"]
    stated = [f"{one.horizon:g} ({one.horizon_low} to {one.horizon_high})" for one in (strong, weak)]
    for format in ("table", "markdown", "html"):
        text = cli("report", "--format", format).out.replace("\\", "")
        assert 0 < text.index(stated[0]) < text.index(stated[1])
    assert cli("show", ids_in(strong)[-1], strong.folder).code == 0


@pytest.fixture
def mixed(cli):
    """Two horizon runs with different limits, and two ordinary runs."""
    for size, limit in ((9, 16), (14, 24)):
        syllobench.horizon(up_to(size), name=f"m{size}", limit=limit)
    cli("run", "--model", "builtin/solver", "--model", "builtin/copy", "--limit", 8)


def test_accuracy_over_sizes_that_the_search_chose_is_set_beside_no_other(cli, mixed):
    for by in ((), ("--by", "model")):
        out = cli("report", *by).out
        assert out.count("sorites, horizon") == 1 and "twins explained:" not in out
        assert [len(re.findall(rf"^{name} ", out, re.M)) for name in ("m9", "m14")] == [1, 1]
    labels = " ".join(one.get_text() for one in syllobench.figure(kind="gap").findobj(Text))
    assert "solver" in labels and not re.search(r"\bm(9|14)\b", labels)


def test_size_by_size_horizon_runs_share_a_table(cli, mixed):
    out = cli("report", *Path("reports").glob("m*"), "--by", "model,terms").out
    sizes = [int(size) for size in re.findall(r"^(?:m\d+)? +(\d+) ", out.split("Percent")[0], re.M)]
    assert sizes.count(6) == 2 and sum(later < one for one, later in pairwise(sizes)) == 1


def test_the_figure_of_horizon_runs_is_of_their_horizons():
    runs = [syllobench.horizon(up_to(size), name=f"m{size}", limit=16) for size in (0, 14)]
    (axes,) = syllobench.figure(*runs).axes
    assert [one.get_text() for one in axes.get_yticklabels()] == ["m14", "m0"]
    assert [one.lines[0].get_xdata()[0] for one in axes.containers] == [runs[1].horizon, 6]
    with pytest.raises(syllobench.UsageError, match="--figure horizon"):
        syllobench.figure(*runs, kind="gap")


def test_comparing_a_folder_leaves_its_horizon_runs_out(cli, mixed):
    result = cli("compare", "reports", "--format", "json")
    assert result.code == 0 and "leaves out" in result.err and "m14" in result.err
    assert {row[side] for row in result.json for side in ("old", "new")} == {"builtin/solver", "builtin/copy"}


def test_a_higher_limit_goes_on_from_the_replies_that_are_paid_for(cli, model):
    command = ("horizon", "--model", "m9", "--format", "json", "--out", "run", "--limit")
    assert [cli(*command, limit).json[0]["items"] for limit in (10, 24)] == [10, 24]
    assert len(model.bodies) == 24 and cli(*command, 16).code == 2
    assert cli(*command, 32, "--seed", 1).code == 2 and cli(*command, 24).code == 0


def test_the_interval_allows_for_replies_that_go_missing_because_they_are_long(cli, server):
    """The model's horizon is 22, but the server fails on its proofs from 9 terms, and never its failures."""
    luck = Random(0)

    def behave(body):
        prompt = prompt_of(body)
        if luck.random() > (1 + (size_of(prompt) / 22) ** 3) ** -0.5:
            return "No idea."
        lost = size_of(prompt) > 8 and '"unsatisfiable"' in solution(prompt)
        return error(500) if lost else solution(prompt)

    server.behave = behave
    result = cli("horizon", "--model", "m", "--limit", 64, "--concurrency", 1, "--retries", 0)
    (row,) = cli("report", "--format", "json").json
    assert result.code == 3 and "Horizon so far" in result.out
    assert row["horizon"] < 18 and row["horizon_low"] <= 22 <= row["horizon_high"]


def test_compare_compares_horizons(cli):
    weak, strong = (syllobench.horizon(up_to(size), name="m", out=f"m{size}") for size in (9, 18))
    fall = cli("compare", "m18", "m9", "--format", "json")
    change = fall.json["horizon"]
    assert fall.code == 1 and change["ratio_low"] < 0.5 < change["ratio_high"] < 0.7
    assert (change["old"], change["new"]) == (strong.horizon, weak.horizon)
    assert fall.json == syllobench.compare(strong, weak) and fall.json["notes"] == []
    rise, same = cli("compare", "m9", "m18"), cli("compare", "m9", "m9")
    assert (rise.code, same.code) == (0, 0) and "Improvement" in rise.out and "No regression" in same.out


def test_a_horizon_run_is_never_taken_for_an_ordinary_one(cli):
    sizes = ("--task", "sorites", "--pairs", 1, *(word for n in (6, 11, 19, 35) for word in ("--terms", n)))
    cli("horizon", "--model", "builtin/majority", "--out", "climb")
    cli("run", "--model", "builtin/majority", *sizes, "--out", "plain")
    for command in (
        ("compare", "plain", "climb"),
        ("compare", "climb", "plain", "--by", "model"),
        ("run", "--model", "builtin/majority", *sizes, "--out", "climb"),
        ("check", "--model", "builtin/majority", *sizes, "--baseline", "climb"),
        ("horizon", "--model", "builtin/majority", "--out", "plain"),
    ):
        result = cli(*command)
        assert result.code == 2 and "horizon run" in result.said, command


def test_a_dry_run_prices_several_horizons_and_asks_nothing(cli, server):
    result = cli("horizon", "--model", "m", "--dry-run", *PRICED)
    assert result.code == 0 and "At most 128 requests" in result.out and "200 terms" in result.out
    assert not server.bodies and not Path("reports").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--task", "validity"), "has no horizon"),
        (("--surface", "all"), "one surface"),
        (("--explain", "none"), "counts explanations"),
        (("--limit", 2), "--limit must be"),
        (("--terms", 10), "--terms"),
        (("--format", "csv"), "--format"),
    ],
)
def test_settings_that_make_no_horizon_are_refused(cli, options, cause):
    result = cli("horizon", "--model", "builtin/majority", *options)
    assert result.code == 2 and cause in result.said and not Path("reports").exists()


@pytest.mark.parametrize("server_class", [BatchServer])
def test_each_wave_can_be_a_batch(cli, model):
    (row,) = cli("horizon", "--model", "m9", "--limit", 16, "--batch", "--format", "json").json
    assert row["complete"] and row["items"] == 16 and len(model.batches) == 2
