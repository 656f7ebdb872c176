import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest

from syllobench.logic import term_key

NUMBERED = re.compile(r"\n\d+\. .*")


def terms(item):
    found = (re.fullmatch(r"(?:All|No|Some) (.+) are (?:not )?(.+)\.", line) for line in item["statements"])
    return {term for match in found for term in match.groups()}


def test_all_forms_in_four_surfaces(cli):
    items = cli("items").lines
    assert Counter(item["surface"] for item in items) == dict.fromkeys(
        ["words", "double-words", "symbols", "random"], 256
    )
    assert len({item["id"] for item in items}) == 1024
    shapes = {
        "words": r"[A-Z][a-z]+",
        "double-words": r"[A-Z][a-z]+_[A-Z][a-z]+",
        "symbols": "[SMP]",
        "random": r"[A-Z]\w{11}",
    }
    for item in items:
        assert len({term_key(term) for term in terms(item)}) == 3
        assert all(re.fullmatch(shapes[item["surface"]], term) for term in terms(item))
        listed = "\n".join(f"{number}. {line}" for number, line in enumerate(item["statements"], 1))
        assert item["messages"][0]["content"].endswith(listed)


@pytest.mark.parametrize(
    "options", [[], ["--task", "validity", "--empty-terms"], ["--task", "chain", "--length", "5"]]
)
def test_nothing_but_the_statements_depends_on_the_item(cli, options):
    items = cli("items", *options).lines
    assert len({NUMBERED.sub("", item["messages"][0]["content"]) for item in items}) == 1
    assert set(items[0]) - {"length"} == {
        "id",
        "task",
        "variation",
        "surface",
        "form",
        "explain",
        "empty_terms",
        "statements",
        "messages",
        "problem",
    }


def test_a_seed_gives_the_same_items_everywhere(cli):
    """If this changes, stored runs no longer pair with new ones."""
    ids = "".join(item["id"] for item in cli("items").lines)
    assert sha256(ids.encode()).hexdigest()[:12] == "ff5036c89312"


def test_a_new_seed_changes_only_the_terms(cli):
    for old, new in zip(cli("items").lines, cli("items", "--seed", 1).lines, strict=True):
        assert old["form"] == new["form"]
        assert (old["id"] == new["id"]) == (old["surface"] == "symbols")


def test_surfaces_repeats_and_limits_select_from_one_set_of_items(cli):
    everything = cli("items", "--repeats", 3).lines
    ids = {item["id"] for item in everything}
    assert len(ids) == 3072
    assert len({tuple(item["statements"]) for item in everything if item["surface"] == "random"}) == 768
    assert {item["id"] for item in cli("items", "--surface", "random", "--surface", "words").lines} < ids
    sample = cli("items", "--limit", 40).lines
    assert len(sample) == 40 and {item["id"] for item in sample} < ids
    assert len({item["surface"] for item in sample}) == 4 and len({item["form"][0] for item in sample}) == 4
    assert len(cli("items", "--limit", 5000).lines) == 1024


def test_own_prompt_is_checked_used_and_recorded(cli, server):
    Path("mine.txt").write_text('Réponds en JSON, comme {"decision": "..."}.\n{instructions}\n{statements}\n')
    assert cli("run", "--model", "m", "--prompt", "mine.txt", "--limit", 3, "--out", "run").code == 0
    assert all(prompt.startswith('Réponds en JSON, comme {"decision"') for prompt in server.asked)
    assert "Réponds" in Path("run/run.json").read_text(encoding="utf-8")
    for text, complaint in [
        ("{instructions}", "exactly once"),
        ("{instructions} {statement}", "{statement};"),
        ("Well? {statements}", "never asks"),
    ]:
        Path("mine.txt").write_text(text)
        result = cli("run", "--model", "m", "--prompt", "mine.txt")
        assert result.code == 2 and complaint in result.err
    assert len(server.bodies) == 3


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--surface emoji", "Choose from: words, double-words"),
        ("--task guess", "Unknown --task"),
        ("--repeats 0", "--repeats must be from 1"),
        ("--limit -1", "--limit must be from 1"),
        ("--repeats 5000", "at most 1,000,000 items"),
        ("--task chain", "needs --length"),
        ("--task chain --length 101", "from 3 to 100"),
        ("--length 5", "need --task chain"),
        ("--empty-terms --explain diagram", "cannot show an empty term"),
        ("--surface own", "need --dataset"),
        ("--prompt nowhere.txt", "nowhere.txt"),
    ],
)
def test_bad_settings(cli, options, complaint):
    result = cli("items", *options.split())
    assert (result.code, result.out) == (2, "")
    assert complaint in result.err and result.err.count("\n") == 1
