"""Which column of a dataset holds what, and the texts of an argument in a row's cells."""

import ast
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..english.terms import quoted
from ..errors import UsageError
from .table import Layout, column_key

MAX_CELL_CHARACTERS = 500_000

_ROLE = re.compile(
    r"id|label|distinctterms|conclusion|premises|statements|(?:premise|statement)[1-9][0-9]{0,3}"
)
_ALIASES = {"premise": "premises", "majorpremise": "premise1", "minorpremise": "premise2"}
_ROLES = (
    "premise1, premise2, ... or premises, with conclusion; statement1, ... or statements, or text; id; label; "
    "distinct_terms"
)
_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


def layout_for(columns: Sequence[str]) -> Layout:
    """The usual names, but for those that `--column ROLE=NAME` replaces. An empty NAME drops the role."""
    named: dict[str, str] = {}
    whole = False
    for option in columns:
        left, equals, name = option.partition("=")
        whole = whole or column_key(left) == "text"
        role = "statements" if column_key(left) == "text" else _usual_role(column_key(left))
        if not equals or not role:
            raise UsageError(f"--column {quoted(option)} must be ROLE=NAME. The roles are: {_ROLES}.")
        if role in named or (column_key(name) and column_key(name) in named.values()):
            raise UsageError(f"--column {quoted(option)} repeats a role or a column.")
        named[role] = column_key(name)
    role_of = {key: role for role, key in named.items() if key}
    premises_named = any(role.startswith(("premise", "statement")) for role in role_of.values())

    def role_for(key: str) -> str | None:
        usual = _usual_role(key)
        replaced = usual in named or (premises_named and usual in ("premises", "statements"))
        replaced = replaced or (whole and usual not in ("id", "label", "distinctterms"))
        return role_of.get(key, None if replaced else usual)

    def complete(roles: Collection[str]) -> bool:
        return _has_statements(roles) and all(role in roles for role in role_of.values())

    asked = f"--column asks for {', '.join(columns)}. " if columns else ""
    return Layout(
        role_for,
        complete,
        f"{asked}A dataset needs premise1, premise2, ... (or premises) and conclusion. "
        "Map other names, as in --column conclusion=hypothesis.",
    )


def parts_of(cells: dict[str, Any], split: Callable[[str], list[str]]) -> list[str]:
    """The pieces that `split` makes of a row's texts, in the order of the argument, the conclusion last."""
    roles = _statement_roles(tuple(cells))
    found = [[part for text in _texts(role, cells[role]) for part in split(text) if part] for role in roles]
    premises = found
    if roles[-1] == "conclusion":
        *premises, conclusions = found
        if len(conclusions) != 1:
            raise UsageError(f"it needs one conclusion, and has {len(conclusions)}.")
    # Rows of different lengths leave their last premises empty. A gap before a filled one is a loss.
    if not all(premises) and (not premises[0] or any(premises[premises.index([]) :])):
        raise UsageError(f"{roles[premises.index([])]} is empty.")
    return [part for parts in found for part in parts]


def _texts(role: str, value: object) -> list[str]:
    """A cell holds nothing, a text or a list of texts."""
    if isinstance(value, str):
        if len(value) > MAX_CELL_CHARACTERS:
            raise UsageError(f"{role} is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
        if not value.lstrip().startswith(("['", '["', "[]", "[ ", "[\n")):
            return [value]
        # A data frame writes a list into a CSV cell as Python spells it, and an array without the commas.
        with suppress(ValueError, SyntaxError):
            if re.fullmatch(r"\[[\s,]*\]", _LITERAL.sub("", value).strip()):
                return [ast.literal_eval(literal) for literal in _LITERAL.findall(value)]
        raise UsageError(f"{role} is not a well-formed list of texts: {quoted(value)}.")
    texts: list[Any] = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{role} must be text or a list of texts, not {quoted(str(value))}.")
    return texts


@lru_cache(maxsize=64)
def _statement_roles(roles: tuple[str, ...]) -> list[str]:
    """The roles that hold statements, in the order of the argument."""
    if not _has_statements(roles):
        raise UsageError("it lacks its premises or its conclusion.")
    numbered = [role for role in roles if role[-1].isdigit()]
    numbered.sort(key=lambda role: int(re.sub(r"\D", "", role)))
    ordered = [*(role for role in ("premises", "statements") if role in roles), *numbered]
    if len({re.sub(r"\d", "", role) for role in ordered}) > 1:
        raise UsageError(
            f"its statements are given twice, in {', '.join(ordered)}. "
            f"Drop a column with --column {ordered[0]}= (no name)."
        )
    return [*ordered, "conclusion"] if "conclusion" in roles else ordered


def _has_statements(roles: Collection[str]) -> bool:
    argument = "conclusion" in roles and any(role.startswith("premise") for role in roles)
    return argument or any(role.startswith("statement") for role in roles)


def _usual_role(key: str) -> str | None:
    return key if _ROLE.fullmatch(key) else _ALIASES.get(key)
