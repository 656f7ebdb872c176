"""People's conclusions, in the format of CCOBRA: a task such as "All;a;b/Some not;b;c", and a response."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..english.terms import quoted
from ..errors import UsageError
from ..logic import Mood, Statement
from .table import Layout, cell_text, read_table

MAX_ROWS = 1_000_000
_MOODS: dict[str, Mood] = {"all": "A", "no": "E", "some": "I", "some not": "O"}
_LAYOUT = Layout(
    role=lambda key: key if key in ("id", "task", "response") else None,
    complete=lambda roles: {"id", "task", "response"} <= set(roles),
    needs="People's answers need the columns id, task and response, as CCOBRA's files have: "
    "one row for each answer that a person gave. A table of counts or percentages cannot be read.",
)


class PersonsAnswer(NamedTuple):
    place: str
    person: str
    premises: tuple[Statement, ...]
    conclusion: Statement | None
    """None for NVC, no valid conclusion."""


def read_trials(path: Path) -> Iterator[PersonsAnswer]:
    """A row with no response is a question that was skipped, and is left out."""
    for count, (place, cells, *_, problem) in enumerate(read_table(path, _LAYOUT, 500), 1):
        try:
            if problem or count > MAX_ROWS:
                raise UsageError(problem or f"the file is over the limit of {MAX_ROWS:,} rows.")
            person, task, response = (cell_text(cells.get(role)) for role in ("id", "task", "response"))
            premises = tuple(map(_statement, task.split("/")))
            if "|" in response:
                raise UsageError(f"{quoted(response)} is several responses. Only single choices can be read.")
            if response:
                yield PersonsAnswer(
                    place, person, premises, None if response.lower() == "nvc" else _statement(response)
                )
        except UsageError as reason:
            raise UsageError(f"{path}, {place}: {reason}") from None


@lru_cache(maxsize=4096)
def _statement(text: str) -> Statement:
    quantifier, *terms = (" ".join(part.lower().split()) for part in text.split(";"))
    if quantifier not in _MOODS or len(terms) != 2 or not all(terms):
        raise UsageError(
            f'{quoted(text)} is not All, No, Some or "Some not" and two terms, as in All;cats;pets.'
        )
    return Statement(_MOODS[quantifier], *terms)
