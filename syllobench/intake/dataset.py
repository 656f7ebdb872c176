"""The user's own syllogisms."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..logic import Statement


class Row(NamedTuple):
    id: str
    statements: tuple[Statement, ...]


def read_dataset(path: Path, columns: Sequence[str], *, empty_terms: bool, skip: bool) -> list[Row]:
    raise NotImplementedError
