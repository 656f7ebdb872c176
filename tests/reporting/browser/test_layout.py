"""The page on a phone and on a desk."""

import re
from math import log

import pytest

from tests.reporting.browser.traces import ON_SCREEN
from tests.server import prompt_of, solved, unexplained

# With every fold open: what scrolls or is cut off, and text that is drawn under 10 pixels high.
ILLEGIBLE = """async () => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const shown = (all) => [...document.querySelectorAll(all)].filter((one) => one.checkVisibility());
    const wide = shown("html, h1, h2, summary, .table, th, td").filter((one) => one.scrollWidth > one.clientWidth + 1);
    const cut = [...wide, ...shown(".table").filter((one) => one.scrollHeight > one.clientHeight + 1)];
    const scale = (matrix) => (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
    const size = (one) => parseFloat(getComputedStyle(one).fontSize) * scale(one.getScreenCTM?.());
    const small = shown("body *").filter((one) => !one.children.length && one.textContent.trim() && size(one) < 10);
    return [...cut, ...small].map((one) => one.outerHTML.slice(0, 120));
}"""


def never(_):
    return "?"


def learns(item):
    """Explains only after worked examples."""
    return (solved if len(item["messages"]) > 1 else unexplained)(prompt_of(item))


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


def test_a_study_leads_with_its_table_and_its_differences(imported, screens):
    for model, reply in (("a-model-that-never-explains-anything-at-all", never), ("better", learns)):
        for shots in (0, 2):
            options = ("--surface", "words", "--shots", shots, "--limit", 64)
            imported(f"reports/{model}-{shots}", reply, *options, model=model)
    for page in screens():
        assert all(
            row.evaluate(ON_SCREEN) for row in page.locator(".lead tbody >> nth=0").locator("tr").all()
        )
        assert not re.search(r"#1|1[.=] ", page.inner_text(".lead table"))
        assert page.inner_text("main h2") == "Differences between conditions"
        assert re.search(r"\de-\d+\*", page.inner_text("section:has(h2) table"))
        assert page.evaluate(ILLEGIBLE) == []


def test_a_suite_leads_with_its_leaderboard_and_shows_ties(run, screens):
    run("--suite", "quick", *[f"--model=builtin/{name}" for name in ("random", "majority", "solver")])
    for page in screens():
        assert page.inner_text("h1") == "Leaderboard on quick-1"
        names = page.locator(".lead tbody >> nth=0").locator("th")
        assert [name.split()[0] for name in names.all_inner_texts()] == ["1.", "2=", "2="]
        assert names.last.evaluate(ON_SCREEN)
        assert page.is_visible("aside .profile svg")
        assert page.evaluate(ILLEGIBLE) == []


def test_horizons_come_best_first_with_their_chart(run, screens):
    run("--model", "builtin/copy", "--model", "builtin/solver", "--limit", 12, command="horizon")
    for page in screens():
        names = page.locator(".lead tbody th")
        assert names.all_inner_texts() == ["builtin/solver", "builtin/copy"]
        assert page.locator("aside .horizon svg").bounding_box()["y"] < 700
        assert not re.search("accuracy|gap|two scores", page.inner_text(".masthead"))
        assert page.evaluate(ILLEGIBLE) == []


def test_feedback_rounds_and_the_content_effect_are_results(run, screens):
    options = ("--task", "validity", "--surface", "meaningful", "--limit", 64, "--stratify", "--feedback", 2)
    run("--model", "builtin/atmosphere", *options)
    for page in screens():
        for name in ("Content effect", "feedback round 1", "feedback round 2"):
            result = page.locator(".lead tr", has_text=name).locator("td").first
            assert result.evaluate(
                "one => getComputedStyle(one).color === getComputedStyle(document.body).color"
            )
            assert result.evaluate(ON_SCREEN)
        assert page.is_visible(".belief svg")
        assert page.evaluate(ILLEGIBLE) == []


def test_sizes_are_plotted_as_in_the_exported_figure(cli, imported, screens):
    lengths = [word for size in (3, 4, 6, 40) for word in ("--length", size)]
    imported("reports/a", lambda _: "?", "--task", "chain", "--surface", "symbols", "--limit", 60, *lengths)
    for page in screens():
        texts = page.eval_on_selector_all(
            ".size text", "all => all.map(one => [one.textContent, one.getBoundingClientRect().x])"
        )
        # The other axis has a 40 too, on the left.
        three, six, forty = (max(x for text, x in texts if text == size) for size in ("3", "6", "40"))
        assert (six - three) / (forty - three) == pytest.approx(log(6 / 3) / log(40 / 3), abs=0.03)
        assert page.evaluate(ILLEGIBLE) == []


def test_the_widest_tables_keep_every_column_in_sight(imported, screens):
    imported("reports/a", lambda _: "?", "--task", "conclusion", "--surface", "symbols")
    for page in screens():
        assert page.evaluate(ILLEGIBLE) == []
        assert page.is_visible('[data-run] tr:has-text("AA1")')


def test_one_profile_leads_with_its_score_and_opens_its_simplest_failure(run, screens):
    run("--suite", "quick", "--model", "builtin/copy")
    for page in screens():
        assert re.match(r"builtin/copy on quick-1: \d", page.inner_text("h1"))
        page.click("text=Open the simplest item")
        assert page.inner_text("dialog[open] #item-title") in page.inner_text(".lead")
