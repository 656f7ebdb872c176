"""The history's page in a real browser, at the widths of a desk and of a phone."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from syllobench.regression.history import Night, append_night
from tests.reporting.browser.conftest import browser, server  # noqa: F401

START = datetime(2027, 1, 1, 3, 17, tzinfo=UTC)
FALLS = {6: 0.8, 7: 0.7, 8: 0.4}


@pytest.fixture(params=[1200, 375])
def page(request, browser, cli):  # noqa: F811
    """Nine nights of four models. The last of them gets worse on each of its last three."""
    for day in range(9):
        for model in ("a", "b", "c", "z"):
            explained = FALLS.get(day, 0.9) if model == "z" else 0.9
            night = Night(
                time=START + timedelta(day), model=model, job=model, status="pass" if day else "baseline"
            )
            night.simple_accuracy, night.explained_accuracy, night.items, night.cost = 1, explained, 1024, 4.2
            night.model_versions = ["a-rather-long-version-2026-12-11 via Some Provider"]
            night.message = f"Recorded {Path.cwd() / model} as the baseline."
            if explained < 0.9:
                night.status, night.message = "regression", f"Regression: it fell to {explained:.0%}."
            append_night(Path(), night)
    append_night(Path(), Night(time=START + timedelta(3.5), model="check", status="error"))
    assert cli("history", Path.cwd(), "--output", "history.html").code == 0
    opened = browser.new_page(viewport={"width": request.param, "height": 700}, offline=True)
    opened.goto(Path("history.html").resolve().as_uri())
    yield opened
    opened.close()


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2


def test_the_first_screen_has_the_fallen_model_as_it_is_now(page):
    failing = page.locator(".failing")
    box = failing.bounding_box()
    assert box["y"] + box["height"] < 700 and failing.inner_text().startswith("z")
    assert "fell to 40%" in failing.inner_text() and "since 2027-01-07" in failing.inner_text()
    assert page.locator(".nights h3").all_inner_texts() == ["z", "a", "b", "c"]
    event = page.locator(".events li").first.inner_text()
    assert "fell to 40%" in event and "fell to 80%" in event


def test_the_page_names_no_folder_above_its_own_and_no_model_called_check(page):
    text = page.locator("body").inner_text()
    assert f"Recorded {Path.cwd().name}/a as" in text and str(Path.cwd().parent) not in page.content()
    assert "check" not in page.locator("h2, h3").all_inner_texts()


def test_each_date_stands_under_its_own_night(page):
    chart = page.locator(".trend").first
    nights = {night.text_content()[:10]: middle(night) for night in chart.locator(".night").all()}
    dates = chart.locator(".date text").all()
    assert len(dates) >= 3
    assert all(middle(date) == pytest.approx(nights[date.text_content()], abs=1) for date in dates)
    boxes = [date.bounding_box() for date in dates]
    assert all(left["x"] + left["width"] < right["x"] for right, left in pairwise(boxes))


def test_every_column_is_in_view(page):
    page.locator("summary").first.click()
    width, cells = page.viewport_size["width"], page.locator("tbody tr").first.locator("td").all()
    assert len(cells) == 7 and page.evaluate("document.documentElement.scrollWidth") <= width
    for box in (cell.bounding_box() for cell in cells):
        assert box["width"] > 0 and box["x"] + box["width"] <= width
