"""A diagram: how each pair of terms lies. It shows that statements can hold together."""

from collections.abc import Sequence
from functools import lru_cache
from math import comb
from typing import Annotated

from typing_extensions import TypedDict

from ..logic import RELATIONS, Fault, Link, Relation, Statement, check_diagram, realise, terms_of
from ..logic.relations import converse
from .kind import MOST_CIRCLES, Entries, Entry, Evidence, Terms, View

_WORDING = {relation: str(Link("{0}", "{1}", relation)) for relation in RELATIONS}
_FEW_PAIRS = 4
_NESTINGS = ("inside", "contains", "equal")


class WrittenLink(TypedDict):
    a: str
    b: str
    relation: Relation


class _Diagram(Evidence[Sequence[Link]]):
    def read(self, part: list[WrittenLink], terms: Terms) -> Sequence[Link]:
        return tuple([Link(terms[link["a"]], terms[link["b"]], link["relation"]) for link in part])

    def write(self, content: Sequence[Link]) -> object:
        return [link._asdict() for link in content]

    def check(self, statements: Sequence[Statement], content: Sequence[Link], _: bool) -> Fault | None:
        return check_diagram(statements, content)

    def views(
        self, statements: Sequence[Statement], content: Sequence[Link], marked: tuple[int, ...]
    ) -> list[View]:
        entries = [Entry(_WORDING[relation], (a, b), relation) for a, b, relation in content]
        if why := _undrawable(terms_of(statements), content):
            gist = _gist([content[place] for place in marked]) if len(content) > _FEW_PAIRS else ()
            return [View("diagram", entries, (), f"{why}, so it is shown pair by pair.", marked, gist)]
        return [View("diagram", entries, [link for link in content if link.a != link.b], "", marked)]


def _gist(faulty: Sequence[Link]) -> list[Entry]:
    """A long clash needs all of its links, but a run of circles, each within the next, says one thing."""
    spans = dict.fromkeys(faulty, 1)
    for term in dict.fromkeys(term for link in faulty for term in link[:2]):
        meeting = [link for link in spans if term in link[:2]]
        if len(meeting) == 2 and (joined := _joined(term, *meeting)):
            spans[joined] = sum(map(spans.pop, meeting))
    return [
        Entry(_WORDING[relation] + (f", by way of {count} pairs" if count > 1 else ""), (a, b), relation)
        for (a, b, relation), count in sorted(spans.items(), key=lambda span: span[1])
    ]


def _joined(term: str, one: Link, other: Link) -> Link | None:
    """What two nestings that meet at a term say of their far ends, if they run the same way."""
    a, first = (one.a, one.relation) if one.b == term else (one.b, converse(one.relation))
    b, second = (other.b, other.relation) if other.a == term else (other.a, converse(other.relation))
    strict = {first, second} - {"equal"}
    if len({a, term, b}) < 3 or len(strict) > 1 or first not in _NESTINGS or second not in _NESTINGS:
        return None
    return Link(b, a, "inside") if "contains" in strict else Link(a, b, "inside" if strict else "equal")


def _undrawable(terms: Sequence[str], links: Sequence[Link]) -> str | None:
    place = {term: str(number) for number, term in enumerate(terms)}
    if any(a not in place or b not in place for a, b, _ in links):
        return "It names something that is not a term"
    if len(terms) > MOST_CIRCLES:
        return "Circles cannot show every diagram of more than three terms"
    if not _realisable(frozenset([(place[a], place[b], relation) for a, b, relation in links])):
        return "No sets can lie like this all at once"
    if len({frozenset((a, b)) for a, b, _ in links if a != b}) < comb(len(terms), 2):
        return "It does not say how every pair lies"
    return None


@lru_cache(maxsize=2048)
def _realisable(links: frozenset[tuple[str, str, Relation]]) -> bool:
    return realise(map(Link._make, links)) is not None


DIAGRAM = _Diagram()
Diagram = Annotated[Entries[WrittenLink] | None, DIAGRAM]
