"""Back, reload and a copied address."""

import json
from pathlib import Path

import pytest

from tests.reporting.browser.traces import ON_SCREEN
from tests.server import prompt_of, solved

SHOWN = """() => [
    ...["run", "outcome", "search"].map((id) => document.getElementById(id).value),
    ...["count", "items", "map"].map((id) => document.getElementById(id).innerHTML),
    document.querySelector("dialog[open]")?.textContent,
]"""


expect = pytest.importorskip("playwright.sync_api").expect


def address_of(page):
    """Playwright's own `url` can lag behind a change that a script has made."""
    return page.evaluate("location.href")


@pytest.fixture
def page(imported, visit):
    """With the second run's unreadable replies chosen."""
    options = ("--surface", "words", "--limit", 12)
    imported("reports/good", lambda item: solved(prompt_of(item)), *options, model="good")
    imported("reports/poor & co", lambda item: "?" if item["form"] < "I" else None, *options, model="poor")
    manifest = Path("reports/poor & co/run.json")
    manifest.write_text(
        json.dumps(json.loads(manifest.read_text()) | {"name": "small", "condition": "terse"})
    )
    page = visit()
    page.select_option("#run", label="small (terse)")
    page.select_option("#outcome", "unreadable")
    page.fill("#search", "words")
    return page


def shows(page, expected):
    page.wait_for_function(
        f"(expected) => JSON.stringify(({SHOWN})()) === JSON.stringify(expected)", arg=expected
    )
    return True


def test_back_from_another_page_shows_the_run_that_the_boxes_name(page):
    before = page.evaluate(SHOWN)
    page.goto("about:blank")
    page.go_back()
    assert shows(page, before)


@pytest.mark.parametrize("opener", ["#items button", "button.cell"])
def test_an_open_item_survives_a_reload_and_back_closes_it(page, opener):
    closed = page.evaluate(SHOWN)
    page.click(opener)
    page.keyboard.press("ArrowRight")
    opened = page.evaluate(SHOWN)
    page.reload()
    assert shows(page, opened)
    page.go_back()
    assert shows(page, closed)
    page.go_forward()
    assert shows(page, opened)


def test_a_copied_address_opens_the_item_under_its_run_and_condition(page, visit):
    closed = page.evaluate(SHOWN)
    page.click("#items button")
    copy = visit(fragment="#" + address_of(page).partition("#")[2])
    assert shows(copy, page.evaluate(SHOWN))
    assert copy.locator("#item-run > *").all_text_contents() == ["small", "terse", "Run poor & co"]
    copy.go_back()
    assert shows(copy, closed)


def test_closing_items_and_following_links_leave_no_steps_to_go_back_through(page):
    address = address_of(page)
    for _ in range(3):
        page.click("#items button")
        page.wait_for_selector("dialog[open]")
        page.keyboard.press("Escape")
    expect(page).to_have_url(address)
    page.click("nav >> text=Items")
    assert address_of(page) == address
    page.go_back()
    assert address_of(page) == "about:blank"


def test_an_item_of_a_run_that_is_gone_is_not_shown_from_another(page):
    page.click("#items button")
    page.goto(address_of(page).replace("run=poor", "run=gone"))
    assert "run gone & co, which is not here" in page.text_content("#absent:not(:empty)")
    assert not page.is_visible("dialog")


def test_closing_an_item_that_a_link_opened_leaves_the_list_on_the_screen(cli, imported, screens):
    imported("reports/a", lambda _: "?", "--limit", 40)
    ids = [item["id"] for item in cli("items", "--limit", 40).lines]
    for fragment, row in ((f"#run=a&item={ids[15]}", 15), (f"#item={ids[-1]}", 0)):
        for page in screens(fragment):
            page.wait_for_function("() => history.state?.item")
            page.click("#close")
            page.wait_for_function("() => !history.state.item")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            expect(page.locator("#items button").nth(row)).to_be_focused()
            assert page.locator("#items button").nth(row).evaluate(ON_SCREEN)
