"""What can be wrong with an explanation."""

from typing import Literal, NamedTuple

Slip = Literal["illicit_conversion", "some_as_all", "fact_not_established", "unrelated_statement"]
"""A finer name for what went wrong in a step of a trace."""


class Fault(NamedTuple):
    """The first thing wrong: a stable code for counting, and a reason that a person can check."""

    code: str
    reason: str
    at: tuple[int, ...] = ()
    """The entries of the explanation that are at fault, counted from 0."""
    statement: int | None = None
    """The number of the statement that is false, left out or misused."""
    slip: Slip | None = None
