"""An item made of statements that someone typed, or of an export."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter

from ..english.assumptions import Question
from ..english.sentences import read_statements
from ..english.terms import spelled_as_complement
from ..errors import UsageError
from ..logic import Statement, terms_of
from ..tasks import default_task, task_named
from .item import Briefing, Item, StoredStatement
from .spec import rules_for


def typed_item(
    sentences: Sequence[str],
    *,
    task: str = "",
    explain: str = "",
    empty_terms: bool = False,
    exact: bool = False,
) -> Item:
    question = question_of(task, empty_terms)
    statements = read_statements(sentences, exact=exact, names=True, question=question)
    if not exact and any(map(spelled_as_complement, terms_of(statements))):
        # A complement that is never set against its term has members, as a name has, where that matters.
        with suppress(UsageError):
            complemented = read_statements(sentences, question=question)
            statements = complemented if question(complemented) == question(statements) else statements
    if not statements:
        raise UsageError('Give at least one statement, as in "All cats are animals".')
    return _typed(statements, task, explain, empty_terms)


def _typed(statements: tuple[Statement, ...], task: str, explain: str, empty_terms: bool) -> Item:
    return _item(statements, _briefing(task, explain, empty_terms, any(one.compound for one in statements)))


def question_of(task: str, empty_terms: bool) -> Question:
    def answer(statements: tuple[Statement, ...]) -> object:
        with suppress(UsageError):
            return _typed(statements, task, "", empty_terms).truth().decisions
        return None

    return answer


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
