"""Times a report's page from navigation to the first frame that lists items: python page.py REPORT.html."""

import shutil
import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def opening(browser, address):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        began = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("#items li", state="attached")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - began


with sync_playwright() as playwright:
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    print(f"{median(opening(chromium, Path(sys.argv[1]).resolve().as_uri()) for _ in range(5)):.2f} s")
