"""How Euler Net writes relations and statements as four bits. Two of its circles are never equal."""

from ...logic import Relation, Statement, makes_true
from ...logic.relations import converse

OUTPUTS: tuple[Relation, ...] = ("contains", "inside", "overlaps", "disjoint")
"""Each output says that red may lie in this relation to blue."""


def diagrams_of(statement: Statement, a: str) -> list[int]:
    """Which relations, from the term `a` to the statement's other term, make the statement true."""
    return [
        index
        for index, relation in enumerate(OUTPUTS)
        if makes_true(relation if a == statement.subject else converse(relation), statement.mood)
    ]
