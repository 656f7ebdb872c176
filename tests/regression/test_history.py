import csv
from pathlib import Path

import pytest

import syllobench
from tests.regression.checking import SMALL, SOLVER, first, verdict
from tests.server import error, unexplained


def eventful(cli, server, *options):
    """A baseline, a pass, an outage, a pass, a new version that is worse, and three passes."""
    nights = [(0, None, "m-1")] * 2 + [(1, lambda prompt: error(500), "m-1"), (0, None, "m-1")]
    for count, how, server.version in [*nights, (12, unexplained, "=<b>2"), *[(0, None, "=<b>2")] * 3]:
        first(server, count, how)
        cli(*SMALL, "--retries", 0, "--price", "1,10", *options)


def test_every_verdict_is_kept_in_every_format(cli, server):
    eventful(cli, server)
    rows = cli("history", "--format", "json").json
    assert [row["status"] for row in rows] == [
        "baseline",
        "pass",
        "incomplete",
        "pass",
        "regression",
        *["pass"] * 3,
    ]
    assert [row["explained_accuracy"] for row in rows] == [1, 1, None, 1, 0.25, 1, 1, 1]
    assert [row["version_changed"] for row in rows] == [place == 4 for place in range(8)]
    assert sum(row["cost"] for row in rows) == pytest.approx((8 * 16 - 1) * 0.002)
    assert all(Path(row["run"], "run.json").exists() and row["model"] == "m" for row in rows)
    assert list(syllobench.history()["status"]) == [row["status"] for row in rows]

    (line,) = [line for line in cli("history", "reports").out.splitlines() if "regression" in line]
    assert line.split()[2:] == [
        "regression",
        "100.0",
        "25.0",
        "16",
        "$0.0320",
        "=<b>2",
        "(changed)",
    ]
    sheet = list(csv.DictReader(cli("history", "--format", "csv").out.splitlines()))
    assert list(sheet[4]) == list(rows[4]) and sheet[4]["model_versions"] == "'=<b>2"
    assert cli("history", "--output", "h.html").code == 0
    page = Path("h.html").read_text()
    marks = ('<line class="copy"', '<line class="version"', '"span incomplete"', '"span regression"')
    assert [page.count(mark) for mark in marks] == [1] * 4 and "<b>2" not in page and "<script" not in page


def test_the_text_leads_with_what_is_failing_and_its_latest_verdict(cli, server):
    both = (*SMALL, "--model", "builtin/solver")
    for count in (0, 10, 16):
        first(server, count, unexplained)
        cli(*both)
    lead = " ".join(cli("history").out.split("\n\n")[0].split())
    assert lead.startswith("1 check is failing now m: ") and "2 checks in a row" in lead and "to 0.0%" in lead
    first(server, 0, None)
    cli(*both)
    assert cli("history").out.startswith("Nothing is failing now")


def test_an_outage_does_not_hide_a_regression(cli, server):
    for count, how in ((0, None), (16, unexplained), (1, lambda prompt: error(500))):
        first(server, count, how)
        cli(*SMALL, "--retries", 0)
    for format in ("table", "html"):
        lead = cli("history", "--format", format).said.partition("Night by night")[0]
        assert "Its last verdict" in lead and "fell from 100.0% to 0.0%" in lead


def test_a_mistyped_option_is_no_model_and_fails_until_a_check_starts(cli):
    cli(*SOLVER)
    cli(*SOLVER, "--kep", 1)
    assert "The command could not start" in cli("history").out
    assert [row["model"] for row in cli("history", "--format", "json").json] == ["builtin/solver", None]
    cli(*SOLVER)
    assert "could not start" not in cli("history").out


def test_a_history_does_not_say_where_its_folder_lies(cli, tmp_path):
    cli(*SOLVER, "--out", tmp_path / "checks")
    page = cli("history", tmp_path / "checks", "--format", "html").out
    assert "Recorded checks/builtin-solver-" in page
    assert str(tmp_path) not in page + Path("checks/history.jsonl").read_text()


def test_a_torn_line_costs_only_itself(cli):
    cli(*SOLVER)
    with Path("reports/history.jsonl").open("a") as file:
        file.write('{"time": "20')
    cli(*SOLVER)
    result = cli("history", "--format", "json")
    assert len(result.json) == 2 and "Line 2" in result.err


def test_history_refuses_what_it_cannot_do(cli):
    assert "No check has been recorded" in cli("history").err
    cli(*SOLVER)
    for output in ("reports/history.jsonl", "chart.pdf"):
        assert cli("history", "--output", output).code == 2
    assert cli("history", "--output", "reports/history.jsonl", "--format", "json").code == 2


def test_keep_removes_only_older_passes(cli, server):
    eventful(cli, server, "--keep", 2)
    rows = cli("history", "--format", "json").json
    kept = {rows[place]["run"] for place in (0, 2, 4, 6, 7)}
    assert len(rows) == 8 and {str(path.parent) for path in Path("reports").glob("*/run.json")} == kept
    assert cli("report").code == 0


def test_keep_spares_baselines_and_what_check_did_not_make(cli, server):
    cli(*SMALL)
    promoted, noted = (verdict(cli, *SMALL)["run"] for _ in range(2))
    Path(noted, "notes.txt").write_text("mine")
    cli(*SMALL, "--baseline", promoted)
    cli(*SMALL, "--accept")
    cli("run", *SMALL[1:], "--out", "reports/mine")
    cli(*SMALL, "--keep", 1)
    assert Path(promoted, "replies.jsonl").exists() and Path("reports/mine/replies.jsonl").exists()
    assert [path.name for path in Path(noted).iterdir()] == ["notes.txt"]
