"""Decides statements by trying to draw them: one circle a term, placed by optimisation.

There is no training data and no symbolic reasoning here. Only data types come from the logic kernel.
"""

from collections.abc import Sequence

from ..logic import Link, Statement
from .circles import Circle
from .placing import arrange

__all__ = ["Circle", "arrange", "place"]


def place(statements: Sequence[Statement], seed: int = 0) -> tuple[Link, ...] | None:
    """How the circles lie, for each pair of terms that shares a statement; None if no placement was found."""
    circles = arrange(statements, seed)
    if circles is None:
        return None
    links: dict[frozenset[str], Link] = {}
    for a, b in (statement.pair for statement in statements):
        links.setdefault(frozenset((a, b)), Link(a, b, circles[a].relation_to(circles[b])))
    return tuple(links.values())
