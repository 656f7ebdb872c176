"""Circles, and how a relation is read from two of them."""

import math
from typing import NamedTuple

from ..logic import Relation

# Three scales, far apart. Statements that forbid or demand contact must hold by MARGIN. "All" gets no
# margin, as a cycle of them forces equal circles, which an optimiser can only approach: it stops within
# RESIDUAL. Reading at TOLERANCE, between the two, absorbs that error and cannot undo a margin.
MARGIN = 1.0
TOLERANCE = 1e-4
RESIDUAL = 1e-8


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
