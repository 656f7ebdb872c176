"""What a report leads with, and what it says when a score is in doubt."""

import json
import re
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest

from syllobench import make_items
from tests.reporting.habits import FORMS, careful, converts_all, make_run
from tests.server import chat, error, prompt_of, unexplained

QUICK = ("--suite", "quick")
RUN = ("run", "--model", "m", *FORMS, "--concurrency", 1, "--out", "run")


def rows(cli, *options):
    return cli("report", *options, "--format", "json").json


def failing(ids):
    """Right, but with no explanation of the items whose id it picks."""

    def habit(item):
        bare = json.dumps({"decision": json.loads(item["answer"])["decision"]})
        return careful(item) | ({"reply": bare} if ids(item) else {})

    return habit


def cutting(*numbers):
    """The replies with these numbers end at a limit of the server's."""
    asked = count(1)
    usage = {"prompt_tokens": 1000, "completion_tokens": 4096, "total_tokens": 5096}
    return lambda _: chat("Let me think", finish="length", usage=usage) if next(asked) in numbers else None


def test_a_run_leads_with_its_accuracies_shortcuts_and_cost(cli):
    text = make_run(cli, "run", converts_all).out
    assert len([line for line in text.splitlines() if line]) <= 12
    for said in ("explained 91.8%: a gap of 0.0", "copy baseline", "best fixed table", "tokens in"):
        assert said in text
    more = cli("report", "run", "--detail").said
    for said in ("unreadable", "Balanced accuracy", "hard", "illicit_conversion"):
        assert said in more and said not in text
    assert re.search(r"hard .* best fixed table \d.* Hard is", more)


def test_the_terminal_says_once_that_it_rounds_intervals(cli):
    make_run(cli, "run", converts_all)
    assert cli("report", "run", "--detail").said.count("rounded outwards") == 1
    assert "rounded" not in cli("report", "run", "--format", "markdown").said


def test_tokens_that_the_server_did_not_count_are_unknown_and_not_zero(cli):
    said = make_run(cli, "run", lambda item: {"reply": item["answer"], "cost": 0.01}, *FORMS).said
    assert "Tokens unknown, $2.56." in said


def test_a_few_forms_show_no_resemblance_to_a_heuristic(cli):
    few = ("--form", "AAA-1", "--form", "AAE-1", "--form", "AAO-2", "--form", "AAO-3", "--form", "AEE-1")
    cli("run", "--model", "builtin/conversion", "--out", "run", *few)
    assert rows(cli, "run", "--by", "heuristic")[0]["correlation"] == pytest.approx(1)
    assert "resemble" not in cli("report", "run", "--detail").said


def test_depth_is_explained_only_where_it_is_shown(cli):
    make_run(cli, "steps", converts_all, *FORMS)
    make_run(cli, "none", failing(lambda item: True), *FORMS)
    assert ["Depth is" in cli("report", run, "--by", "fault").said for run in ("steps", "none")] == [
        True,
        False,
    ]


def test_counts_appear_by_themselves_when_many_replies_are_unreadable(cli):
    said = make_run(
        cli, "run", lambda item: {"reply": "Hm."} if item["form"] < "E" else careful(item), *FORMS
    ).said
    assert "unreadable missing" in said and "64 of 256 replies are unreadable" in said


@pytest.mark.parametrize(("missing", "cell"), [("AAA-1", "100.0 (98-100)"), ("A", "75.0 to 100.0")])
def test_a_score_that_missing_replies_could_move_beyond_its_interval_is_a_range(cli, missing, cell):
    def habit(item):
        return {"reply": None} if item["form"].startswith(missing) else careful(item)

    assert f"m* {cell}" in make_run(cli, "run", habit, *FORMS, model="m").said


def test_a_cut_at_the_servers_limit_shows_the_most_that_the_score_could_have_been(cli, server):
    server.behave = cutting(3, 9)
    said = cli(*RUN, "--limit", 20).said
    (row,) = rows(cli, "run")
    assert (row["cut_off"], row["explained_accuracy"], row["explained_accuracy_max"]) == (2, 0.9, 1)
    assert "most" in said and f"cut off at {row['server_limit']}" in said and "4,096" in said


def test_a_suite_shows_the_most_that_its_score_could_have_been(cli, server):
    correct = {item.prompt: item.correct_reply() for item in make_items(suite="quick")}
    cut = cutting(50)
    server.behave = lambda body: cut(body) or correct[body["messages"][-1]["content"]]
    said = cli("run", "--model", "m", *QUICK).said
    assert "on quick-1: 99.5 (" in said and "the score could have been 100.0" in said


def test_a_reply_that_followed_a_lost_try_is_counted(cli, server):
    asked = count(1)
    server.behave = lambda _: error(502, headers={"retry-after-ms": "1"}) if next(asked) == 2 else None
    said = cli(*RUN, "--limit", 4).said
    assert "1 of the scored replies came after a try that the model may have been working on" in said
    assert [row["asked_again"] for row in rows(cli, "run")] == [1]
    assert sorted(row["tries"] for row in rows(cli, "run", "--items")) == [1, 1, 1, 2]


def test_empty_replies_are_called_empty(cli, server):
    server.behave = lambda _: chat(None)
    said = cli(*RUN, "--limit", 4, "--structured").said
    assert "For 4 of them: The reply is empty." in said and "--shots" not in said


def test_a_cut_at_the_users_limit_is_simply_wrong(cli, server):
    server.behave = cutting(3, 9)
    assert "could be" not in cli(*RUN, "--limit", 20, "--max-tokens", 4096).said
    assert [(row["cut_off"], row["explained_accuracy_max"]) for row in rows(cli, "run")] == [(2, 0.9)]


def test_a_void_run_has_no_score_in_any_format(cli, server):
    server.behave = cutting(4, 5, 6, 7)
    assert cli(*RUN, "--limit", 40).code == 3
    (row,) = rows(cli, "run")
    assert row["void"] and not row["complete"]
    assert not [
        name for name, value in row.items() if re.search("accuracy|rank|rate", name) and value is not None
    ]
    for format in ("table", "markdown", "latex"):
        said = cli("report", "run", "--detail", "--format", format).said
        assert "no score" in said and "42.9" not in said


def test_a_void_run_prints_no_table_of_scores_and_says_why_once(cli, server):
    server.behave = cutting(4, 5, 6, 7)
    ran = cli(*RUN, "--limit", 40)
    assert ran.said.count("has no score") == 1 and "has no score" in ran.err
    assert "tokens in" in ran.out
    for result in (ran, cli("report", "run"), cli("report", "run", "--detail", "--by", "surface")):
        assert "intervals" not in result.said


def test_a_round_of_feedback_that_is_not_in_has_no_score(cli, server):
    server.behave = lambda body: unexplained(prompt_of(body))
    cli(*RUN, "--limit", 4, "--feedback", 2)
    log = Path("run/replies.jsonl")
    log.write_text(
        "".join(line for line in log.read_text().splitlines(True) if json.loads(line).get("round") != 2)
    )
    (row,) = rows(cli, "run")
    assert (row["explained_after_1"], row["explained_after_2"], row["complete"]) == (0, None, False)


def test_runs_that_the_data_cannot_separate_tie(cli):
    for name, fails in {"a": (), "b": ("AAA-1",), "c": ("A", "E")}.items():
        make_run(
            cli,
            f"reports/{name}",
            failing(lambda item, some=fails: item["form"].startswith(some)),
            *FORMS,
            model=name,
        )
    assert [row["run_rank"] for row in rows(cli)] == [1, 1, 3]
    assert re.search(r"1= a .* 1= b .* 3\. c ", cli("report").said)


@pytest.mark.parametrize(("options", "rank"), [(("--limit", 8), "run_rank"), (QUICK, "suite_rank")])
def test_runs_that_explain_nothing_are_not_first(cli, options, rank):
    cli("run", "--model", "builtin/majority", "--model", "builtin/atmosphere", *options)
    assert {row[rank] for row in rows(cli)} == {None}


def test_checks_are_not_conditions(cli):
    cli("run", "--model", "builtin/copy", *FORMS)
    cli("check", "--model", "builtin/copy", *FORMS, "--accept")
    said = cli("report").said
    assert said.count("builtin/copy") >= 2 and "condition" not in said


def test_a_suite_leads_with_its_profile_in_one_screen(cli):
    text = make_run(
        cli, "suite", failing(lambda item: item["part"] == "belief"), *QUICK, "--shots", 2, model="m"
    ).out
    assert len(text.splitlines()) <= 24 and max(map(len, text.splitlines())) <= 80
    assert text.startswith("m on quick-1: 80.0 (") and "2 worked examples" in text
    assert re.search(r"belief +40 +0.0 \(.*\) +20.0", text) and "simplest item" in " ".join(text.split())
    assert {(row["suite"], round(row["suite_score"], 9)) for row in rows(cli, "suite")} == {("quick-1", 0.8)}
    parts = {row["part"]: row["explained_accuracy"] for row in rows(cli, "suite", "--by", "part")}
    assert (parts["belief"], parts["forms"], len(parts)) == (0, 1, 5)


def test_several_models_on_a_suite_make_a_leaderboard_and_every_table_names_the_suite(cli):
    cli(
        "run",
        "--model",
        "builtin/solver",
        "--model",
        "builtin/majority",
        "--model",
        "builtin/atmosphere",
        *QUICK,
    )
    assert re.search(r"1\. builtin/solver 100.0 .* 2= \S+ 0.0 .* 2= \S+ 0.0 ", cli("report").said)
    for options in ([], ["--detail"], ["--by", "model,fault"], ["--by", "variation"]):
        captions = re.findall(r"\\caption\{.*", cli("report", *options, "--format", "latex").out)
        assert captions and all("quick-1" in caption for caption in captions)
    assert {row["suite"] for row in rows(cli, "--items")} == {"quick-1"}


def test_an_incomplete_suite_gives_a_range(cli):
    text = make_run(
        cli,
        "suite",
        lambda item: {"reply": None} if item["part"] == "belief" else careful(item),
        *QUICK,
        model="m",
    ).out
    assert "80.0 to 100.0 out of 100" in text
    assert {row["suite_score"] for row in rows(cli, "suite")} == {None}


def test_columns_can_be_chosen(cli):
    make_run(cli, "run", careful, *FORMS)
    text = cli("report", "run", "--columns", "hard,thinking", "--format", "markdown").out
    assert "| surface | hard | thinking |" in text
    result = cli("report", "run", "--columns", "colour")
    assert result.code == 2 and "cost_per_explained" in result.err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_fits_a_column_and_keeps_its_notes_in_captions(cli):
    for number, model in enumerate(["50% of_a {model} 日本 «ðą»", "a-maker/a-rather-long-name-70b-instruct"]):
        for shots in (0, 2):
            make_run(cli, f"reports/{number}-{shots}", converts_all, *FORMS, "--shots", shots, model=model)
    make_run(cli, "suite", careful, *QUICK)
    wanted = [["reports"], ["reports/0-0", "--by", "form"], ["reports", "--by", "model,fault"], ["suite"]]
    reports = [cli("report", *options, "--format", "latex").out for options in wanted]
    for tables in reports:
        assert len(set(re.findall(r"\\label\{(.*?)\}", tables))) == tables.count(r"\caption") > 0
        assert "table*" not in tables
        outside = re.sub(r"\\begin\{table\}.*?\\end\{table\}", "", tables, flags=re.S)
        assert all(line.startswith("%") for line in outside.splitlines() if line)
    reports.append(cli("report", "reports", "--width", "two", "--format", "latex").out)
    assert "table*" in reports[-1]
    head = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    Path("paper.tex").write_text(head + "\\clearpage\n".join(reports) + r"\end{document}")
    made = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, text=True)
    assert made.returncode == 0 and "too large" not in made.stdout, made.stdout


def test_a_plain_run_is_not_hidden_by_a_suite_that_asks_the_same(cli):
    cli("run", "--model", "builtin/solver", "--suite", "paper")
    cli("run", "--model", "builtin/copy")
    said = cli("report").said
    assert "on paper-1: 100.0" in said and "builtin/copy 90.6" in said


def test_a_horizon_names_the_size_that_the_context_cannot_hold(cli, server):
    too_long = "This model's maximum context length is 2048 tokens."
    server.behave = lambda body: (
        error(400, too_long, code="context_length_exceeded") if "T35" in prompt_of(body) else "No idea."
    )
    assert (
        "context cannot hold every problem of 35 terms" in cli("horizon", "--model", "m", "--out", "run").said
    )
    items = [json.loads(line) for line in Path("run/items.jsonl").read_text().splitlines()]
    largest = max(items, key=lambda item: item["terms"])
    assert "Verdict: missing" in cli("show", largest["id"], "run").out
