"""Reports where features meet: long names, narrow terminals, samples, tags and runs with no explanations."""

from pathlib import Path

import pytest

import syllobench
from syllobench.reporting.records.report import Report
from syllobench.reporting.text.blocks import Table
from syllobench.reporting.text.layout import layout
from syllobench.reporting.text.terminal import to_terminal
from syllobench.scoring.loading import load_whole
from syllobench.scoring.people import read_people

LONG = "a-rather-long-name-of-a-model-70b-instruct-2025"
STUDY = f"""
limit = 16
surface = "words"
[[models]]
name = "{LONG}"
model = "builtin/random"
[[models]]
model = "builtin/atmosphere"
[conditions.plain]
[conditions.sampled]
samples = 3
[conditions.bare]
explain = "none"
"""
TAGGED = """premise1,premise2,conclusion,label,plausibility,"level, as rated",remarks
All a are b.,All b are c.,All a are c.,valid,true,10,x
No a are b.,All c are b.,No a are c.,valid,false,2,x
Some a are b.,All b are c.,All a are c.,invalid,true,1,y
No a are b.,No b are c.,All a are c.,invalid,false,1,y
"""


@pytest.fixture
def study(cli):
    def run(*options):
        Path("study.toml").write_text(STUDY)
        return cli("run", "--config", "study.toml", "--out", "study", *options)

    return run


@pytest.fixture
def tagged(cli):
    Path("tagged.csv").write_text(TAGGED)
    cli("run", "--model", "builtin/solver", "--dataset", "tagged.csv", "--as-written", "--out", "tagged")


@pytest.mark.parametrize("width", [80, 40])
def test_a_narrow_terminal_keeps_every_name(study, width):
    study("--task", "conclusion")
    Path("people.csv").write_text("id,task,response\n1,All;a;b/All;b;c,All;a;c\n")
    report = Report(load_whole([Path("study")]), people=read_people(Path("people.csv")))
    tables = [block for block in layout(report) if isinstance(block, Table)]
    assert len(tables) == 4 and "gap" in tables[0].header
    for table in tables:
        text = to_terminal([table], width=width)
        assert LONG[:10] in text and "builtin/atmo" in text and "sampled" in text and "…" not in text
    assert max(map(len, to_terminal(tables[:1]).splitlines())) <= 80


def test_a_note_about_every_run_is_said_once(study):
    assert study().said.count("so it cannot show") == 1


def test_pass_at_one_is_the_accuracy_with_its_interval(cli, study):
    study("--condition", "sampled")
    for row in cli("report", "study", "--format", "json").json:
        for end in ("", "_low", "_high"):
            assert row[f"pass_at_1{end}"] == pytest.approx(row[f"explained_accuracy{end}"])


def test_a_figure_keeps_the_condition_of_a_long_name(study):
    study()
    labels = [label.get_text() for label in syllobench.figure("study").axes[0].get_yticklabels()]
    assert [label.split()[-1] for label in labels] == ["plain", "sampled", "bare"] * 2


@pytest.mark.parametrize(
    ("tag", "values"), [("level as rated", ["1", "2", "10"]), ("file-remarks", ["x", "y"])]
)
def test_any_column_can_group_the_rows(cli, tagged, tag, values):
    assert [row[tag] for row in cli("report", "tagged", "--by", tag, "--format", "json").json] == values


def test_no_explanation_is_counted_as_lacking_where_none_was_asked(cli, tagged):
    said = cli("report", "tagged", "--detail").said
    assert "surface right wrong unreadable" in said and "explained" not in said


def test_two_folders_of_runs_need_a_key(cli, study, tagged):
    study()
    result = cli("compare", "study", "tagged")
    assert result.code == 2 and "add --by" in result.err


def test_a_key_is_found_in_any_case_and_spacing(cli):
    Path("mine.csv").write_text(
        "premises,conclusion,Main Topic\nAll A are B. All B are C.,All A are C.,sky\n"
    )
    cli("run", "--model", "builtin/solver", "--dataset", "mine.csv")
    assert cli("report", "--by", "main_topic", "--format", "json").json[0]["Main Topic"] == "sky"
