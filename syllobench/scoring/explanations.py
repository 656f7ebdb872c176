"""Turns the explanation in a reply into the kernel's types, and has the kernel check it."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field, StrictInt, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ..logic import (
    Link,
    Relation,
    Statement,
    Step,
    World,
    check_diagram,
    check_individuals,
    check_trace,
    term_key,
)


class _Link(TypedDict):
    a: str
    b: str
    relation: Relation


class _Step(TypedDict):
    term: str
    member: bool
    by: StrictInt | Annotated[str, Field(pattern=r"^[0-9]{1,9}$")]


_DIAGRAM = TypeAdapter(list[_Link])
_INDIVIDUALS = TypeAdapter(list[list[str]])
_TRACE = TypeAdapter(list[_Step])

_QUOTES = "\"'`*.\u2018\u2019\u201c\u201d \t\n"
_CIRCLE = re.compile(r"(?:the )?(?:circle|set)(?: of| for)?[ _](.+)|(?:the )?(.+?)[ _](?:circle|set)", re.S)


class Flaw(NamedTuple):
    """A fault of the kernel's, or `malformed` for an explanation that never reached it."""

    code: str
    reason: str
    at: tuple[int, ...] = ()


class Terms(dict[str, str]):
    """From a term as a reply writes it to the term of the statements. An unknown one stays as it is."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        super().__init__({term.lower(): term for _, a, b in statements for term in (a, b)})
        self._by_key: dict[str, str] = {}

    def __missing__(self, written: str) -> str:
        self._by_key = self._by_key or {term_key(term): term for term in self.values()}
        bare = written[:500].strip(_QUOTES)
        circled = _CIRCLE.fullmatch(bare)
        for spelling in (written, bare, (circled[1] or circled[2]).strip(_QUOTES) if circled else bare):
            if (key := term_key(spelling)) in self._by_key:
                return self._by_key[key]
        return written


def read_diagram(part: Any, terms: Terms) -> list[Link]:
    return [
        Link(terms[link["a"]], terms[link["b"]], link["relation"]) for link in _DIAGRAM.validate_python(part)
    ]


def read_individuals(part: Any, terms: Terms) -> World:
    return tuple([tuple([terms[term] for term in one]) for one in _INDIVIDUALS.validate_python(part)])


def read_trace(part: Any, terms: Terms) -> list[Step]:
    return [
        Step(terms[step["term"]], step["member"], int(step["by"])) for step in _TRACE.validate_python(part)
    ]


def check_explanation(
    answer: dict[str, Any] | None, kind: str, claims: Sequence[Statement], empty_terms: bool
) -> Flaw | None:
    """Checks the `diagram`, `individuals` or `trace` of one answer."""
    if answer is None:
        return Flaw("malformed", "The explanation is not valid JSON.")
    part, terms = answer.get(kind), Terms(claims)
    if part is None or (part == [] and not (kind == "individuals" and empty_terms)):
        return Flaw("no_explanation", f'The true answer calls for "{kind}", and the reply gives none.')
    try:
        if kind == "diagram":
            fault = check_diagram(claims, read_diagram(part, terms))
        elif kind == "individuals":
            fault = check_individuals(claims, read_individuals(part, terms), empty_terms=empty_terms)
        else:
            fault = check_trace(claims, read_trace(part, terms), empty_terms=empty_terms)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        place = [f"entry {step + 1}" if isinstance(step, int) else f'"{step}"' for step in first["loc"][:2]]
        return Flaw("malformed", f"""{", ".join([f'In "{kind}"', *place])}: {first["msg"]}.""")
    return Flaw(*fault) if fault else None
