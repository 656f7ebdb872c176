"""Compound statements under `verify` and in datasets."""

import json
from pathlib import Path
from random import Random

import pytest

from syllobench.english.narration import narrate_trace
from syllobench.logic import sat, search, solve
from tests.logic.cases import random_compounds

CASES = [
    "Some A are B",
    "All A that are C are D",
    "No A that are C are D",
    "All A are C or D",
    "All B that are D are C",
]
ARGUMENTS = [
    {
        "premises": ["All a are b or c.", "All b are d.", "All c are d."],
        "conclusion": "All a are d.",
        "label": "valid",
    },
    {
        "premises": ["All a are b or c.", "All b are d."],
        "conclusion": "All a are d or non-c.",
        "label": "invalid",
    },
    {"premises": ["All a are b.", "All b are c."], "conclusion": "All a are c.", "label": "valid"},
]


def test_verify_explains_a_case_analysis(cli):
    assert cli("verify", *CASES).out.partition("Call them x.\n")[2].splitlines() == [
        "  x is in A.",
        "  x is in B.",
        "  Either x is in C or not. Suppose that x is in C.",
        '    x is in D, because x is in A and in C, and statement 2 says "All A that are C are D."',
        '    x is not in D, because x is in A and in C, and statement 3 says "No A that are C are D."',
        "    Now x is both in D and not in it, which is impossible.",
        "  So that supposition fails, and x is not in C.",
        '  x is in D, because x is in A and not in C, and statement 4 says "All A are C or D."',
        '  x is not in D, because x is in B and not in C, and statement 5 says "All B that are D are C."',
        "Now x is both in D and not in it, which is impossible.",
        "So they cannot all be true.",
    ]


def test_verify_explains_a_world_with_complements(cli):
    said = cli("verify", "Some non-A are non-B", "No A are B or C", "--empty-terms").said
    assert "individual 1 is in none of the terms" in said
    assert "Individual 1 is outside both A and B." in said
    assert "Nobody is in A and either in B or in C." in said


def test_any_refutation_can_be_told_with_a_line_for_each_step_and_clash():
    random = Random(0)
    for statements in (random_compounds(random, 7) for _ in range(500)):
        if trace := solve(statements).trace:
            closed = sum(step.by == "otherwise" for step in trace)
            assert len(list(narrate_trace(statements, trace))) == len(trace) + closed + 2


def test_verify_says_when_there_are_too_many_cases_to_write(cli, monkeypatch):
    monkeypatch.setattr(search, "EFFORT", 1)
    said = cli("verify", *CASES).said
    assert "Unsatisfiable" in said and "too many cases to write out" in said


def test_verify_refuses_what_is_too_hard_to_decide(cli, monkeypatch):
    monkeypatch.setattr(sat, "CONFLICTS", 1)
    rows = cli("items", "--task", "sorites", "--terms", 100, "--pairs", 1).lines
    result = cli("verify", *rows[0]["statements"], "--empty-terms")
    assert result.code == 2 and "too hard to decide" in result.err


def test_verify_takes_1000_statements(cli):
    steps = [f"All T{n} that are B are T{n + 1}" for n in range(998)]
    assert "Unsatisfiable" in cli("verify", "Some T0 are B", *steps, "No T998 are B or C").out
    assert "Satisfiable" in cli("verify", "Some T0 are B", *steps, "No T998 are C").out


@pytest.mark.parametrize("task", ["validity", "satisfiability"])
@pytest.mark.parametrize("reading", [(), ("--empty-terms",)])
def test_a_compound_dataset_is_asked_with_its_rules_and_explained(cli, task, reading):
    Path("rows.json").write_text(json.dumps(ARGUMENTS))
    options = ("--dataset", "rows.json", "--task", task, *reading)
    for row in cli("items", *options).lines:
        prompt = row["messages"][0]["content"]
        assert row["explain"] == "individuals" and '"otherwise"' in prompt and '"non-X" is' in prompt
        assert ('- 0, with "member": true' in prompt) == (not reading)
    cli("run", *options, "--model", "builtin/solver", "--out", "run")
    (row,) = cli("report", "run", "--format", "json").json
    assert row["right_explained"] == 3


def test_a_plain_task_takes_no_supposition(cli):
    steps = [
        ("A", True, 1),
        ("B", True, "suppose"),
        ("B", False, 2),
        ("B", False, "otherwise"),
        ("B", True, 1),
    ]
    trace = [dict(zip(("term", "member", "by"), step, strict=True)) for step in steps]
    Path("reply").write_text(json.dumps({"trace": trace, "decision": "unsatisfiable"}))
    assert "(malformed)" in cli("verify", "Some A are B", "No A are B", "--reply", "reply").out
    assert "right_explained" in cli("verify", "Some A are B", "No A are B or C", "--reply", "reply").out


def test_a_world_is_told_without_double_negatives(cli):
    said = cli("verify", "All A are B or C", "All non-A are B", "No A that are B are C", "No D are D'").said
    for where in ("in A but outside both B and C", "outside both A and B", "in each of A, B and C"):
        assert f"Nobody is {where}." in said
