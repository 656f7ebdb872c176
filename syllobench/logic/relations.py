"""The five ways in which two non-empty sets can lie."""

from collections.abc import Iterable, Set
from typing import Literal, NamedTuple

from .proofs import World
from .statements import Mood, Statement

Relation = Literal["inside", "contains", "overlaps", "disjoint", "equal"]

# What a relation says of (a, b): the moods that hold from a to b, and those that hold from b to a.
_MEANING: dict[Relation, tuple[tuple[Mood, ...], tuple[Mood, ...]]] = {
    "inside": (("A",), ("O",)),
    "contains": (("O",), ("A",)),
    "overlaps": (("I", "O"), ("O",)),
    "disjoint": (("E",), ()),
    "equal": (("A",), ("A",)),
}
RELATIONS: tuple[Relation, ...] = tuple(_MEANING)

_CONVERSE: dict[Relation, Relation] = {"inside": "contains", "contains": "inside"}
_TRUE_OF: dict[Mood, tuple[Relation, ...]] = {
    "A": ("inside", "equal"),
    "E": ("disjoint",),
    "I": ("inside", "contains", "overlaps", "equal"),
    "O": ("contains", "overlaps", "disjoint"),
}
_WORDING = {
    "inside": "{} is inside {}",
    "contains": "{} contains {}",
    "overlaps": "{} partly overlaps {}",
    "disjoint": "{} is disjoint from {}",
    "equal": "{} equals {}",
}


class Link(NamedTuple):
    """One entry of a diagram: "a is `relation` b"."""

    a: str
    b: str
    relation: Relation

    def __str__(self) -> str:
        return _WORDING[self.relation].format(self.a, self.b)

    def statements(self) -> list[Statement]:
        """Statements that are all true exactly when the relation holds."""
        forwards, backwards = _MEANING[self.relation]
        return [Statement(mood, self.a, self.b) for mood in forwards] + [
            Statement(mood, self.b, self.a) for mood in backwards
        ]


def converse(relation: Relation) -> Relation:
    return _CONVERSE.get(relation, relation)


def makes_true(relation: Relation, mood: Mood) -> bool:
    """Whether a statement is true when its subject has this relation to its predicate."""
    return relation in _TRUE_OF[mood]


def relation_between(a: Set[object], b: Set[object]) -> Relation:
    if a == b:
        return "equal"
    if a < b:
        return "inside"
    if a > b:
        return "contains"
    return "overlaps" if a & b else "disjoint"


def members_of(world: World) -> dict[str, set[int]]:
    """Each term that has members, with their numbers from 1."""
    members: dict[str, set[int]] = {}
    for number, individual in enumerate(world, 1):
        for term in individual:
            members.setdefault(term, set()).add(number)
    return members


def diagram_of(world: World, pairs: Iterable[tuple[str, str]]) -> tuple[Link, ...]:
    """How each pair of terms lies in a world where both have members."""
    members = members_of(world)
    return tuple(Link(a, b, relation_between(members[a], members[b])) for a, b in pairs)
