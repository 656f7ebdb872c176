import json
import re
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from rich.cells import cell_len

from syllobench.evidence.diagram import DIAGRAM
from syllobench.logic import RELATIONS, Link, check_diagram, realise, relation_between
from tests.reporting.browser.traces import SORITES, late_fault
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


def test_a_late_fault_is_shown_with_the_statement_that_it_cites(cli, imported):
    imported("reports/a", late_fault, *SORITES)
    row = cli("report", "--items", "--format", "json").json[0]
    (item,) = [item for item in cli("items", *SORITES).lines if item["id"] == row["id"]]
    result = cli("show", row["id"])
    assert f"4901. x is in T6, by statement 2 <- at fault Statement 2: {item['statements'][1]}" in result.said
    assert "earlier entries" in result.out
    assert f"First fault: {row['fault_kind']}, at step 4901 of 5000." in result.said
    assert "earlier entries" not in cli("show", row["id"], "--full").out


def test_a_cited_statement_is_the_denial_of_the_conclusion(shown):
    reply = json.dumps({"trace": [{"term": "M", "member": True, "by": 3}], "decision": "valid"})
    assert "Statement 3: Some S are not P." in shown("AAA-1", reply, "--task", "validity").out


def test_a_long_impossible_diagram_leads_with_its_few_telling_pairs(cli):
    cli("run", "--model", "builtin/copy", "--task", "chain", "--length", 20, "--limit", 16, *SYMBOLS)
    rows = cli("report", "--items", "--format", "json").json
    row = max(rows, key=lambda row: (row["reason"] or "").count(";"))
    result = cli("show", row["id"])
    assert len(at_fault(result)) <= 4 < result.out.count("<- involved") == row["reason"].count(";") + 1


def test_the_telling_pairs_stand_for_the_whole_clash_and_cannot_hold_together():
    random, impossible = Random(0), 0
    for _ in range(300):
        terms = list("abcdefgh"[: random.randint(5, 8)])
        relations = random.choices(RELATIONS, weights=(12, 1, 1, 1, 3), k=len(terms))
        links = [Link(*pair, how) for pair, how in zip(pairwise([*terms, "a"]), relations, strict=True)]
        statements = [link.statements()[0] for link in links]
        if not (fault := check_diagram(statements, links)):
            continue
        impossible += 1
        (view,) = DIAGRAM.views(statements, links, fault.at)
        gist = [Link(*entry.terms, entry.relation) for entry in view.gist]
        assert realise(gist) is None
        assert sum(int((re.findall(r"of (\d+)", one.wording) or [1])[0]) for one in view.gist) == len(
            fault.at
        )
    assert impossible > 100


def test_worked_examples_wait_for_full(cli, shown):
    result = shown("AAA-1", "?", "--shots", 4, "--system", "Be brief.")
    assert "| Be brief." in result.out
    assert "Worked examples sent before the prompt: 4" in result.out
    assert "as the assistant" not in result.out
    assert cli("show", "AAA-1", "--full").out.count("as the assistant") == 4


def test_a_decision_alone_is_just_right(shown):
    assert "Verdict: right\n" in shown("AAA-1", '{"decision": "satisfiable"}', "--explain", "none").out
