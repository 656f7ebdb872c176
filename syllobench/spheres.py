"""Decides statements by trying to draw them: one circle a term, moved until every statement is true of them.

There is no training data and no symbolic reasoning here. The steps are damped Gauss-Newton, from random starts.
Success is never mistaken: by the triangle inequality, circles for an unsatisfiable set violate their
constraints by at least MARGIN in all. Failure is only evidence, since every start may end in a local minimum.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .logic import Link, Mood, Relation, Statement

# Three scales, far apart. Statements that forbid or demand contact must hold by MARGIN. "All" gets no
# margin, as a cycle of them forces equal circles, which an optimiser can only approach: it stops within
# RESIDUAL. Reading at TOLERANCE, between the two, absorbs that error and cannot undo a margin.
MARGIN = 1.0
TOLERANCE = 1e-4
RESIDUAL = 1e-8

Array = NDArray[np.float64]

_STARTS = 12
_DAMPING = 0.01
_MAX_DIMENSIONS = 6
_PATIENCE = 15

# Weights of (distance, subject's radius, predicate's radius, 1) in a sum that must not exceed zero.
_WEIGHTS: dict[Mood, tuple[float, float, float, float]] = {
    "A": (1, 1, -1, 0),
    "E": (-1, 1, 1, MARGIN),
    "I": (1, -1, -1, MARGIN),
    "O": (-1, -1, 1, MARGIN),
}
_NON_EMPTY = (0, -1, 0, MARGIN)


class Circle(NamedTuple):
    """A circle in the plane for up to three terms, and a sphere beyond."""

    centre: tuple[float, ...]
    radius: float

    def relation_to(self, other: "Circle") -> Relation:
        distance = math.dist(self.centre, other.centre)
        inside = distance + self.radius <= other.radius + TOLERANCE
        contains = distance + other.radius <= self.radius + TOLERANCE
        if inside:
            return "equal" if contains else "inside"
        if contains:
            return "contains"
        return "disjoint" if distance > self.radius + other.radius + TOLERANCE else "overlaps"


def place(statements: Sequence[Statement], seed: int = 0) -> tuple[Link, ...] | None:
    """How the circles lie, for each pair of terms that shares a statement; None if no placement was found."""
    circles = arrange(statements, seed)
    if circles is None:
        return None
    links: dict[frozenset[str], Link] = {}
    for a, b in (statement.pair for statement in statements):
        links.setdefault(frozenset((a, b)), Link(a, b, circles[a].relation_to(circles[b])))
    return tuple(links.values())


def arrange(statements: Sequence[Statement], seed: int = 0) -> dict[str, Circle] | None:
    """A circle for each term that makes all the statements true, or None if none was found."""
    if not statements:
        return {}
    constraints = _Constraints(statements)
    count = len(constraints.terms)
    # The plane cannot hold every diagram of many terms, and more than n - 1 dimensions add nothing.
    dimensions = min(max(2, count - 1), _MAX_DIMENSIONS)
    source = np.random.default_rng(seed % 2**64)
    for _ in range(_STARTS):
        start = np.column_stack([source.normal(0, 2, (count, dimensions)), source.uniform(1, 5, count)])
        layout = _descend(constraints, MARGIN * start)
        if layout is not None:
            rows = zip(constraints.terms, layout.tolist(), strict=True)
            return {term: Circle(tuple(row[:-1]), row[-1]) for term, row in rows}
    return None


class _Constraints:
    """The statements as inequalities on a layout, which has a row for each term: centre, then radius."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.terms = list(dict.fromkeys(term for statement in statements for term in statement.pair))
        row = {term: index for index, term in enumerate(self.terms)}
        pairs = [(row[a], row[b]) for a, b in (statement.pair for statement in statements)]
        pairs += [(index, index) for index in row.values()]
        self._a, self._b = np.array(pairs).T
        self._weights = np.array([_WEIGHTS[mood] for mood, _, _ in statements] + [_NON_EMPTY] * len(row))

    def violations(self, layout: Array) -> Array:
        a, b = layout[self._a], layout[self._b]
        distance = np.linalg.norm(a[:, :-1] - b[:, :-1], axis=1)
        of_distance, of_a, of_b, constant = self._weights.T
        excess: Array = of_distance * distance + of_a * a[:, -1] + of_b * b[:, -1] + constant
        return np.maximum(excess, 0)

    def slopes(self, layout: Array, chosen: NDArray[np.bool_]) -> Array:
        """The gradient of each chosen constraint with respect to the flattened layout."""
        a, b, weights = self._a[chosen], self._b[chosen], self._weights[chosen]
        apart = layout[a, :-1] - layout[b, :-1]
        direction = weights[:, :1] * apart / np.maximum(np.linalg.norm(apart, axis=1, keepdims=True), 1e-300)
        rows = np.arange(len(a))
        slopes = np.zeros((len(a), *layout.shape))
        slopes[rows, a] += np.column_stack([direction, weights[:, 1]])
        slopes[rows, b] += np.column_stack([-direction, weights[:, 2]])
        return slopes.reshape(len(a), -1)


def _descend(constraints: _Constraints, layout: Array) -> Array | None:
    """Every step is taken, even uphill: mending one link of a chain breaks the next, a term a step."""
    best, idle = np.inf, 0
    while idle < _PATIENCE + len(layout):
        violations = constraints.violations(layout)
        total = violations.sum()
        if total <= RESIDUAL:
            return layout
        best, idle = (total, 0) if total < 0.9 * best else (best, idle + 1)
        violated = violations > 0
        slopes = constraints.slopes(layout, violated)
        # Few constraints are violated at once, so the step is solved for in their space.
        forces = np.linalg.solve(slopes @ slopes.T + _DAMPING * np.eye(len(slopes)), violations[violated])
        layout = layout - (forces @ slopes).reshape(layout.shape)
    return None
