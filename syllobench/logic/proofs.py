"""What shows an answer: a world, or one individual followed to a clash."""

from typing import Literal, NamedTuple

World = tuple[tuple[str, ...], ...]
"""Individuals, each given as the terms that it belongs to."""


class Step(NamedTuple):
    """A fact about the traced individual. `by` numbers a statement from 1; 0 cites a term being non-empty.

    "suppose" opens a supposition. "otherwise" closes the latest one after a clash, and gives its opposite.
    """

    term: str
    member: bool
    by: int | Literal["suppose", "otherwise"]


class Solution(NamedTuple):
    satisfiable: bool
    world: World = ()
    trace: tuple[Step, ...] = ()
    """Empty for an unsatisfiable set only when the search for a case analysis passed its limit."""
