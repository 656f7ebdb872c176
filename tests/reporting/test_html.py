"""What can be told of the page without a browser."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.server import chat, error, prompt_of, solved, unexplained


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

    def having(self, classes):
        return [attributes for _, attributes in self.tags if attributes.get("class") == classes]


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


def test_dots_and_baselines_sit_at_their_scores(cli, report):
    cli("run", "--model", "builtin/random", "--surface", "words", "--surface", "symbols")
    rows, page = cli("report", "--format", "json").json, report()
    ticks = [float(tag["x1"]) for name, tag in page.tags if name == "line" and "class" not in tag][:5]

    def shares(classes, attribute):
        places = [float(mark[attribute]) for mark in page.having(classes)[: len(rows)]]
        return pytest.approx([(x - min(ticks)) / (max(ticks) - min(ticks)) for x in places], abs=0.001)

    for measure in ("simple", "explained"):
        assert [row[f"{measure}_accuracy"] for row in rows] == shares(f"dot {measure}", "cx")
        assert [row[f"{measure}_accuracy_low"] for row in rows] == shares(f"interval {measure}", "x1")
        assert [row[f"{measure}_accuracy_high"] for row in rows] == shares(f"interval {measure}", "x2")
    assert shares("constant", "x1") == [232 / 256] * 2
    assert shares("copy", "x1") == [210 / 256] * 2


def test_only_complete_runs_that_are_alike_are_ranked_together(imported, report):
    imported("reports/a", lambda _: "no idea", "--limit", 12, model="worse")
    imported("reports/b", right, "--limit", 12, model="better")
    imported("reports/c", lambda item: right(item) if item["surface"] == "words" else None, "--limit", 12)
    imported("reports/d", right, "--limit", 12, model="tied")
    imported("reports/e", right, "--limit", 12, "--seed", 1, model="elsewhere")
    page = report()
    assert len(page.having("board")) == 2
    assert re.findall(r"(?:#\d|not ranked) \w+", page.text) == [
        "#1 better",
        "#1 tied",
        "#3 worse",
        "not ranked m",
    ]
    assert "3. worse" in page.text
    assert "c is incomplete and not ranked" in page.text


def test_the_papers_figures_are_labelled_and_only_shown_when_asked_for(cli, report):
    cli("run", "--model", "builtin/copy", "--limit", 4)
    assert "GPT-5" not in report().text
    assert re.search("not measured by syllobench .* GPT-5 words - 93.4", report("--paper").text)


def test_chains_are_plotted_against_length(imported, report):
    def decays(item):
        return right(item) if item["length"] == 3 else unexplained(prompt_of(item))

    imported("reports/a", decays, "--task", "chain", "--length", 3, "--length", 8, "--limit", 20)
    page = report()
    simple, explained = (
        [float(dot["cy"]) for dot in page.having(f"dot {name}")[-2:]] for name in ("simple", "explained")
    )
    assert simple[0] == simple[1] == explained[0] < explained[1]
    assert "statements in the chain" in page.text


def test_content_effect_feedback_heuristics_and_groupings_are_given(cli, report):
    cli(
        "run",
        "--model",
        "builtin/atmosphere",
        "--task",
        "validity",
        "--surface",
        "meaningful",
        "--feedback",
        1,
    )
    text = report("--by", "figure").text
    for said in ("Content effect: 0.0", "after feedback round 1", "the atmosphere heuristic (phi 1.00)"):
        assert said in text
    assert "Scores by figure" in text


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
    assert tmp_path.name not in page.source
    assert "private" not in page.source
    for said in ("run (2) mixes model versions", "tiny.gguf.1", "in server.py"):
        assert said in page.text


def test_a_folder_named_after_a_path_does_not_give_it_away(cli, server, report):
    server.models = ["/home/ada/tiny.gguf"]
    cli("run", "--model", server.models[0], "--limit", 1)
    page = report()
    assert "home-ada" not in page.source
    assert "Run tiny.gguf-" in page.text


def test_a_prompt_is_stored_once_for_all_items_and_runs(cli, report):
    Path("mine.txt").write_text("An unmistakable preamble. {instructions}\n{statements}")
    sizes = []
    for _ in range(3):
        cli("run", "--model", "builtin/copy", "--prompt", "mine.txt", "--surface", "words")
        source = report().source
        assert source.count("An unmistakable preamble.") == 1
        sizes.append(len(source))
    stored = sum(path.stat().st_size for path in Path("reports").glob("*/*.jsonl")) / 3
    assert sizes[2] - sizes[1] < stored / 4


def test_the_same_runs_give_the_same_page(cli, report):
    cli("run", "--model", "builtin/random", "--limit", 30)
    assert report().source == report().source


def test_a_reply_cannot_end_its_script_element(imported, report):
    imported("reports/a", lambda _: "<!--<script></script><script>alert(1)</script>", "--limit", 2)
    source = report().source
    assert "<script>" not in source
    assert "<!--" not in source
    block = re.search(r'id="data-run-0">(.*?)</script>', source)[1]
    assert json.loads(block)["results"][0][0]["text"].endswith("alert(1)</script>")
