import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest

from syllobench.reporting.formats import FORMATS

HOSTILE = "=CMD() <script>alert(1)</script> \x1b[2J\x9b [red]x[/red] | \\input{x} 100% $_^& \u202e"


def test_the_table_fits_80_columns(cli):
    one = cli("run", "--model", "builtin/solver").out
    assert "100.0 (98-100)" in one and re.search(r"constant answer +90.6 +0.0", one)
    assert re.search(r"copy baseline +90.6 +82.0", one)
    cli("run", "--model", "builtin/random", "--repeats", 2, "--limit", 7)
    for options in (
        [],
        ["--by", "surface"],
        ["--by", "fault"],
        ["--by", "heuristic"],
        ["--items"],
        ["--paper"],
    ):
        text = cli("report", *options).out
        assert max(map(len, text.splitlines())) <= 80 and "\u2026" not in text and "\x1b" not in text


def test_only_like_runs_are_ranked_together(cli):
    cli(
        "run",
        "--model",
        "builtin/copy",
        "--model",
        "builtin/solver",
        "--model",
        "builtin/majority",
        "--limit",
        64,
    )
    cli("run", "--model", "builtin/random", "--limit", 64, "--seed", 1)
    cli("run", "--model", "builtin/atmosphere", "--limit", 64, "--feedback", 1)
    rows = {row["model"][8:]: row for row in cli("report", "--by", "run", "--format", "json").json}
    ranks = {name: row["run_rank"] for name, row in rows.items()}
    assert ranks == {"solver": 1, "copy": 2, "majority": 3, "random": 1, "atmosphere": None}
    assert len({row["leaderboard"] for row in rows.values()}) == 3
    text = cli("report").out
    assert text.count("constant answer") == 2 and "--seed 1" in text


@pytest.mark.parametrize("format", FORMATS)
def test_the_papers_figures_are_labelled_as_the_papers(cli, format):
    cli("run", "--model", "builtin/copy", "--limit", 8)
    assert "GPT-5" not in cli("report", "--format", format).out
    text = cli("report", "--format", format, "--paper").said
    assert "GPT-5-nano" in text and "not measured by syllobench" in text


def test_csv_holds_what_json_holds(cli):
    cli("run", "--model", "builtin/random")
    assert cli("report", "--output", "scores.csv").out == ""
    with Path("scores.csv").open() as file:
        for line, row in zip(csv.DictReader(file), cli("report", "--format", "json").json, strict=True):
            assert list(line) == list(row)
            assert (line["missing"], float(line["simple_accuracy"])) == ("0", row["simple_accuracy"])


def test_chains_are_scored_by_length(cli):
    text = cli(
        "run",
        "--model",
        "builtin/copy",
        "--task",
        "chain",
        "--length",
        4,
        "--length",
        12,
        "--surface",
        "symbols",
    ).out
    assert len(re.findall(r"^(4|12) +50.0 ", text, re.M)) == 2


@pytest.mark.parametrize("options", [[], ["--items"]])
def test_hostile_text_stays_text(cli, imported, options):
    step, link = (
        {"term": HOSTILE, "member": True, "by": 0},
        {"a": HOSTILE, "b": "\ud800", "relation": "equal"},
    )
    reply = json.dumps({"diagram": [link], "trace": [step], "decision": "satisfiable"})
    imported("reports/run", lambda item: reply, "--limit", 4, model=HOSTILE)
    text = {format: cli("report", "--format", format, *options).out for format in FORMATS}
    assert not any(re.search("[\x1b\x9b\u202e]", one) for one in text.values())
    assert "[red]x[/red]" in text["table"]
    assert json.loads(text["json"])[0]["model"] == HOSTILE
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(text["csv"])) for cell in row)
    assert (
        "<script>alert" not in text["markdown"] + text["html"] and r"\[red\]x\[/red\] \|" in text["markdown"]
    )
    assert "\\input" not in text["latex"] and r"100\% \$\_\textasciicircum{}\&" in text["latex"]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("run.json", lambda text: text[:40]),
        ("run.json", lambda text: "[]"),
        ("run.json", lambda text: re.sub(r'"format": \d+', '"format": 99', text)),
        ("run.json", lambda text: text.replace('"satisfiability"', '"other"')),
        ("run.json", None),
        ("items.jsonl", lambda text: text.partition("\n")[2]),
        ("items.jsonl", lambda text: "{}\n" + text),
        ("replies.jsonl", lambda text: "garbage\n" + text),
        ("replies.jsonl", lambda text: '{"id": "stranger", "text": ""}\n' + text),
        ("replies.jsonl", None),
    ],
)
def test_a_damaged_run_is_named_and_hides_no_other(cli, name, damage):
    cli("run", "--model", "builtin/copy", "--surface", "words", "--limit", 4, "--out", "reports/good")
    path = Path(shutil.copytree("reports/good", "reports/bad"), name)
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    Path("reports/items.jsonl").write_text("an export that is no run")
    result = cli("report", "--format", "json")
    assert result.code == 2 and "reports/bad" in result.err
    assert [row["run"] for row in result.json] == ["good"]


def test_nothing_to_report_and_nowhere_to_write(cli):
    assert "no runs under reports" in cli("report").err
    assert cli("report", "nowhere").code == 2
    cli("run", "--model", "builtin/copy", "--limit", 4, "--out", "run")
    for options in (
        ["--format", "pdf"],
        ["--by", "colour"],
        ["--output", "figure.jpg"],
        ["--output", "no/where.csv"],
        ["--output", "run/replies.jsonl"],
    ):
        assert cli("report", "run", *options).code == 2
    assert cli("report", "run").code == 0
