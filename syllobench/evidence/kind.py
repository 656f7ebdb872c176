"""What every kind of explanation provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import Field

from ..logic import Fault, Link, Relation, Statement, term_key, terms_of

T = TypeVar("T")
Entries = Annotated[list[T], Field(fail_fast=True)]
"""A list in a reply. An error for each of a million bad entries would fill the memory."""
MOST_CIRCLES = 3

_QUOTES = "\"'`*.\u2018\u2019\u201c\u201d \t\n"
_CIRCLE = re.compile(r"(?:the )?(?:circle|set)(?: of| for)?[ _](.+)|(?:the )?(.+?)[ _](?:circle|set)", re.S)


class Entry(NamedTuple):
    """One line of an explanation."""

    wording: str
    """With {0}, {1}, ... where the terms go, so that they stay apart from the words."""
    terms: tuple[str, ...]
    relation: Relation | None = None
    """How its two terms lie, if they can be drawn as a pair of circles."""
    cites: int | None = None
    """The number of the statement that it rests on."""
    depth: int = 0
    """How many suppositions it stands under."""

    def __str__(self) -> str:
        return self.wording.format(*self.terms)


class View(NamedTuple):
    """An explanation as the page and the terminal show it."""

    kind: str
    entries: Sequence[Entry] = ()
    picture: Sequence[Link] = ()
    """How every pair of the terms lies, when one drawing can show them all."""
    remark: str = ""
    marked: tuple[int, ...] = ()
    """The positions of the entries that the verifier objects to."""
    gist: Sequence[Entry] = ()
    """The fault in a few entries, to lead with when there are many."""


class Terms(dict[str, str]):
    """From a term as a reply writes it to the term of the statements. An unknown one stays as it is."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        for term in terms_of(statements):
            self[term] = term

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {term_key(term): term for term in self.values()}

    def __missing__(self, written: str) -> str:
        bare = written[:500].lower().strip(_QUOTES)
        circled = _CIRCLE.fullmatch(bare)
        for spelling in (written, bare, (circled[1] or circled[2]).strip(_QUOTES) if circled else bare):
            if (key := term_key(spelling)) in self._by_key:
                return self._by_key[key]
        return written


class Evidence(ABC, Generic[T]):
    """Annotates a field of an answer. `T` is the explanation in the kernel's types."""

    @abstractmethod
    def read(self, part: Any, terms: Terms) -> T:
        """From the field's validated value."""

    @abstractmethod
    def write(self, content: T) -> object:
        """As JSON."""

    @abstractmethod
    def check(self, statements: Sequence[Statement], content: T, empty_terms: bool) -> Fault | None:
        """The first thing wrong."""

    @abstractmethod
    def views(self, statements: Sequence[Statement], content: T, marked: tuple[int, ...]) -> list[View]:
        """`marked` is where its check found a fault."""

    def is_blank(self, content: T, empty_terms: bool) -> bool:
        """Whether the reply left this field empty, as it is told to when it gives another."""
        return not content
