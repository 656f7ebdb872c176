"""The four kinds of statement."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Mood = Literal["A", "E", "I", "O"]
MOODS: tuple[Mood, ...] = ("A", "E", "I", "O")

_WORDING = {"A": "All {} are {}.", "E": "No {} are {}.", "I": "Some {} are {}.", "O": "Some {} are not {}."}
_CONTRADICTORY: dict[Mood, Mood] = {"A": "O", "E": "I", "I": "E", "O": "A"}


class Statement(NamedTuple):
    mood: Mood
    subject: str
    predicate: str

    def __str__(self) -> str:
        return _WORDING[self.mood].format(self.subject, self.predicate)

    @property
    def universal(self) -> bool:
        return self.mood in ("A", "E")

    @property
    def affirmative(self) -> bool:
        return self.mood in ("A", "I")

    def negated(self) -> "Statement":
        return Statement(_CONTRADICTORY[self.mood], self.subject, self.predicate)


def terms_of(statements: Iterable[Statement]) -> tuple[str, ...]:
    """Each term once, in order of first mention."""
    return tuple({term: None for _, subject, predicate in statements for term in (subject, predicate)})


def term_key(term: str) -> str:
    """Terms are the same when they differ only in case, spaces and underscores."""
    return "".join(term.casefold().replace("_", " ").split())
