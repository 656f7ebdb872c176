"""The sentences in the cells of a row."""

import ast
from typing import Any

from ..english.sentences import MAX_STATEMENTS, split_sentences
from ..english.terms import quoted
from ..errors import UsageError
from .columns import statement_roles

MAX_CELL_CHARACTERS = 500_000


def sentences_of(cells: dict[str, Any]) -> list[str]:
    """In the order of the argument, the conclusion last."""
    roles = statement_roles(tuple(cells))
    found = [
        [sentence for text in cell_texts(role, cells[role]) for sentence in split_sentences(text)]
        for role in roles
    ]
    premises = found
    if roles[-1] == "conclusion":
        *premises, conclusions = found
        if len(conclusions) != 1:
            raise UsageError(f"it needs one conclusion, and has {len(conclusions)}.")
    require_no_gap(roles, premises)
    sentences = [sentence for several in found for sentence in several]
    if not 2 <= len(sentences) <= MAX_STATEMENTS:
        raise UsageError(f"a row takes 2 to {MAX_STATEMENTS:,} statements, and it has {len(sentences):,}.")
    return sentences


def require_no_gap(roles: list[str], premises: list[list[str]]) -> None:
    """Rows of different lengths leave their last premises empty. A gap before a filled one is a loss."""
    if not all(premises) and (not premises[0] or any(premises[premises.index([]) :])):
        raise UsageError(f"{roles[premises.index([])]} is empty.")


def cell_texts(role: str, value: object) -> list[str]:
    """A cell holds nothing, a text or a list of texts."""
    if isinstance(value, str):
        if len(value) > MAX_CELL_CHARACTERS:
            raise UsageError(f"{role} is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
        if not value.lstrip().startswith(("['", '["', "[]", "[ ", "[\n")):
            return [value]
        # A data frame writes a list into a CSV cell as Python spells it.
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise UsageError(f"{role} is not a well-formed list: {quoted(str(value))}.") from None
    texts: list[Any] = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{role} must be text or a list of texts, not {quoted(str(value))}.")
    return texts
