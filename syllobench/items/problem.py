"""A question's logical shape, before a surface names its terms."""

from typing import NamedTuple

from ..logic import Statement


class Problem(NamedTuple):
    form: str
    """Unique within a run. Items that share it are not independent, so statistics cluster on it."""
    statements: tuple[Statement, ...]
    length: int | None = None
    """The length of a chain, without its distractors."""
