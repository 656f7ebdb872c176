import subprocess
import sys
from pathlib import Path

import pytest

BARBARA = ("All cats are animals.", "Every tabby is a cat", "all tabbies are animals")


def test_a_clash_is_told_step_by_step(cli):
    result = cli("verify", *BARBARA, "--task", "validity")
    assert result.code == 0
    for line in (
        "Valid: the conclusion follows.",
        "This is form AAA-1, known as Barbara.",
        'x is in cats, because x is in tabbies and statement 2 says "All tabbies are cats."',
        "Now x is both in animals and not in it",
    ):
        assert line in result.out


def test_a_world_is_shown_statement_by_statement(cli):
    said = cli("verify", "Some A are not B", "No B are C").out
    assert (
        "Satisfiable" in said
        and "Individual 1 is in A but outside B" in said
        and "B is disjoint from C" in said
    )


def test_the_reading_of_empty_terms(cli):
    statements = ("All unicorns are horses", "No unicorns are horses")
    assert "Unsatisfiable" in cli("verify", *statements).out
    assert "nobody in it" in cli("verify", *statements, "--empty-terms").out


def test_one_reply_is_judged(cli):
    Path("reply.txt").write_text(
        '{"diagram": [{"a": "cats", "b": "animals", "relation": "inside"}], "decision": "satisfiable"}'
    )
    said = cli("verify", *BARBARA, "--reply", "reply.txt").out
    assert "right_unexplained" in said and "does not relate tabbies and cats" in said


@pytest.mark.parametrize(
    "arguments", [["Cats like fish"], ["All cats are not dogs"], [BARBARA[0], "--reply", "nowhere"]]
)
def test_bad_input(cli, arguments):
    result = cli("verify", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1) and arguments[-1] in result.err


@pytest.mark.parametrize("arguments", [["--help"], ["verify", BARBARA[0]]])
def test_quick_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "syllobench", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported and not imported & {"openai", "pandas", "numpy", "torch", "jinja2", "httpx"}


def test_a_report_imports_nothing_that_only_asking_needs(cli):
    cli("run", "--model", "builtin/copy", "--limit", 4)
    command = [sys.executable, "-X", "importtime", "-m", "syllobench", "report"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "rich" in imported and not imported & {"syllobench.study", "openai", "pandas", "numpy", "jinja2"}
