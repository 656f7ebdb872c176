"""Statements: four moods, over plain terms or compound sides."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Mood = Literal["A", "E", "I", "O"]
MOODS: tuple[Mood, ...] = ("A", "E", "I", "O")

Fact = tuple[str, bool]
"""A term, and whether an individual is in it. With False it is the complement, non-X."""
Side = str | tuple[Fact, ...]
"""One plain term, or else facts: all of them hold of a subject, and at least one of a predicate."""

_WORDING = {"A": "All {} are {}.", "E": "No {} are {}.", "I": "Some {} are {}.", "O": "Some {} are not {}."}
_CONTRADICTORY: dict[Mood, Mood] = {"A": "O", "E": "I", "I": "E", "O": "A"}


class Statement(NamedTuple):
    mood: Mood
    subject: Side
    predicate: Side

    def __str__(self) -> str:
        mood, subject, predicate = self
        if not isinstance(subject, str):
            head, *narrowing = map(_worded, subject)
            subject = f"{head} that are {' and '.join(narrowing)}" if narrowing else head
        if not isinstance(predicate, str):
            if mood == "O" and len(predicate) > 1:  # "not Y or Z" has two readings.
                return f"Some {subject} are neither {' nor '.join(map(_worded, predicate))}."
            predicate = " or ".join(map(_worded, predicate))
        return _WORDING[mood].format(subject, predicate)

    @property
    def universal(self) -> bool:
        return self.mood in ("A", "E")

    @property
    def affirmative(self) -> bool:
        return self.mood in ("A", "I")

    @property
    def compound(self) -> bool:
        return not (isinstance(self.subject, str) and isinstance(self.predicate, str))

    @property
    def pair(self) -> tuple[str, str]:
        """The two terms of a statement that is not compound."""
        _, subject, predicate = self
        if isinstance(subject, str) and isinstance(predicate, str):
            return subject, predicate
        raise ValueError(f'"{self}" is not about two plain terms.')

    def negated(self) -> "Statement":
        return Statement(_CONTRADICTORY[self.mood], self.subject, self.predicate)

    def renamed(self, name: Mapping[str, str]) -> "Statement":
        mood, subject, predicate = self
        return Statement(
            mood,
            name[subject] if isinstance(subject, str) else tuple([(name[t], m) for t, m in subject]),
            name[predicate] if isinstance(predicate, str) else tuple([(name[t], m) for t, m in predicate]),
        )


def side_of(*facts: Fact) -> Side:
    """The one spelling of a side: a lone plain term is its name."""
    return facts[0][0] if len(facts) == 1 and facts[0][1] else facts


def facts_of(side: Side) -> tuple[Fact, ...]:
    return ((side, True),) if isinstance(side, str) else side


def _worded(fact: Fact) -> str:
    term, member = fact
    # Without brackets, "non-red apples" would be apples.
    return term if member else f"non-({term})" if " " in term else f"non-{term}"


def terms_of(statements: Iterable[Statement]) -> tuple[str, ...]:
    """Each term once, in order of first mention."""
    terms: dict[str, object] = {}
    for _, subject, predicate in statements:
        if isinstance(subject, str) and isinstance(predicate, str):
            terms[subject] = terms[predicate] = None
        else:
            terms.update(facts_of(subject) + facts_of(predicate))
    return tuple(terms)


def term_key(term: str) -> str:
    """Terms are the same when they differ only in case, spaces and underscores."""
    return "".join(term.casefold().replace("_", " ").split())


def shape_of(statements: Sequence[Statement]) -> tuple[Statement, ...]:
    """With the terms numbered, so that every surface and repeat of a form shares one call to the solver."""
    number: dict[str, int] = {}
    key = []
    for mood, a, b in statements:
        if not (isinstance(a, str) and isinstance(b, str)):
            names = {term: str(place) for place, term in enumerate(terms_of(statements))}
            return tuple([one.renamed(names) for one in statements])
        key.append((mood, number.setdefault(a, len(number)), number.setdefault(b, len(number))))
    return _plain_shape(tuple(key))


@lru_cache(maxsize=4096)
def _plain_shape(numbered: tuple[tuple[Mood, int, int], ...]) -> tuple[Statement, ...]:
    return tuple([Statement(mood, str(a), str(b)) for mood, a, b in numbered])
