"""An item made of statements that someone typed, or of an export."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter

from ..english.sentences import read_statements
from ..errors import UsageError
from ..logic import Statement
from ..tasks import default_task, task_named
from .item import Briefing, Item, StoredStatement
from .rules import rules_for


def typed_item(
    sentences: Sequence[str],
    *,
    task: str = "",
    explain: str = "",
    empty_terms: bool = False,
    exact: bool = False,
) -> Item:
    if not (statements := read_statements(sentences, exact=exact)):
        raise UsageError('Give at least one statement, as in "All cats are animals".')
    return _item(statements, _briefing(task, explain, empty_terms, any(one.compound for one in statements)))


def exported_item(row: Mapping[str, Any]) -> Item:
    """From `Item.export`, or from any mapping with `statements`."""
    settings = {name: row[name] for name in ("task", "explain", "empty_terms") if row.get(name)}
    if not row.get("problem"):
        if "statements" not in row:
            raise UsageError('An item needs its "statements". Give a whole row of `syllobench items`.')
        return typed_item(row["statements"], exact="form" in row, **settings)
    try:
        logic, compound = _exported().validate_json(row["problem"])
    except (ValueError, TypeError):
        raise UsageError('The "problem" of this item is not as `syllobench items` wrote it.') from None
    return _item(tuple(map(Statement._make, logic)), _briefing(compound=compound, **settings))


@cache
def _exported() -> TypeAdapter[tuple[list[StoredStatement], bool]]:
    return TypeAdapter(tuple[list[StoredStatement], bool])


@lru_cache(maxsize=64)
def _briefing(
    task: str = "", explain: str = "", empty_terms: bool = False, compound: bool = False
) -> Briefing:
    chosen = task_named(task or default_task(dataset=False))
    return Briefing(chosen, rules_for(chosen, explain, empty_terms, compound))


def _item(statements: tuple[Statement, ...], briefing: Briefing) -> Item:
    problem = briefing.task.typed(statements)
    return Item("typed", "own", problem, briefing, problem.listing())
