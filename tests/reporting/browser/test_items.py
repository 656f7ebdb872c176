"""The map, the list and an open item."""

import json
from collections import Counter
from itertools import combinations, pairwise, product
from math import dist
from pathlib import Path

from syllobench.logic import RELATIONS
from tests.reporting.browser.traces import ON_SCREEN, SORITES, late_fault
from tests.server import chat, error, prompt_of, solved

HOSTILE = "</script><script>alert(1)</script><!--<img src=x onerror=alert(2)>$&{0}"
CIRCLES = """(drawing) => Object.fromEntries([...drawing.querySelectorAll("circle.set")].map((circle) => {
    const box = circle.getBBox();
    return [circle.textContent, [box.x + box.width / 2, box.y + box.height / 2, box.width / 2]];
}))"""


def lies(one, other):
    apart = dist(one[:2], other[:2])
    if one == other:
        return "equal"
    if apart < abs(one[2] - other[2]):
        return "inside" if one[2] < other[2] else "contains"
    return "overlaps" if apart < one[2] + other[2] else "disjoint"


def drawings(page, side):
    return page.eval_on_selector_all(f".{side} .euler", f"(all) => all.map({CIRCLES})")


def diagram(*links, decision="satisfiable"):
    entries = [dict(zip(("a", "b", "relation"), link, strict=True)) for link in links]
    return json.dumps({"diagram": entries, "decision": decision})


def open_form(page, form):
    page.keyboard.press("Escape")
    page.click(f'[data-form="{form}"]')


def test_all_125_claims_are_drawn_truly_and_the_54_possible_ones_as_one_picture(imported, visit):
    pairs, triples = list(combinations("SMP", 2)), list(product(RELATIONS, repeat=3))
    claims = iter(triples)

    def claim(_):
        return diagram(*[(*pair, relation) for pair, relation in zip(pairs, next(claims), strict=True)])

    imported("reports/a", claim, "--surface", "symbols", "--limit", 125)
    page = visit()
    page.click("#items button")
    every = page.evaluate(f"""() => Array.from({{length: 125}}, () => {{
        const drawn = [...document.querySelectorAll(".claimed .euler")].map({CIRCLES});
        document.getElementById("next").click();
        return drawn;
    }})""")
    assert Counter(map(len, every)) == {1: 54, 3: 71}
    for triple, drawn in zip(triples, every, strict=True):
        pictures = drawn * 3 if len(drawn) == 1 else drawn
        assert tuple(lies(one[a], one[b]) for one, (a, b) in zip(pictures, pairs, strict=True)) == triple


def test_an_item_shows_its_prompt_reply_reason_and_a_correct_answer(cli, run, visit):
    run("--model", "builtin/copy", "--surface", "symbols")
    items = {item["form"]: item for item in cli("items", "--surface", "symbols").lines}
    rows = {row["form"]: row for row in cli("report", "--items", "--format", "json").json}
    page = visit()
    assert page.locator("button.cell").count() == 256
    assert page.locator("button.cell.clash").count() == 24

    open_form(page, "AAI-1")
    assert page.text_content("pre.prompt") == items["AAI-1"]["messages"][0]["content"]
    assert json.loads(page.text_content("pre.reply"))["decision"] == "satisfiable"
    assert page.text_content(".reason") == rows["AAI-1"]["reason"]
    assert page.locator(".claimed .faulty").count() == len(drawings(page, "claimed")) == 3
    (correct,) = drawings(page, "correct")
    assert {lies(correct[a], correct[b]) for a, b in ("SM", "MP", "SP")} <= {"inside", "equal"}

    open_form(page, "AAE-1")
    assert "No sets can lie like this" in page.text_content(".claimed")
    assert not drawings(page, "correct")
    assert "x is not in P, by statement 3" in page.text_content(".correct")


def test_filters_agree_with_the_scores(cli, run, visit):
    run("--model", "builtin/copy", "--model", "builtin/random", "--limit", 300)
    rows = [
        row for row in cli("report", "--items", "--format", "json").json if row["model"] == "builtin/random"
    ]
    page = visit()
    page.select_option("#run", label="builtin/random")
    for name, value in (("outcome", "right_unexplained"), ("surface", "words"), ("fault", "false_statement")):
        page.select_option(f"#{name}", value)
        rows = [row for row in rows if row[name] == value]
        assert page.text_content("#count") == f"{len(rows)} of 300 items"
        assert page.locator("button.cell").count() == len({row["form"] for row in rows})
    page.fill("#search", rows[-1]["id"])
    page.click("#items button")
    assert rows[-1]["id"] in page.text_content("#item-title")
    assert page.locator("[data-run]:visible").text_content().count("builtin/random")


def test_the_keyboard_reaches_every_item(run, visit):
    run("--model", "builtin/copy", "--surface", "words", "--surface", "random")
    page = visit()
    page.focus("#search")
    for key in ("Tab", "ArrowRight", "ArrowDown", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert page.text_content("#item-title").startswith("AEE-1.random")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.dataset.form") == "AEE-1"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.dataset.form") == "AAA-2"
    page.press("#more", "Enter")
    assert page.locator("#items button").count() == 40


def test_chains_are_shown_pair_by_pair(cli, run, visit):
    options = ("--task", "chain", "--length", 4, "--length", 9, "--limit", 24)
    run("--model", "builtin/solver", *options)
    row = next(
        row
        for row in cli("report", "--items", "--format", "json").json[::-1]
        if row["answer"] == "satisfiable"
    )
    page = visit()
    assert page.locator("#map h3").all_text_contents() == ["4 statements", "9 statements"]
    open_form(page, row["form"])
    links = json.loads(page.text_content("pre.reply"))["diagram"]
    for link, drawn in zip(links, drawings(page, "claimed"), strict=True):
        assert lies(drawn[link["a"]], drawn[link["b"]]) == link["relation"]


def test_individuals_reasoning_and_feedback_rounds_are_shown(run, server, visit):
    def behave(body):
        if len(body["messages"]) > 1:
            return solved(prompt_of(body))
        return chat('{"individuals": [["S"], []], "decision": "invalid"}', reasoning_content="Let me think.")

    server.behave = behave
    options = ("--task", "validity", "--empty-terms", "--surface", "symbols", "--limit", 1, "--feedback", 2)
    run("--model", "m", "--base-url", server.url, *options)
    page = visit()
    page.click("#items button")
    assert page.text_content("#feedback").endswith("Put right in round 1 (1)")
    assert page.locator(".verdict .outcome").all_text_contents()[1:] == ["Right, and explained"]
    assert page.text_content("pre.reasoning") == "Let me think."
    assert page.text_content("pre.feedback") == server.bodies[-1]["messages"][-1]["content"]
    assert (
        page.locator(".claimed")
        .first.locator("li")
        .all_text_contents()[1]
        .startswith("Individual 2 is in no term")
    )
    assert "Suppose the conclusion is false" in page.text_content("#item-body")


def test_hostile_text_stays_text(imported, visit):
    row = {
        "id": HOSTILE,
        "premises": ["All cats are pets"],
        "conclusion": "Some cats are pets",
    }
    Path("rows.jsonl").write_text(json.dumps(row))
    reply = diagram((HOSTILE, "\x1b[2j", "inside")) + f" {HOSTILE}\x1b[31m\ud800" + "junk" * 250_000
    imported(
        "reports/<i>a", lambda _: reply, "--dataset", "rows.jsonl", "--task", "satisfiability", model=HOSTILE
    )
    # No dataset may have such terms, but a run folder can come from anyone.
    stored = Path("reports/<i>a/items.jsonl")
    stored.write_text(stored.read_text().replace("cats", "<b>cats").replace('"own"', '"</svg><img>"'))
    page = visit()
    assert page.text_content(".lead tbody th") == "</svg><img>"
    assert page.text_content("h1").startswith(HOSTILE)
    page.click("button.cell")
    assert page.text_content(".statements li") == "All <b>cats are pets."
    assert HOSTILE in page.text_content(".claimed")
    assert f"{HOSTILE}\\x1b[31m\\ud800junk" in page.text_content("pre.reply")
    page.click("text=Show all")
    assert page.text_content("pre.reply").count("junk") == 250_000
    assert page.locator("img, script:not([type])").count() == 0


def test_a_run_with_missing_replies_still_opens(imported, visit):
    replies = iter(["", None, '{"diagram": 7, "decision": "satisfiable"}'])
    imported("reports/a", lambda _: next(replies), "--limit", 3)
    page = visit()
    page.click("#items button")
    for said in ("No explanation could be read.", "There is no reply.", "not in the form that was asked for"):
        assert said in page.text_content(".claimed")
        page.click("#next")


def test_a_selection_dragged_out_of_an_item_leaves_it_open(imported, visit):
    imported("reports/a", lambda _: "?", "--limit", 1)
    page = visit()
    page.click("#items button")
    page.hover(".reason")
    page.mouse.down()
    page.mouse.move(5, 300)
    page.mouse.up()
    assert page.is_visible("dialog")
    page.mouse.click(5, 300)
    assert not page.is_visible("dialog")


def test_a_long_impossible_diagram_leads_with_two_pairs(imported, visit):
    terms = [f"{letter}s" for letter in "bcdefghjklmnpqrtvwxz"]
    nested = list(pairwise(terms))
    row = {"premises": [f"All {a} are {b}" for a, b in nested], "conclusion": "Some bs are zs"}
    Path("rows.jsonl").write_text(json.dumps(row))
    reply = diagram(*[(a, b, "inside") for a, b in nested], ("bs", "zs", "overlaps"))
    imported("reports/a", lambda _: reply, "--dataset", "rows.jsonl", "--task", "satisfiability")
    page = visit()
    page.click("#items button")
    assert page.locator(".claimed li:visible > span").all_text_contents() == [
        "bs partly overlaps zs",
        "bs is inside zs, by way of 19 pairs",
    ]
    page.click("text=All 20 entries")
    assert page.locator(".involved:visible").count() == 20


def test_a_trace_of_5000_steps_opens_at_its_fault_beside_the_statement(imported, visit):
    imported("reports/a", late_fault, *SORITES)
    page = visit(fragment="#fault=unsound_step")
    page.set_viewport_size({"width": 390, "height": 600})
    page.click("#items button")
    faulty = page.locator(".claimed .faulty")
    assert faulty.text_content().startswith("4901. ")
    assert faulty.locator(".cited").text_content() == page.text_content(".statements li >> nth=1")
    assert faulty.evaluate(ON_SCREEN)
    page.click('[data-place="4899"] > .fold')
    assert not faulty.count()
    page.click('[data-place="4899"] > .fold')
    indents = [page.locator(f'[data-place="{place}"] > span').bounding_box()["x"] for place in (4899, 4900)]
    assert indents[0] < indents[1]


def test_a_step_is_shown_beside_the_denial_that_it_cites(imported, visit):
    imported("reports/a", lambda item: solved(prompt_of(item)), "--task", "validity", "--surface", "symbols")
    page = visit()
    open_form(page, "AAA-1")
    assert page.text_content(".statements li >> nth=2") == "All S are P."
    assert page.text_content(".claimed li:has-text('statement 3') .cited") == "Some S are not P."


def test_a_row_as_written_is_shown_in_its_own_words(imported, visit):
    text = "\u3059\u3079\u3066\u306e\u732b\u306f {0} \u3060\u3002"
    Path("rows.json").write_text(json.dumps([{"id": "r", "syllogism": text, "validity": True}]))
    imported("reports/a", lambda _: '{"decision": "valid"}', "--dataset", "rows.json", "--as-written")
    page = visit()
    page.click("#items button")
    assert text in page.text_content(".statements")
    assert page.text_content(".verdict .outcome") == "Right"


def test_a_tag_means_one_term_in_every_drawing(imported, screens):
    premises = ["All cats are carnivores", "All carnivores are cattle", "No cattle are pets"]
    Path("rows.jsonl").write_text(json.dumps({"premises": premises, "conclusion": "Some pets are cats"}))
    reply = diagram(("cats", "pets", "equal"), ("carnivores", "cats", "inside"), ("pets", "cattle", "inside"))
    imported("reports/a", lambda _: reply, "--dataset", "rows.jsonl", "--task", "satisfiability")
    for page in screens():
        page.click("#items button")
        tags = page.locator(".claimed .tag text").all_text_contents()
        terms = page.locator(".claimed li .term")
        assert len(set(zip(tags, terms.all_text_contents(), strict=True))) == len(set(tags)) == 4
        assert [term.get_attribute("data-tag") for term in terms.all()] == tags


def test_only_an_argument_has_its_conclusion_marked(imported, screens):
    for task in ("satisfiability", "validity"):
        imported(f"reports/{task}", lambda _: "?", "--task", task, "--surface", "symbols", "--limit", 1)
    for page in screens("#run=validity"):
        page.click("#items button")
        last = page.locator(".statements li").last
        assert last.evaluate("one => getComputedStyle(one, '::after').content") == '"conclusion"'
        assert page.locator(".conclusion").count() == 1
    for page in screens("#run=satisfiability"):
        page.click("#items button")
        assert page.is_visible(".statements")
        assert not page.locator(".conclusion").count()


def test_a_trace_with_no_clash_opens_at_its_end(imported, screens):
    reply = {"trace": [{"term": "S", "member": True, "by": 0}] * 400, "decision": "unsatisfiable"}
    imported("reports/a", lambda _: json.dumps(reply), "--surface", "symbols", "--limit", 1)
    for page in screens("#fault=no_clash"):
        page.click("#items button")
        assert "ends here, with no clash" in page.text_content(".faulty")
        assert page.locator(".faulty").evaluate(ON_SCREEN)
        assert page.locator('.claimed [data-place="399"]').evaluate(ON_SCREEN)


def test_a_diagram_is_shown_though_the_decision_calls_for_a_trace(imported, screens):
    reply = diagram(*[(*pair, "inside") for pair in ("SM", "MP", "SP")], decision="valid")
    imported("reports/a", lambda _: reply, "--task", "validity", "--surface", "symbols")
    for page in screens():
        open_form(page, "AAA-1")
        assert "could be read" not in page.text_content(".claimed")
        assert 'calls for "trace"' in page.text_content(".claimed")
        (drawn,) = drawings(page, "claimed")
        assert lies(drawn["S"], drawn["P"]) == "inside"


def test_a_variation_shows_its_statements_as_they_were_asked(cli, imported, screens):
    options = ("--task", "validity", "--surface", "symbols", "--limit", 1, "--vary", "all")
    imported("reports/a", lambda _: "?", *options)
    prompts = {item["variation"]: prompt_of(item) for item in cli("items", *options).lines}
    as_asked = """(all) => all.map((one, place) =>
        `${place + 1}. ${one.textContent.replace(one.querySelector("small")?.textContent, "").trim()}`)"""
    for page in screens():
        for variation in ("plain", "order", "distractors", "wording", "ja", "suggestion"):
            page.keyboard.press("Escape")
            page.select_option("#variation", variation)
            page.click("#items button")
            lines = page.eval_on_selector_all(".statements li", as_asked)
            assert len(lines) == (5 if variation == "distractors" else 3)
            assert "\n".join(lines) in prompts[variation]
        assert page.text_content(".statements.written") in prompts["suggestion"]
        assert page.text_content(".statements.written") not in prompts["plain"]


def test_a_missing_round_of_feedback_is_seen_and_filtered(run, server, screens):
    def behave(body):
        if len(body["messages"]) == 1:
            return "?"
        return error(400) if "1. All" in prompt_of(body) else None

    server.behave = behave
    options = ("--surface", "symbols", "--limit", 8, "--feedback", 1, "--concurrency", 1)
    run("--model", "m", "--base-url", server.url, *options, code=3)
    for page in screens():
        assert "missing a round of feedback" in page.inner_text(".lead")
        page.select_option("#feedback", "Round 1 is missing")
        assert "Still wrong" not in page.text_content("#feedback")
        assert "Round 1 is missing" in page.inner_text("#items button")
        page.click("#items button")
        assert page.locator(".verdict .outcome").all_text_contents() == ["Unreadable", "Missing"]
        assert page.inner_text(".attempt + .attempt h3") == "Feedback round 1"
