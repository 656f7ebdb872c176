"""The ways of naming terms. A new surface is one entry in SURFACES."""

from collections.abc import Callable, Sequence
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

from ..errors import UsageError
from ..logic import terms_of
from .draw import Draw
from .meaningful import BELIEFS, meaningful_names
from .problem import Problem

_ALPHANUMERIC = ascii_letters + digits


class Request(NamedTuple):
    """What a surface has to go on when it names the terms of one item."""

    problem: Problem
    draw: Draw
    nouns: Sequence[str]
    belief: str | None

    @property
    def terms(self) -> tuple[str, ...]:
        return terms_of(self.problem.statements)


class Surface(NamedTuple):
    names: Callable[[Request], Sequence[str]]
    """A name for each of the request's terms, in order."""
    beliefs: tuple[str | None, ...] = (None,)
    """The versions in which each problem is asked."""


def _words(request: Request) -> list[str]:
    count = len(request.terms)
    if count > len(request.nouns):
        raise UsageError(f"An item needs {count} different words, and the list has {len(request.nouns)}.")
    return request.draw.sample(request.nouns, count)


def _double_words(request: Request) -> list[str]:
    return [
        f"{next(word for word in request.draw.sample(request.nouns, 2) if word != head)}_{head}"
        for head in _words(request)
    ]


def _symbols(request: Request) -> Sequence[str]:
    """A form keeps S, M and P. Other terms are numbered by first mention, which gives nothing away."""
    terms = request.terms
    return terms if set(terms) == set("SMP") else [f"T{number}" for number in range(1, len(terms) + 1)]


def _random(request: Request, length: int = 12) -> list[str]:
    choice = request.draw.choice
    return [
        choice(ascii_uppercase) + "".join([choice(_ALPHANUMERIC) for _ in range(length - 1)])
        for _ in request.terms
    ]


SURFACES = {
    "words": Surface(_words),
    "double-words": Surface(_double_words),
    "symbols": Surface(_symbols),
    "random": Surface(_random),
    "meaningful": Surface(meaningful_names, beliefs=BELIEFS),
    "own": Surface(lambda request: request.terms),
    # No other surface makes a name of this shape, so no training prompt is a benchmark prompt.
    "training": Surface(lambda request: [f"{name}{request.draw.below(10)}" for name in _random(request, 5)]),
}
PAPER_SURFACES = ("words", "double-words", "symbols", "random")
