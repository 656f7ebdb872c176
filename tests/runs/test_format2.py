"""A study, a run and two folders of checks, as release 0.2.0 left them after asking a scripted server."""

import json
import shutil
from pathlib import Path

import pytest

from syllobench.runs.store import Run

CHECK = ("check", "--config", "job.toml", "--format", "json")


@pytest.fixture(autouse=True)
def _copied(_isolated, server):
    shutil.copytree(Path(__file__).parent / "format2", ".", dirs_exist_ok=True)
    for path in Path().rglob("*.json*"):
        path.write_text(path.read_text().replace("http://127.0.0.1:8000/v1", server.url))


def test_an_unfinished_study_asks_only_for_what_it_lacks(cli, server):
    assert cli("run", "--config", "study.toml").code == 0 and len(server.bodies) == 2
    rows = cli("report", "study", "--by", "run", "--format", "json").json
    assert [(row["condition"], row["right_explained"]) for row in rows] == [("plain", 3), ("cold", 3)]
    assert json.loads(Path("study/m-cold/run.json").read_text())["format"] == 2


def test_a_new_run_pairs_with_an_old_one(cli):
    cli("run", "--model", "m", "--surface", "random", "--limit", 3, "--out", "new")
    record = cli("compare", "study/m-plain", "new", "--format", "json").json
    assert (record["paired"], record["paired_by"]) == (3, "item")


def test_a_reply_that_the_server_cut_stands_and_its_second_try_only_costs(cli):
    items = cli("report", "cut", "--items", "--format", "json").json
    assert sorted(item["fault"] or "" for item in items) == ["", "", "cut_off"]
    assert cli("report", "cut", "--format", "json").json[0]["run_cost"] == pytest.approx(4 * 0.002)


def test_a_baseline_is_kept_and_its_history_goes_on(cli):
    for _ in range(2):
        (record,) = cli(*CHECK).json
        assert (record["status"], record["comparison"]["old"]) == ("pass", "ours-cold-20270102-192002")
    rows = cli("history", "checks", "--format", "json").json
    assert sorted(row["model"] or "" for row in rows) == ["", *["m"] * 4]
    assert len({row["job"] for row in rows if row["model"]}) == 1


def test_a_baseline_is_not_taken_for_other_settings(cli, server):
    assert cli(*CHECK, "--temperature", 1).code == 2 and not server.bodies


def test_a_named_baseline_of_another_model_and_more_items_outlives_keep(cli):
    for _ in range(2):
        cli(*CHECK, "--keep", 1)
    release = ("check", "--model", "n", "--surface", "random", "--limit", 2, "--out", "release")
    (record,) = cli(*release, "--format", "json").json
    assert (record["status"], record["comparison"]["old"]) == ("pass", "ours-cold-20270102-192006")


def test_the_runs_of_checks_are_told_from_a_studys():
    assert Run(Path("checks/ours-cold-20270102-192006")).is_check and not Run(Path("study/m-plain")).is_check


def test_a_real_model_s_run_scores_as_it_was_published(cli):
    (run,) = (Path(__file__).parent / "format2-study").iterdir()
    (row,) = cli("report", run, "--format", "json").json
    assert (row["items"], row["simple_accuracy"], row["right_explained"]) == (64, 15 / 64, 1)
    asked = cli("items", "--task", "conclusion", "--surface", "words", "--shots", 2).lines
    stored = map(json.loads, (run / "items.jsonl").read_text().splitlines())
    assert [item["messages"] for item in asked] == [item["messages"] for item in stored]
