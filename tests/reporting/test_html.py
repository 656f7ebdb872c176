"""What can be told of the page without a browser."""

import json
import re
import zlib
from base64 import b64decode
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from syllobench.logic import RELATIONS
from tests.server import chat, error, prompt_of, solved

LOGIC_WORDS = {"All", "No", "Some", "are", "not"}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self._words = source, [], []
        self.feed(source)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if not self.cdata_elem:
            self._words.append(data)

    @property
    def unpacked(self):
        """With its compressed data spelled out."""
        blocks = re.findall(r'octet-stream" id="[^"]+">(.*?)</script>', self.source)
        return self.source + "".join(zlib.decompress(b64decode(block)).decode() for block in blocks)

    @property
    def figures(self):
        return [attributes["class"].split()[-1] for tag, attributes in self.tags if tag == "figure"]


@pytest.fixture
def report(cli):
    def make(*arguments):
        result = cli("report", *arguments, "--format", "html")
        assert result.code == 0, result.err
        return Page(result.out)

    return make


def right(item):
    return solved(prompt_of(item))


def test_the_page_refers_to_nothing_outside_itself(cli, report):
    cli("run", "--model", "builtin/copy", "--limit", 20)
    page = report()
    links = [value for _, tag in page.tags for name, value in tag.items() if name in ("src", "href")]
    assert all(link.startswith(("#", "data:")) for link in links)
    (policy,) = [tag["content"] for _, tag in page.tags if "http-equiv" in tag]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert page.figures
    assert not [tag for _, tag in page.tags if "style" in tag]


def test_only_complete_runs_that_are_alike_are_ranked_together(imported, report):
    imported("reports/a", lambda _: "no idea", "--limit", 40, model="worse")
    imported("reports/b", right, "--limit", 40, model="better")
    imported("reports/c", lambda item: right(item) if item["surface"] == "words" else None, "--limit", 40)
    imported("reports/d", right, "--limit", 40, model="tied")
    imported("reports/e", right, "--limit", 40, "--seed", 1, model="elsewhere")
    text = report().text
    assert re.findall(r"\b(\d[.=] (?:better|tied|worse|m|elsewhere))\*? \d", text) == [
        "1= better",
        "1= tied",
        "3. worse",
    ]
    assert "run is incomplete and not ranked" in text


def test_the_papers_figures_are_labelled_and_only_shown_when_asked_for(cli, report):
    cli("run", "--model", "builtin/copy", "--limit", 4)
    assert "GPT-5" not in report().text
    assert re.search("not measured by syllobench .* GPT-5 words - 93.4", report("--paper").text)


def test_only_figures_that_say_something_are_drawn(cli, imported, report):
    cli("run", "--model", "builtin/solver", "--limit", 8, "--out", "forms")
    assert report("forms").figures == ["gap"]
    imported("chains", lambda _: "?", "--task", "chain", "--length", 3, "--length", 8, "--limit", 8)
    assert report("chains").figures == ["size", "gap", "faults"]


def test_heuristics_and_groupings_are_given(cli, report):
    cli("run", "--model", "builtin/atmosphere", "--task", "validity", "--surface", "symbols")
    text = report("--by", "figure").text
    assert "the atmosphere heuristic (phi 1.00)" in text
    assert "256 items, by figure" in text


def test_no_absolute_path_is_published(cli, server, report, tmp_path):
    weights, options = tmp_path / "private models" / "tiny.gguf", ("--limit", 6)
    server.models = [str(weights)]

    def behave(body):
        if len(server.bodies) % 6 == 0:
            return error(400, f"Prompt exceeds the context length, in {tmp_path}/server.py")
        return chat(solved(prompt_of(body)), model=f"{weights}.{len(server.bodies) % 2}")

    server.behave = behave
    (tmp_path / "mine.txt").write_text("{instructions}\n{statements}")
    folders = [tmp_path / side / "run" for side in ("old", "new")]
    for folder in folders:
        cli("run", "--model", weights, "--out", folder, "--prompt", tmp_path / "mine.txt", *options)
    page = report(*folders)
    assert tmp_path.name not in page.unpacked
    assert "private" not in page.unpacked
    for said in ("run mixes model versions", "tiny.gguf.1", "in server.py"):
        assert said in page.text


def test_a_folder_named_after_a_path_does_not_give_it_away(cli, server, report):
    server.models = ["/home/ada/tiny.gguf"]
    cli("run", "--model", server.models[0], "--limit", 1)
    page = report()
    assert "home-ada" not in page.unpacked
    assert "Run tiny.gguf-" in page.text


def test_a_prompt_is_stored_once_for_all_items_and_runs(cli, report):
    Path("mine.txt").write_text("An unmistakable preamble. {instructions}\n{statements}")
    sizes = []
    for _ in range(3):
        cli("run", "--model", "builtin/copy", "--prompt", "mine.txt", "--surface", "words")
        page = report()
        assert page.unpacked.count("An unmistakable preamble.") == 1
        sizes.append(len(page.source))
    stored = sum(path.stat().st_size for path in Path("reports").glob("*/*.jsonl")) / 3
    assert sizes[2] - sizes[1] < stored / 4


def test_the_same_runs_give_the_same_page(cli, report):
    cli("run", "--model", "builtin/random", "--limit", 30)
    assert report().source == report().source


def test_a_reply_cannot_end_its_script_element(imported, report):
    imported("reports/a", lambda _: "<!--<script></script><script>alert(1)</script>", "--limit", 2)
    page = report()
    assert "<script>" not in page.source
    assert "<!--" not in page.source
    assert "alert(1)</script>" in page.unpacked


def test_an_incomplete_run_gives_its_range_and_the_reason(imported, report):
    replies = iter([right, lambda _: None, lambda _: None, lambda _: None])
    imported("reports/a", lambda item: next(replies)(item), "--limit", 4)
    text = report().text.partition("The items")[0]
    assert re.search("3 of 4 replies are missing.{,40} could be 25.0 to 100.0%", text)


def test_a_run_that_asks_for_no_explanation_is_not_said_to_lack_one(cli, report):
    cli("run", "--model", "builtin/solver", "--explain", "none", "--limit", 4, "--surface", "words")
    text = report().text
    assert "surface right wrong unreadable missing" in text
    assert not re.search("wrong reason|explained|gap", text, re.I)


def test_conditions_are_compared_under_the_boards_without_a_path(imported, report):
    for shots in (0, 2):
        imported(f"reports/{shots}", right, "--limit", 8, "--shots", shots, model="/home/ada/tiny.gguf")
    page = report()
    assert "Differences between conditions" in page.text
    assert "/home/ada" not in page.unpacked


def test_a_run_of_short_varied_replies_adds_under_100_kb(imported, report):
    random = Random(0)

    def varied(item):
        terms = sorted({word.strip(".") for one in item["statements"] for word in one.split()} - LOGIC_WORDS)
        links = [{"a": a, "b": b, "relation": random.choice(RELATIONS)} for a, b in combinations(terms, 2)]
        answer = json.dumps({"diagram": links, "decision": random.choice(["satisfiable", "unsatisfiable"])})
        return f"I tried {random.randrange(1000)} cases of {random.choice(terms)}. {answer}"

    imported("reports/a", varied)
    alone = len(report().source)
    imported("reports/b", varied)
    assert len(report().source) - alone < 100_000


def test_people_are_shown_beside_the_models_with_their_figure(cli, report):
    cli("run", "--model", "builtin/atmosphere", "--task", "conclusion", "--surface", "symbols")
    Path("people.csv").write_text(
        "id,task,response\n1,All;a;b/All;b;c,All;a;c\n1,Some;a;b/Some;b;c,Some;a;c\n2,No;a;b/No;b;c,NVC\n"
    )
    page = report("--humans", "people.csv")
    assert "Beside 2 people" in page.text
    assert "humans" in page.figures
