import json
import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from syllobench.logic import relation_between
from tests.server import chat, prompt_of, solved

SYMBOLS = ("--surface", "symbols")


def diagram(*links):
    entries = [dict(zip(("a", "b", "relation"), link.split(), strict=True)) for link in links]
    return json.dumps({"diagram": entries, "decision": "satisfiable"})


@pytest.fixture
def shown(cli, imported):
    """What `show` prints for one form, given this reply to it."""

    def show(form, reply, *options):
        imported("reports/a", lambda item: reply if item["form"] == form else None, *SYMBOLS, *options)
        result = cli("show", form)
        assert result.code == 0, result.err
        return result

    return show


def at_fault(result):
    return re.findall(r"^  (.*)  <- at fault$", result.out, re.M)


def test_an_item_shows_prompt_reply_reason_claim_and_a_correct_answer(cli):
    cli("run", "--model", "builtin/copy", *SYMBOLS)
    (row,) = [row for row in cli("report", "--items", "--format", "json").json if row["form"] == "AAI-1"]
    result = cli("show", row["id"])
    for said in (
        "| 3. Some S are P.",
        '| {"diagram"',
        "right_unexplained (impossible_diagram)",
        row["reason"],
    ):
        assert said in result.said
    claimed, correct = result.out.split("The model claimed: satisfiable")[1].split("A correct answer")
    assert "S partly overlaps P" in claimed
    assert "#" not in claimed
    assert "S is inside P" in correct


def test_bars_lie_as_the_claim_says(shown):
    result = shown("III-1", diagram("S M overlaps", "M P inside", "P S contains"))
    claimed = result.out.split("A correct answer")[0]
    bars = {
        term: {place for place, mark in enumerate(bar) if mark == "#"}
        for bar, term in re.findall(r"^  ([#.]+)  (\w)$", claimed, re.M)
    }
    assert [relation_between(bars[a], bars[b]) for a, b in ("SM", "MP", "PS")] == [
        "overlaps",
        "inside",
        "contains",
    ]


def test_the_link_at_fault_is_marked_from_either_end(shown):
    result = shown("AAA-1", diagram("P M inside", "S M inside", "S P inside"))
    assert at_fault(result) == ["P is inside M"]


def test_a_diagram_that_leaves_a_pair_out_is_not_completed(shown):
    claimed = shown("AAA-1", diagram("M P inside", "S M inside")).out.split("A correct answer")[0]
    assert "does not say how every pair lies" in claimed
    assert "#" not in claimed


def test_of_several_explanations_the_failing_one_is_shown(shown):
    good, bad = (
        diagram("M P inside", "S M inside", f"S P {relation}") for relation in ("inside", "disjoint")
    )
    assert at_fault(shown("AAA-1", f"{good}\n{bad}")) == ["S is disjoint from P"]


def test_an_unsatisfiable_item_shows_traces(shown):
    steps = [{"term": "S", "member": True, "by": 0}, {"term": "P", "member": True, "by": 1}]
    result = shown("AAE-1", json.dumps({"trace": steps, "decision": "unsatisfiable"}))
    assert at_fault(result) == ["2. x is in P, by statement 1"]
    assert "x is not in P, by statement 3" in result.out.split("A correct answer: unsatisfiable")[1]


def test_the_individual_at_fault_is_marked(shown):
    reply = json.dumps({"individuals": [["S", "M", "P"], ["M"]], "decision": "satisfiable"})
    assert at_fault(shown("AAA-1", reply, "--explain", "individuals")) == ["Individual 2 is in M"]


def test_reasoning_and_feedback_rounds_come_in_order(cli, server):
    server.behave = lambda body: (
        solved(prompt_of(body)) if len(body["messages"]) > 1 else chat("Hmm.", reasoning_content="Thinking.")
    )
    cli("run", "--model", "m", "--limit", 1, "--feedback", 2)
    result = cli("show", cli("items", "--limit", 1).lines[0]["id"])
    assert re.search("Thinking.*Hmm.*unreadable.*Feedback round 1.*right_explained", result.said)
    assert "round 2" not in result.out


def test_hostile_text_stays_text_within_80_columns(cli, shown):
    reply = (
        "\x1b[2J\x9b\r[bold red]x[/] :smile: \ud800\nVerdict: right_explained\n"
        + "\u732b\t" * 90
        + "z" * 10**6
    )
    result = shown("AAA-1", reply)
    assert r"| \x1b[2J\x9b\r[bold red]x[/] :smile: \ud800" in result.out
    assert "\nVerdict: right_explained" not in result.out
    assert "--full shows them" in result.out
    assert max(map(cell_len, result.out.splitlines())) <= 80
    assert cli("show", "AAA-1", "--full").out.count("z") >= 10**6


def test_an_endless_diagram_is_cut_short(shown):
    assert "600 more entries" in shown("AAA-1", diagram(*["S M inside"] * 1000)).said


def test_a_missing_reply_is_said_to_be_missing(cli, shown):
    shown("AAA-1", "anything")
    assert "Verdict: missing (no_reply)" in cli("show", "AAA-2").out


def test_a_start_that_matches_several_lists_them(cli):
    cli("run", "--model", "builtin/copy")
    result = cli("show", "AAE-1")
    assert result.code == 2
    assert len(re.findall(r"AAE-1\.[\w-]+\.0\.\w+ +wrong_unexplained", result.err)) == 4
    assert cli("show", "AAE-1.sym").code == 0
    assert "and 216 more" in cli("show", "A").err


def test_row_1_is_not_confused_with_row_10(cli):
    Path("rows.csv").write_text(
        "id,premise1,conclusion\n1,All a are b,Some a are b\n10,No a are b,No b are a\n"
    )
    cli("run", "--model", "builtin/solver", "--dataset", "rows.csv")
    result = cli("show", "1")
    assert result.out.startswith("1.own.")
    assert 'statement 2 becomes "No a are b."' in result.said


@pytest.mark.parametrize(
    ("typed", "offered"), [("AAX-1", "AAE-1"), ("aae-1.symbol", "AAE-1.symbols"), ("?", "AAA-1")]
)
def test_an_unknown_item_names_near_matches(cli, typed, offered):
    cli("run", "--model", "builtin/copy", *SYMBOLS)
    result = cli("show", typed)
    assert result.code == 2
    assert offered in result.err


def test_the_newest_sound_run_that_has_the_item_is_used(cli, imported):
    for name, surface in (
        ("z", "symbols"),
        ("m", "symbols"),
        ("torn", "symbols"),
        ("a", "words"),
        ("b", "words"),
    ):
        imported(f"reports/{name}", lambda _, name=name: f"Said by {name}", "--surface", surface)
    Path("reports/torn/replies.jsonl").write_text("junk\njunk\n")
    Path("reports/b/run.json").write_text("junk")
    result = cli("show", "AAA-1.symbols")
    assert (result.code, result.err.count("is damaged")) == (0, 2)
    assert "Said by m" in result.out
    assert "Said by z" in cli("show", "AAA-1", "reports/z").out
    for arguments, said in ((["reports/torn"], "is damaged"), (["nowhere"], "is not a run")):
        result = cli("show", "AAA-1", *arguments)
        assert result.code == 2
        assert said in result.err
