"""Finding items, by search and by filter."""

import json
from pathlib import Path

import pytest

from tests.reporting.browser.traces import ON_SCREEN
from tests.server import prompt_of, unexplained

expect = pytest.importorskip("playwright.sync_api").expect


def test_search_finds_statements_names_and_replies(imported, visit):
    imported("reports/a", lambda item: f"\u732b says\n{item['form'][::-1]}", "--surface", "symbols")
    page = visit()
    for sought, first, count in (
        ("no m are p. some s are m. some s are not p", "EIO-1", 1),
        ("bocardo", "OAO-3", 1),
        ("OAO-3 (Bocardo)", "OAO-3", 1),
        ("aai-", "AAI-1", 4),
        ("\u732b SAYS 2-OEA", "AEO-2", 1),
    ):
        page.fill("#search", sought)
        assert page.text_content("#count") == f"{count} of 256 items"
        assert page.text_content("#items b").startswith(first)


def test_a_hit_is_found_however_it_is_spelled_and_is_marked_and_scrolled_to(imported, screens):
    written = {
        "can't be": "can\u2019t be",
        "istanbul": "\u0130stanbul",
        "\u03bb\u03bf\u03b3\u03bf\u03c2": "\u039b\u039f\u0393\u039f\u03a3",
        "two lines": "two\r\n  lines",
    }
    replies = iter(written.values())
    imported("reports/a", lambda _: "Let me see.\n" * 2000 + f"{next(replies)}\u0394 and on", "--limit", 4)
    for page in screens():
        for sought, text in written.items():
            page.fill("#search", sought)
            assert page.text_content("#count") == "1 of 4 items"
            assert page.text_content("#items mark") == text.replace("\r", "")
            page.click("#items button")
            assert page.text_content(".reply mark") == text.replace("\r", "")
            assert page.locator(".reply mark").evaluate(
                "(mark) => { const { x, y } = mark.getClientRects()[0];"
                "return document.elementFromPoint(x + 3, y + 3) === mark }"
            )
            page.keyboard.press("Escape")


def test_a_hit_is_marked_across_the_terms_of_statements(imported, screens):
    imported("reports/a", lambda _: "?", "--surface", "symbols")
    for page in screens("#search=are+p.+some+s"):
        page.click("#items button")
        marks = page.locator(".statements mark")
        assert " ".join(marks.all_text_contents()).split() == ["are", "P", ".", "Some", "S"]
        assert marks.first.evaluate(ON_SCREEN)


def test_every_tag_is_a_filter(imported, visit):
    imported("reports/a", lambda _: "?", "--task", "conclusion", "--surface", "meaningful", "--samples", 2)
    imported("reports/b", lambda _: "?", "--task", "sorites", "--terms", 6, "--terms", 10, "--pairs", 2)
    page = visit()
    page.select_option("#tag-belief", "unbelievable")
    page.select_option("#tag-sample", "2")
    assert page.text_content("#count") == "64 of 256 items"
    places = page.eval_on_selector_all(
        "button.cell", "all => all.map(one => [one.offsetLeft, one.offsetTop])"
    )
    assert [len(set(along)) for along in zip(*places, strict=True)] == [16, 4]
    page.select_option("#run", "1")
    page.get_by_label("Size").select_option("10")
    assert page.text_content("#count") == "4 of 8 items"


def test_no_value_of_a_filter_is_clipped(imported, screens):
    sources = [f"A long collection of arguments about animals and their keepers, volume {n}" for n in (1, 2)]
    row = {"premises": ["All cats are pets", "All pets are animals"], "conclusion": "Some cats are animals"}
    Path("rows.jsonl").write_text("".join(json.dumps(row | {"source": one}) + "\n" for one in sources))
    imported("reports/a", lambda item: unexplained(prompt_of(item)), "--dataset", "rows.jsonl")
    fits = """(box) => {
        const [pen, width] = [new OffscreenCanvas(1, 1).getContext("2d"), box.clientWidth];
        pen.font = getComputedStyle(box).font || "14px sans-serif";
        return pen.measureText(box.selectedOptions[0].text).width + 30 < width;
    }"""
    for page in screens():
        page.select_option("#outcome", "right_unexplained")
        page.select_option("#tag-source", sources[1])
        assert page.eval_on_selector("#outcome", fits)
        assert page.inner_text("#chosen button >> nth=1") == f"source: {sources[1]}"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.click("#chosen button >> nth=1")
        assert page.text_content("#count") == "2 of 2 items"


def test_a_choice_that_a_run_lacks_is_removed_aloud_and_for_good(imported, screens):
    imported("reports/a", lambda item: "?" if item["surface"] == "words" else None, "--limit", 8, model="a")
    imported("reports/b", lambda _: '{"decision": "satisfiable"}', "--limit", 8, model="b")
    for page in screens("#run=a&fault=no_decision"):
        assert page.text_content("#count") == "2 of 8 items"
        page.select_option("#run", label="b")
        expect(page.locator("#absent")).to_contain_text("fault \u201cno_decision\u201d")
        assert "fault" not in page.evaluate("location.hash")
        page.select_option("#run", label="a")
        expect(page.locator("#absent")).to_be_hidden()
        assert page.text_content("#count") == "8 of 8 items"


def test_a_suites_items_are_filtered_by_part_variation_and_fault(cli, run, screens):
    run("--suite", "quick", "--model", "builtin/copy", "--model", "builtin/random")
    rows = cli("report", "--items", "--format", "json").json
    rows = [row for row in rows if (row["model"], row["part"]) == ("builtin/random", "variations")]
    wanted = next(row for row in rows if row["variation"] != "plain" and row["fault"])
    count = sum((row["variation"], row["fault"]) == (wanted["variation"], wanted["fault"]) for row in rows)
    for page in screens():
        assert page.locator("#run option").all_text_contents() == ["builtin/copy", "builtin/random"]
        page.select_option("#part", label="variations")
        page.select_option("#run", label="builtin/random")
        expect(page.locator("#count")).to_have_text(f"{len(rows)} of {len(rows)} items")
        page.select_option("#variation", wanted["variation"])
        page.select_option("#fault", wanted["fault"])
        expect(page.locator("#count")).to_have_text(f"{count} of {len(rows)} items")
