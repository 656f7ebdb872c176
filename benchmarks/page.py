"""Times a report's page from navigation to the first frame that lists items.

python page.py REPORT.html    that page
python page.py RUNS           a page of so many runs of 1,024 short replies, no two runs alike
"""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import syllobench
from syllobench.logic import RELATIONS, terms_of

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WORDS = """so the first second third statement says that every some no one of them lies within outside and
but if then we can cannot draw a circle for each term which means there is clash hence it holds""".split()  # noqa: SIM905


def reply(item, random):
    """A dozen words at random, then a diagram or a trace at random."""
    terms = terms_of(item.statements)
    pairs = [random.sample(pair, 2) for pair in combinations(terms, 2)]
    links = [{"a": a, "b": b, "relation": random.choice(RELATIONS)} for a, b in pairs]
    steps = [{"term": term, "member": random.random() < 0.7, "by": random.randrange(4)} for term in terms]
    answer = {"diagram": links, "decision": "satisfiable"}
    if random.random() < 0.25:
        answer = {"trace": steps, "decision": "unsatisfiable"}
    return f"{' '.join(random.choices([*WORDS, *terms], k=12))}.\n{json.dumps(answer)}"


def page_of(runs, folder):
    items, replies = syllobench.make_items(), folder / "replies.jsonl"
    for run in range(runs):
        random = Random(run)
        replies.write_text(
            "".join(json.dumps({"id": one.id, "reply": reply(one, random)}) + "\n" for one in items)
        )
        syllobench.score(replies, model=f"model-{run}", out=folder / "runs" / str(run))
    page, before = folder / "report.html", os.times().children_user
    subprocess.run(
        [sys.executable, "-m", "syllobench", "report", folder / "runs", "--output", page], check=True
    )
    print(f"made in {os.times().children_user - before:.1f} s of CPU")
    return page


def opening(browser, address):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        began = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("#items li", state="attached")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - began


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        given = sys.argv[1]
        page = page_of(int(given), Path(scratch)) if given.isdigit() else Path(given).resolve()
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            seconds = median(opening(chromium, page.as_uri()) for _ in range(5))
        print(f"{page.stat().st_size / 1e6:.1f} MB, opens in {seconds:.2f} s")
