"""The page in a real browser. Every test also checks that it makes no request and logs no error."""

import json
import shutil
from collections import Counter
from itertools import combinations, product
from math import dist
from pathlib import Path

import pytest

from syllobench.logic import RELATIONS
from tests.server import Server, chat, prompt_of, solved

sync_api = pytest.importorskip("playwright.sync_api", reason="The browser tests need playwright.")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="The browser tests need chromium on PATH.")

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = "</script><script>alert(1)</script><!--<img src=x onerror=alert(2)>{0}$&"
CIRCLES = """(drawing) => Object.fromEntries([...drawing.querySelectorAll("circle.set")].map((circle) => {
    const box = circle.getBBox();
    return [circle.textContent, [box.x + box.width / 2, box.y + box.height / 2, box.width / 2]];
}))"""


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def browser(server):
    """The server starts first, since its event loop cannot be set up while Playwright's is running."""
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def run(spawn):
    """In a process of its own, for the same reason."""

    def finish(*options):
        process = spawn("run", *options)
        _, errors = process.communicate()
        assert process.returncode == 0, errors

    return finish


@pytest.fixture
def visit(browser, cli):
    """Opens the report of everything under reports/."""
    context, trouble = browser.new_context(offline=True), []

    def open_report(width=1200):
        assert cli("report", "--output", "report.html").code == 0
        address, page = Path("report.html").resolve().as_uri(), context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_report
    context.close()
    assert not trouble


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
    assert "Not scored" in page.text_content(".claimed")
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
    page.keyboard.press("Escape")
    page.click('[data-run="0"]')
    assert page.input_value("#run") == "0"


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


def test_a_phone_never_scrolls_sideways_and_the_theme_follows_it(run, visit):
    run("--model", "builtin/copy", "--task", "chain", "--length", 12, "--limit", 8)
    run("--model", "builtin/copy", "--limit", 8)
    page = visit(width=340)
    page.click("summary")
    for run in ("0", "1"):
        page.select_option("#run", run)
        page.click("#items button")
        for element in ("html", "dialog"):
            assert page.eval_on_selector(element, "(one) => one.scrollWidth <= one.clientWidth")
        page.keyboard.press("Escape")

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light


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
    assert page.text_content(".gaps .name") == "</svg><img>"
    assert page.text_content(".run h3").strip() == HOSTILE
    assert page.text_content("#map-title") == "The problems"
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
