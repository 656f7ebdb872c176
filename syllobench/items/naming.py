"""What a surface has to go on when it names the terms of one item."""

from collections.abc import Sequence
from typing import NamedTuple

from ..draw import Draw
from ..logic import Statement


class Naming(NamedTuple):
    form: str
    statements: Sequence[Statement]
    """With a belief, it is about the last of them."""
    terms: tuple[str, ...]
    draw: Draw
    nouns: Sequence[str]
    belief: str | None
