import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import syllobench

COMMANDS = ["run", "report", "show", "compare", "check", "history", "horizon", "items", "score", "verify"]


def test_every_command_has_an_example_that_works(cli, server):
    assert re.findall(r"^  (\w+)  ", cli("--help").out.partition("Commands:")[2], re.M) == [
        *COMMANDS,
        "euler",
    ]
    items = syllobench.make_items(surface="random", limit=4)
    Path("replies.jsonl").write_text("\n".join(json.dumps({"id": item.id, "reply": ""}) for item in items))
    for command in COMMANDS:
        examples = re.findall(rf"^  syllobench ({command} [^>\n]*)", cli(command, "--help").out, re.M)
        assert examples
        for example in examples:
            words = shlex.split(re.sub(r"http://\S+", server.url, example))
            assert cli(*words).code == 0, example


def test_options_are_grouped_and_subjects_named(cli):
    sections = dict(re.findall(r"^(\w[^\n:]*):\n(.*?)(?=^\S|\Z)", cli("check", "--help").out, re.M | re.S))
    for heading, word in [
        ("Main options", "--model"),
        ("How the model is asked", "--shots"),
        ("Money", "--price"),
        ("Alerts", "--webhook"),
    ]:
        assert f"\n  {word} " in f"\n{sections[heading]}"
    assert "builtin/atmosphere" in sections["Built-in subjects, which need no server"]


def test_the_version(cli):
    assert cli("--version") == (0, f"syllobench {syllobench.__version__}\n", "")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("hi", "history"),
        ("run --base", "--base-url"),
        ("run --task con", "conclusion"),
        ("run --model builtin/co", "builtin/copy"),
    ],
)
def test_a_shell_can_complete(typed, offered, monkeypatch):
    monkeypatch.setenv("_SYLLOBENCH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"syllobench {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    result = subprocess.run([sys.executable, "-m", "syllobench"], capture_output=True, text=True, check=True)
    assert offered in result.stdout.split()
