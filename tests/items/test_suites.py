"""What the suites hold. Their items never change, and nothing but reasoning scores well on them."""

from collections import Counter
from functools import cache
from hashlib import sha256

import pytest

import syllobench
from syllobench.subjects.builtin import builtin
from syllobench.suites import suite_named
from syllobench.tasks.shortcuts import best_table

PARTS = ["forms", "belief", "conclusions", "variations", "sorites"]
each_part = pytest.mark.parametrize(
    ("suite", "part"), [(a, b) for a in ("quick-1", "standard-1") for b in PARTS]
)


@cache
def items_of(suite):
    return syllobench.make_items(suite=suite)


def part_of(suite, part):
    return [item for item in items_of(suite) if item.tags["part"] == part]


def explained(items, claim_of):
    replies = [item.task.write(claim_of(item), item.rules) for item in items]
    return sum(verdict.explained for verdict in map(syllobench.verify, items, replies)) / len(items)


@pytest.mark.parametrize(
    ("suite", "count", "digest"),
    [
        ("paper-1", 1024, "3f10323c59000d03"),
        ("quick-1", 200, "bc7174576c58fb6e"),
        ("standard-1", 1966, "c5341491d980336f"),
    ],
)
def test_a_suite_keeps_its_items(suite, count, digest):
    ids = [item.id for item in items_of(suite)]
    assert len(set(ids)) == len(ids) == count
    assert sha256(" ".join(ids).encode()).hexdigest()[:16] == digest


def test_the_paper_suite_is_a_plain_run():
    assert [item.id for item in items_of("paper-1")] == [item.id for item in syllobench.make_items()]


def test_quick_has_five_equal_parts_and_standard_at_most_2000_requests():
    assert Counter(item.tags["part"] for item in items_of("quick-1")) == dict.fromkeys(PARTS, 40)
    assert len(items_of("standard-1")) + suite_named("standard-1").horizon["limit"] <= 2000


@each_part
def test_the_answers_are_balanced(suite, part):
    one, other = Counter(item.truth().group for item in part_of(suite, part)).values()
    assert one == other


@each_part
def test_the_solver_explains_all_and_no_shortcut_over_a_quarter(suite, part):
    items = part_of(suite, part)
    scores = {name: explained(items, builtin(f"builtin/{name}").claim) for name in items[0].task.strategies()}
    assert scores.pop("solver") == 1
    assert {"majority", "random", "copy", "atmosphere", "matching", "conversion"} <= scores.keys()
    assert max(scores.values()) <= 0.25


@each_part
def test_no_fixed_table_explains_over_a_quarter(suite, part):
    items = part_of(suite, part)
    task, rules = items[0].task, items[0].rules
    table, count = best_table(task.tables(item.problem, rules) for item in items)
    assert (
        explained(items, lambda item: task.by_table(item.problem, rules, table)) == count / len(items) <= 0.25
    )
