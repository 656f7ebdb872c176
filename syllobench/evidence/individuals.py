"""A world: individuals, each given by its terms. It shows that statements can hold together."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated

from ..logic import Fault, Statement, World, check_individuals, diagram_of, terms_of
from .kind import MOST_CIRCLES, Entries, Entry, Evidence, Terms, View


class _Individuals(Evidence[World]):
    def read(self, part: list[list[str]], terms: Terms) -> World:
        return tuple([tuple([terms[term] for term in individual]) for individual in part])

    def write(self, content: World | None) -> object:
        """None is for no world, since an empty list can be one."""
        return content

    def check(self, statements: Sequence[Statement], content: World, empty_terms: bool) -> Fault | None:
        return check_individuals(statements, content, empty_terms=empty_terms)

    def views(self, statements: Sequence[Statement], content: World, marked: tuple[int, ...]) -> list[View]:
        if not content:
            return [View("individuals", remark="A world with nobody in it.")]
        terms = terms_of(statements)
        # A circle cannot be empty.
        drawable = len(terms) <= MOST_CIRCLES and set(terms) == {term for one in content for term in one}
        picture = diagram_of(content, combinations(terms, 2)) if drawable else ()
        return [View("individuals", [_entry(*one) for one in enumerate(content, 1)], picture, "", marked)]

    def is_blank(self, content: World, empty_terms: bool) -> bool:
        """Where terms may be empty, so may the world."""
        return not content and not empty_terms


def _entry(number: int, terms: tuple[str, ...]) -> Entry:
    places = ", ".join(f"{{{place}}}" for place in range(len(terms)))
    return Entry(f"Individual {number} is in {places or 'no term'}", terms)


Individuals = Annotated[Entries[Entries[str]] | None, _Individuals()]
