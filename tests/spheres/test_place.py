"""The sphere solver, judged by the kernel's solver and verifier."""

import ast
import math
import random
from pathlib import Path

import pytest

from syllobench import spheres
from syllobench.logic import FORMS, MOODS, Link, Statement, check_diagram, solve
from syllobench.spheres import Circle, arrange, place


def assert_right(statements: list[Statement] | tuple[Statement, ...], seed: int = 0) -> None:
    diagram = place(statements, seed)
    assert (diagram is not None) == solve(statements).satisfiable, statements
    if diagram is not None:
        assert check_diagram(statements, diagram) is None, statements


@pytest.mark.parametrize("seed", range(20))
def test_all_256_forms_are_decided_and_every_diagram_verifies(seed: int) -> None:
    for form in FORMS.values():
        assert_right(form.statements(), seed)


def test_a_cycle_of_all_gives_equal_circles() -> None:
    diagram = place(FORMS["AAA-4"].statements())
    assert diagram == (Link("P", "M", "equal"), Link("M", "S", "equal"), Link("S", "P", "equal"))


@pytest.mark.parametrize("terms", [1, 2, 4, 8])
def test_random_sets_including_repeated_pairs_and_a_term_about_itself(terms: int) -> None:
    source = random.Random(terms)
    names = [f"term {number}" for number in range(terms)]
    for _ in range(25):
        assert_right([Statement(source.choice(MOODS), *source.choices(names, k=2)) for _ in range(terms + 1)])


@pytest.mark.parametrize(("length", "mood"), [(100, "A"), (30, "O"), (30, "E")])
def test_long_chains(length: int, mood: str) -> None:
    chain = [Statement("A", str(number), str(number + 1)) for number in range(length - 1)]
    assert_right([*chain, Statement(mood, "0", str(length - 1))])


def test_circles_lie_in_the_plane_and_depend_on_the_seed_alone() -> None:
    circles = arrange(FORMS["EIO-1"].statements(), seed=-3)
    renamed = arrange(FORMS["EIO-1"].statements("z", "y", "x"), seed=-3)
    assert circles and renamed
    assert list(circles.values()) == list(renamed.values())
    assert circles != arrange(FORMS["EIO-1"].statements(), seed=4)
    assert all(len(circle.centre) == 2 and circle.radius > 0 for circle in circles.values())
    assert math.dist(circles["M"].centre, circles["P"].centre) > circles["M"].radius + circles["P"].radius


@pytest.mark.parametrize(
    ("x", "radius", "relation"),
    [(1e-9, 2, "equal"), (0.01, 2, "overlaps"), (1, 3, "inside"), (1, 1, "contains"), (5, 2, "disjoint")],
)
def test_reading_a_relation(x: float, radius: float, relation: str) -> None:
    assert Circle((0, 0), 2).relation_to(Circle((x, 0), radius)) == relation


def test_no_statements_need_no_circles() -> None:
    assert place([]) == ()


def test_only_data_types_come_from_the_rest_of_the_project() -> None:
    imported = {
        alias.name
        for node in ast.walk(ast.parse(Path(spheres.__file__).read_text()))
        if isinstance(node, ast.ImportFrom) and (node.level or "syllobench" in (node.module or ""))
        for alias in node.names
    }
    assert imported == {"Link", "Mood", "Relation", "Statement"}
