"""What is true of an item, whoever answers it."""

from functools import lru_cache
from typing import NamedTuple

from ..items.item import Item
from ..logic import Mood, Statement, check_diagram, check_individuals, solve
from ..subjects.answers import copied_diagram, copied_world
from ..subjects.heuristics import HEURISTICS, seems_satisfiable

Shape = tuple[tuple[Mood, int, int], ...]


class Truth(NamedTuple):
    satisfiable: bool
    hard: bool
    """Copying the statements does not explain the item."""


def truth_of(item: Item) -> Truth:
    return _truth(_shape(item), item.rules.explain, item.rules.empty_terms)


def heuristic_decisions(item: Item) -> dict[str, bool]:
    return _heuristic_decisions(_shape(item))


def _shape(item: Item) -> Shape:
    """The claims with their terms numbered, which every surface and repeat of a form shares."""
    number: dict[str, int] = {}
    return tuple(
        [
            (mood, number.setdefault(a, len(number)), number.setdefault(b, len(number)))
            for mood, a, b in item.claims
        ]
    )


def _statements(shape: Shape) -> list[Statement]:
    return [Statement(mood, str(a), str(b)) for mood, a, b in shape]


@lru_cache(maxsize=4096)
def _truth(shape: Shape, explain: str, empty_terms: bool) -> Truth:
    claims = _statements(shape)
    if explain == "diagram":
        fault = check_diagram(claims, copied_diagram(claims))
    else:
        fault = check_individuals(claims, copied_world(claims), empty_terms=empty_terms)
    return Truth(solve(claims, empty_terms=empty_terms).satisfiable, hard=fault is not None)


@lru_cache(maxsize=4096)
def _heuristic_decisions(shape: Shape) -> dict[str, bool]:
    return {name: seems_satisfiable(name, _statements(shape)) for name in HEURISTICS}
