"""Places up to three circles so that each pair truly lies as a diagram says."""

from functools import lru_cache
from itertools import combinations, product
from math import sqrt
from typing import NamedTuple

from ...logic import Relation
from ...logic.relations import converse

WIDTH, HEIGHT = 300, 200
_BORDER = 14
# In units of the smallest radius: rims that must not cross stay this far apart, so none seems to touch.
_CLEARANCE = 0.3
_GROWTH = 0.95


class Rim(NamedTuple):
    x: float
    y: float
    radius: float


@lru_cache(maxsize=1024)
def draw(*links: tuple[int, int, Relation]) -> tuple[Rim, ...]:
    """A circle for each of the terms 0, 1 and perhaps 2. The links relate every pair, and sets realise them."""
    lies = {(a, b): relation for a, b, relation in links}
    lies |= {(b, a): converse(relation) for a, b, relation in links}
    terms = range(1 + max(a for a, _ in lies))
    # Equal terms share the circle of the first of them.
    owner = [next(a for a in terms if a == b or lies[a, b] == "equal") for b in terms]
    distinct = sorted(set(owner))
    radius = {a: 1 + _GROWTH * sum(lies.get((a, b)) == "contains" for b in distinct) for a in distinct}
    choices = [_distances(lies[a, b], radius[a], radius[b]) for a, b in combinations(distinct, 2)]
    centres = dict(zip(distinct, _centres(choices), strict=True))
    return _fitted([Rim(*centres[a], radius[a]) for a in owner])


def _distances(relation: Relation, one: float, other: float) -> list[float]:
    """Distances between two centres that show the relation plainly, the best looking first."""
    nested, apart = abs(one - other), one + other
    if relation == "disjoint":
        return [apart + _CLEARANCE + step for step in (0.1, 0, 0.4, 0.8, 1.2)]
    if relation == "overlaps":
        return [nested + (apart - nested) * share for share in (0.6, 0.5, 0.7, 0.4, 0.3)]
    return [(nested - _CLEARANCE) * share for share in (0.7, 0.85, 1, 0.5, 0.3)]


def _centres(choices: list[list[float]]) -> list[tuple[float, float]]:
    """Points at one of the given distances from each other: none for one point, one for two, three for three."""
    if len(choices) < 3:
        return [(0, 0), *[(distances[0], 0) for distances in choices]]
    for ranks in sorted(product(range(5), repeat=3), key=lambda ranks: sum(rank**2 for rank in ranks)):
        ab, ac, bc = sides = [distances[rank] for distances, rank in zip(choices, ranks, strict=True)]
        if 2 * max(sides) <= sum(sides):
            # The longest side lies flat, since the frame is wider than it is tall.
            if ab == max(sides):
                return [(0, 0), (ab, 0), _apex(ab, ac, bc)]
            if ac == max(sides):
                return [(0, 0), _apex(ac, ab, bc), (ac, 0)]
            return [_apex(bc, ab, ac), (0, 0), (bc, 0)]
    raise ValueError("No circles have these relations.")


def _apex(base: float, left: float, right: float) -> tuple[float, float]:
    x = (base**2 + left**2 - right**2) / (2 * base)
    return x, -sqrt(max(0, left**2 - x**2))


def _fitted(circles: list[Rim]) -> tuple[Rim, ...]:
    left, right = min(x - r for x, _, r in circles), max(x + r for x, _, r in circles)
    top, bottom = min(y - r for _, y, r in circles), max(y + r for _, y, r in circles)
    scale = min((WIDTH - 2 * _BORDER) / (right - left), (HEIGHT - 2 * _BORDER) / (bottom - top))
    return tuple(
        Rim(
            round(WIDTH / 2 + scale * (x - (left + right) / 2), 1),
            round(HEIGHT / 2 + scale * (y - (top + bottom) / 2), 1),
            round(scale * radius, 1),
        )
        for x, y, radius in circles
    )
