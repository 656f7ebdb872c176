"""The ways of naming terms. A new surface is one entry in SURFACES."""

from collections.abc import Callable, Sequence
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

from ..errors import UsageError
from .meaningful import BELIEFS, meaningful_names
from .naming import Naming

OWN, TRAINING = "own", "training"
_ALPHANUMERIC = ascii_letters + digits


class Surface(NamedTuple):
    names: Callable[[Naming], Sequence[str]]
    """A name for each of the naming's terms, in order."""
    beliefs: tuple[str | None, ...] = (None,)
    """The versions in which each problem is asked."""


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


SURFACES = {
    "words": Surface(_words),
    "double-words": Surface(_double_words),
    "symbols": Surface(_symbols),
    "random": Surface(_random),
    "meaningful": Surface(meaningful_names, beliefs=BELIEFS),
    OWN: Surface(lambda naming: naming.terms),
    # No other surface makes a name of this shape, so no training prompt is a benchmark prompt.
    TRAINING: Surface(lambda naming: [f"{name}{naming.draw.below(10)}" for name in _random(naming, 5)]),
}
PAPER_SURFACES = ("words", "double-words", "symbols", "random")
