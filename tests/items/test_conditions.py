"""System messages, worked examples, samples, and asking for the decision alone."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from syllobench import make_items, verify
from syllobench.logic import term_key, terms_of
from tests.server import prompt_of, solved, unexplained

TASKS = [
    {},
    {"task": "validity", "empty_terms": True},
    {"task": "conclusion"},
    {"task": "chain", "length": 5},
]


def examples_of(item):
    turns = [message["content"] for message in item.messages[:-1]]
    for prompt, reply in zip(turns[::2], turns[1::2], strict=True):
        statements = re.findall(r"^\d+\. (.*)", prompt, re.M)
        yield verify(item.described() | {"statements": statements}, reply)


@pytest.mark.parametrize("settings", TASKS)
def test_examples_are_right_even_apart_and_the_same_for_every_item(settings):
    items = make_items(shots=6, **settings)
    assert len({json.dumps(item.messages[:-1]) for item in items}) == 1
    assert [message["role"] for message in items[0].messages] == ["user", "assistant"] * 6 + ["user"]
    verdicts = list(examples_of(items[0]))
    assert all(verdict.explained for verdict in verdicts)
    assert list(Counter(verdict.truth.group for verdict in verdicts).values()) == [3, 3]
    theirs = {term_key(term) for verdict in verdicts for term in terms_of(verdict.item.statements)}
    assert not theirs & {term_key(term) for item in items for term in terms_of(item.statements)}


def test_examples_avoid_the_users_own_terms():
    used = terms_of(next(examples_of(make_items(shots=1, limit=1)[0])).item.statements)
    Path("words.txt").write_text("\n".join(used))
    (item,) = make_items(shots=1, limit=1, surface="words", words="words.txt")
    assert not set(used) & set(terms_of(next(examples_of(item)).item.statements))


def test_a_condition_is_sent_stored_and_shown(cli, server):
    options = ("--system", "Be careful.", "--shots", 2, "--limit", 3)
    assert cli("run", "--model", "m", *options, "--out", "run").code == 0
    stored = [json.loads(line) for line in Path("run/items.jsonl").read_text().splitlines()]
    assert sorted(json.dumps(body["messages"]) for body in server.bodies) == sorted(
        json.dumps(item["messages"]) for item in stored
    )
    assert stored[0]["messages"][0] == {"role": "system", "content": "Be careful."}
    assert "Be careful." in cli("show", stored[0]["id"], "run").out
    refused = cli("run", "--model", "m", *options[2:], "--out", "run")
    assert refused.code == 2 and "--system" in refused.err


def test_samples_give_pass_at_k_and_the_majority(cli, server):
    def behave(body):
        prompt = prompt_of(body)
        wrong = json.dumps({"decision": "satisfiable" if "unsat" in unexplained(prompt) else "unsatisfiable"})
        return [solved(prompt), wrong, wrong, unexplained(prompt), unexplained(prompt)][
            server.asked[prompt] - 1
        ]

    server.behave = behave
    cli("run", "--model", "m", "--samples", 5, "--limit", 8, "--surface", "words", "--out", "run")
    (row,) = cli("report", "run", "--format", "json").json
    assert set(server.asked.values()) == {5} and row["items"] == 40
    found = [
        row[name]
        for name in ("explained_accuracy", "pass_at_1", "pass_at_2", "pass_at_5", "majority_accuracy")
    ]
    assert found == pytest.approx([0.2, 0.2, 0.4, 1, 1])
    assert "pass@5 100.0" in cli("report", "run").said


def test_a_tied_vote_is_no_majority(cli, server):
    server.behave = lambda body: json.dumps(
        {"decision": "un" * (server.asked[prompt_of(body)] % 2) + "satisfiable"}
    )
    cli("run", "--model", "m", "--samples", 2, "--limit", 8, "--surface", "words")
    assert cli("report", "--format", "json").json[0]["majority_accuracy"] == 0


@pytest.mark.parametrize("task", ["satisfiability", "validity", "conclusion"])
def test_the_decision_alone(cli, server, task):
    server.behave = lambda body: unexplained(prompt_of(body))
    result = cli("run", "--model", "m", "--task", task, "--explain", "none", "--structured", "--limit", 12)
    assert result.code == 0 and "explained" not in result.out.lower()
    body = server.bodies[0]
    assert not re.search("trace|diagram|expla", json.dumps(body))
    (row,) = cli("report", "--by", "run", "--format", "json").json
    assert (row["simple_accuracy"], row["explained_accuracy"], row["unexplained_rate"]) == (1, None, None)
    item = cli("report", "--items", "--format", "json").json[0]
    assert (item["explanation_correct"], item["fault"]) == (None, None)


def test_feedback_needs_an_explanation_to_score(cli, server):
    result = cli("run", "--model", "m", "--explain", "none", "--feedback", 1)
    assert result.code == 2 and "--explain none" in result.err and not server.bodies


def test_a_stratified_sample_has_each_answer_and_whole_pairs():
    assert Counter(item.truth().group for item in make_items(limit=16, stratify=True)) == {
        "satisfiable": 8,
        "unsatisfiable": 8,
    }
    forms = Counter(item.form for item in make_items(surface="meaningful", limit=64, stratify=True))
    assert list(forms.values()) == [2] * 32


@pytest.mark.parametrize("settings", TASKS)
def test_adding_the_training_surface_changes_no_other(settings):
    both = make_items(surface=["random", "training"], **settings)
    assert [item.id for item in both] == [
        item.id for name in ("random", "training") for item in make_items(surface=name, **settings)
    ]


def test_chains_resemble_no_heuristic(cli, imported):
    imported(
        "run",
        lambda item: '{"decision": "unsatisfiable"}',
        "--task",
        "chain",
        "--length",
        3,
        "--surface",
        "words",
    )
    assert "heuristic" not in cli("report", "run").out


def test_advice_about_unreadable_replies_applies(cli, imported):
    said = imported("run", lambda item: "Hmm.", "--limit", 4).said
    assert "Try --shots 2." in said and "--structured" not in said
