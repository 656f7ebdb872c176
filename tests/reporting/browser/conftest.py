"""The page in a real browser. Every test also checks that it makes no request and logs no error."""

import shutil
from pathlib import Path

import pytest

from tests.server import Server

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def browser(server):
    """The server starts first, since its event loop cannot be set up while Playwright's is running."""
    sync_api = pytest.importorskip("playwright.sync_api", reason="The browser tests need playwright.")
    if not CHROMIUM:
        pytest.skip("The browser tests need chromium on PATH.")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def run(spawn):
    """In a process of its own, for the same reason."""

    def finish(*options, command="run", code=0):
        process = spawn(command, *options)
        _, errors = process.communicate()
        assert process.returncode == code, errors

    return finish


@pytest.fixture
def visit(browser, cli):
    """Opens the report of everything under reports/."""
    context, trouble = browser.new_context(offline=True), []

    def open_report(width=1200, fragment=""):
        if not Path("report.html").exists():
            assert cli("report", "--output", "report.html").code == 0
        address, page = Path("report.html").resolve().as_uri(), context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address + fragment)
        page.wait_for_selector("#count:not(:empty)", state="attached")
        return page

    yield open_report
    context.close()
    assert not trouble


@pytest.fixture
def screens(visit):
    """Opens the report on a desk, and then on a phone."""
    return lambda fragment="": (visit(width, fragment) for width in (1280, 390))
