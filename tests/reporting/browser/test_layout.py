"""The page on a phone and on a desk."""

import pytest

from tests.server import prompt_of, solved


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


@pytest.mark.parametrize("width", [390, 1280])
def test_two_runs_are_on_the_first_screen_and_no_column_is_cut_off(imported, visit, width):
    for model in ("first", "second"):
        imported(f"reports/{model}", lambda item: solved(prompt_of(item)), "--limit", 40, model=model)
    page = visit(width)
    score = page.locator(":is(.overview tr, .run):visible", has_text="second").locator(".explained").first
    assert score.bounding_box()["y"] + score.bounding_box()["height"] < 800
    page.click("summary")
    assert page.eval_on_selector_all(".scroll", "all => all.every(one => one.scrollWidth <= one.clientWidth)")


def test_the_widest_scores_fit_on_a_desk_and_a_sorites_has_its_halves_by_size(run, visit):
    run("--model", "builtin/solver", "--task", "sorites", "--terms", 6, "--terms", 8, "--pairs", 2)
    page = visit(1280)
    page.click("summary")
    assert page.eval_on_selector_all(".scroll", "all => all.every(one => one.scrollWidth <= one.clientWidth)")
    assert page.locator('.tables table:has-text("both twins explained") tbody th').all_inner_texts() == [
        "6",
        "8",
    ]
    assert page.text_content(".board h2 code") == "--task sorites --terms 6 --terms 8 --pairs 2"


def test_a_table_too_wide_for_a_phone_says_that_it_scrolls(imported, visit):
    imported("reports/a", lambda _: "?", "--task", "conclusion", "--surface", "symbols")
    page = visit(390)
    page.click("summary")
    table = page.wait_for_selector('.table[data-more^="columns"]:has-text("Decisions by form")')
    assert "Scroll for more" in table.evaluate("one => getComputedStyle(one, '::after').content")
