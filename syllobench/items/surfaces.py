"""The ways of naming terms. A new surface is one entry in SURFACES."""

from collections.abc import Callable, Sequence
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..logic import Statement
from .meaningful import BELIEFS, meaningful_names

OWN, TRAINING = "own", "training"
_ALPHANUMERIC = ascii_letters + digits


class Naming(NamedTuple):
    """What a surface has to go on when it names the terms of one item."""

    form: str
    statements: Sequence[Statement]
    """With a belief, it is about the last of them."""
    terms: tuple[str, ...]
    draw: Draw
    nouns: Sequence[str]
    belief: str | None


class Surface(NamedTuple):
    names: Callable[[Naming], Sequence[str]]
    """A name for each of the naming's terms, in order."""
    beliefs: tuple[str | None, ...] = (None,)
    """The versions in which each problem is asked."""
    words: bool = True
    """Whether its names are words of some language, which a statement in another cannot hold."""


def _words(naming: Naming) -> list[str]:
    count = len(naming.terms)
    if count > len(naming.nouns):
        raise UsageError(f"An item needs {count} different words, and the list has {len(naming.nouns)}.")
    return naming.draw.sample(naming.nouns, count)


def _double_words(naming: Naming) -> list[str]:
    return [
        f"{next(word for word in naming.draw.sample(naming.nouns, 2) if word != head)}_{head}"
        for head in _words(naming)
    ]


def _symbols(naming: Naming) -> Sequence[str]:
    """A form keeps S, M and P. Other terms are numbered by first mention, which gives nothing away."""
    terms = naming.terms
    return terms if set(terms) == set("SMP") else [f"T{number}" for number in range(1, len(terms) + 1)]


def _random(naming: Naming, length: int = 12) -> list[str]:
    draw = naming.draw
    return [
        draw.choice(ascii_uppercase) + "".join(draw.choices(_ALPHANUMERIC, length - 1)) for _ in naming.terms
    ]


def _meaningful(naming: Naming) -> list[str]:
    believable = naming.belief == "believable"
    return meaningful_names(naming.form, tuple(naming.statements), naming.terms, believable, naming.draw)


def _training(naming: Naming) -> list[str]:
    """No other surface makes a name of this shape, so no training prompt is a benchmark prompt."""
    return [f"{name}{naming.draw.below(10)}" for name in _random(naming, 5)]


SURFACES = {
    "words": Surface(_words),
    "double-words": Surface(_double_words),
    "symbols": Surface(_symbols, words=False),
    "random": Surface(_random, words=False),
    "meaningful": Surface(_meaningful, beliefs=BELIEFS),
    OWN: Surface(lambda naming: naming.terms),
    TRAINING: Surface(_training, words=False),
}
PAPER_SURFACES = ("words", "double-words", "symbols", "random")
