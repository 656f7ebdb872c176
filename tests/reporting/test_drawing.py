"""Reads the relations back from the circles, with geometry that shares no code with the drawing."""

from itertools import combinations, product
from math import dist

import pytest

from syllobench.logic import RELATIONS, relation_between
from syllobench.reporting.html.drawing import HEIGHT, WIDTH, draw

PAIRS = list(combinations(range(3), 2))
VISIBLE = 5


def realisable():
    """From every way of filling the seven regions of three sets."""
    regions = [region for region in product((0, 1), repeat=3) if any(region)]
    found = set()
    for filled in product((0, 1), repeat=7):
        sets = [{r for r, used in zip(regions, filled, strict=True) if used and r[term]} for term in range(3)]
        if all(sets):
            found.add(tuple(relation_between(sets[a], sets[b]) for a, b in PAIRS))
    return sorted(found)


def seen(one, other):
    """How two circles lie; None if their rims are too close for the eye to tell."""
    apart = dist(one[:2], other[:2])
    plain = {
        "equal": one == other,
        "inside": apart + one.radius + VISIBLE < other.radius,
        "contains": apart + other.radius + VISIBLE < one.radius,
        "disjoint": apart > one.radius + other.radius + VISIBLE,
        "overlaps": abs(one.radius - other.radius) + VISIBLE < apart < one.radius + other.radius - VISIBLE,
    }
    return next((relation for relation, holds in plain.items() if holds), None)


def test_there_are_54_diagrams():
    assert len(realisable()) == 54


@pytest.mark.parametrize("relations", realisable(), ids="-".join)
def test_three_circles_lie_as_the_diagram_says(relations):
    circles = draw(*[(a, b, relation) for (a, b), relation in zip(PAIRS, relations, strict=True)])
    assert tuple(seen(circles[a], circles[b]) for a, b in PAIRS) == relations
    for x, y, radius in circles:
        assert 20 < radius <= min(x, y, WIDTH - x, HEIGHT - y)


@pytest.mark.parametrize("relation", RELATIONS)
def test_a_pair_can_be_given_from_either_end(relation):
    assert seen(*draw((0, 1, relation))) == relation
    assert seen(*reversed(draw((1, 0, relation)))) == relation
