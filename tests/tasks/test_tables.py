"""Fixed tables, against a search of its own that goes through the verifier."""

from itertools import product

import pytest

import syllobench
from syllobench.draw import Draw
from syllobench.logic import MOODS, RELATIONS, Link, Statement, check_diagram, check_individuals
from syllobench.tasks.shortcuts import (
    INDIVIDUAL_ROWS,
    RELATION_ROWS,
    best_table,
    copied_diagram,
    copied_world,
    diagram_tables,
    world_tables,
)


def random_sets(count, most):
    """Mostly "All", so that there are runs of it, with loops and repeated pairs."""
    draw = Draw("tables")
    for _ in range(count):
        terms = "abcdefg"[: 2 + draw.below(6)]
        size = 1 + draw.below(most)
        yield tuple(Statement(draw.choice("AAAAAEIO"), *draw.choices(terms, 2)) for _ in range(size))


def test_the_tables_that_draw_a_set_are_those_that_the_verifier_accepts():
    found = set()
    for statements in random_sets(600, 7):
        tables = product(*RELATION_ROWS)
        accepted = {one for one in tables if not check_diagram(statements, copied_diagram(statements, one))}
        assert diagram_tables(statements) == accepted, statements
        found.add(len(accepted))
    assert {0, 12, 24} < found


@pytest.mark.parametrize("empty_terms", [False, True])
def test_the_tables_that_populate_a_set_are_those_that_the_verifier_accepts(empty_terms):
    found = set()
    for statements in random_sets(40, 4):
        worlds = {table: copied_world(statements, table) for table in product(*INDIVIDUAL_ROWS)}
        accepted = {
            table
            for table, world in worlds.items()
            if not check_individuals(statements, world, empty_terms=empty_terms)
        }
        assert world_tables(statements, empty_terms) == accepted, statements
        found.add(len(accepted))
    assert 0 in found and len(found) > 5


def most_from_any_diagram_table(items):
    """Of all 625, on items whose statements are the set to be drawn."""
    satisfiable = [item.statements for item in items if item.truth().group == "satisfiable"]
    earned = dict.fromkeys(product(RELATIONS, repeat=4), 0)
    for statements in satisfiable:
        rows, works = [MOODS.index(one.mood) for one in statements], {}
        for table in earned:
            relations = tuple(table[row] for row in rows)
            if relations not in works:
                links = [Link(*one.pair, how) for one, how in zip(statements, relations, strict=True)]
                works[relations] = not check_diagram(statements, links)
            earned[table] += works[relations]
    return max(earned.values()) / len(items)


@pytest.mark.parametrize(
    "settings",
    [{}, {"limit": 30, "stratify": True}, {"limit": 7}, {"task": "chain", "length": 10, "limit": 24}],
    ids=str,
)
def test_no_table_from_mood_to_relation_earns_over_a_quarter_in_training(settings):
    items = syllobench.training_items(**settings)
    assert 0 < most_from_any_diagram_table(items) <= 0.25


@pytest.mark.parametrize(
    "settings",
    [
        {"task": "validity", "repeats": 2},
        {"explain": "individuals"},
        {"empty_terms": True},
        {"task": "conclusion"},
        {"task": "chain", "length": [5, 20], "limit": 60, "stratify": True},
        {"task": "sorites", "terms": 6},
    ],
    ids=str,
)
def test_the_best_table_is_rewarded_for_at_most_a_quarter_of_any_training_set(settings):
    items = syllobench.training_items(**settings)
    task, rules = items[0].task, items[0].rules
    table, explained = best_table(task.tables(item.problem, rules) for item in items)
    replies = [task.write(task.by_table(item.problem, rules, table), rules) for item in items]
    assert sum(map(syllobench.reward, items, replies)) == explained <= len(items) / 4
    assert len({item.prompt for item in items}) == len(items)


def test_training_keeps_the_answers_even_where_the_tables_allow():
    answers = [
        item.truth().group
        for item in syllobench.training_items(limit=40, stratify=True, explain="individuals")
    ]
    assert answers.count("satisfiable") == answers.count("unsatisfiable") == 20


def test_problems_that_every_table_explains_are_refused_for_training(cli):
    result = cli("items", "--surface", "training", "--form", "III-1", "--repeats", 8)
    assert result.code == 2 and "fixed table" in result.said


@pytest.mark.parametrize(
    ("settings", "explained", "hard"),
    [
        ({}, 210 / 256, 19 / 46),
        ({"task": "chain", "length": 10}, 0.5, 80 / 208),
        ({"task": "conclusion"}, 21 / 64, 21 / 64),
    ],
    ids=str,
)
def test_the_best_table_is_a_baseline(settings, explained, hard):
    items = syllobench.make_items(surface="symbols", **settings)
    marked = [syllobench.verify(item, "") for item in items]
    (table,) = [one for one in items[0].task.baselines(marked, items[0].rules) if one.name == "table"]
    assert (table.explained, table.hard) == (explained, hard)
