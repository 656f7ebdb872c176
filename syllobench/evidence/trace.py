"""A trace: one individual followed to a clash. It shows that statements cannot hold together."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, GetPydanticSchema, StrictInt, WithJsonSchema
from pydantic_core.core_schema import custom_error_schema
from typing_extensions import TypedDict

from ..logic import Fault, Statement, Step, check_trace
from .kind import Entries, Entry, Evidence, Terms, View

_Number = Annotated[
    StrictInt | Annotated[str, Field(pattern=r"^[0-9]{1,9}$"), AfterValidator(int)],
    WithJsonSchema({"type": "integer"}),
]
_NOT_GROUNDS = 'Input should be a statement\'s number, "suppose" or "otherwise"'
"""It is sent as feedback, and Pydantic's own message would name only the first alternative."""
_ONE_MESSAGE = GetPydanticSchema(
    lambda union, schema_of: custom_error_schema(schema_of(union), "by", custom_error_message=_NOT_GROUNDS)
)


class _PlainStep(TypedDict):
    term: str
    member: bool
    by: _Number


class _CaseStep(TypedDict):
    term: str
    member: bool
    by: Annotated[_Number | Literal["suppose", "otherwise"], _ONE_MESSAGE]


class _Trace(Evidence[Sequence[Step]]):
    def read(self, part: list[dict[str, Any]], terms: Terms) -> Sequence[Step]:
        return tuple([Step(terms[step["term"]], step["member"], step["by"]) for step in part])

    def write(self, content: Sequence[Step]) -> object:
        return [step._asdict() for step in content]

    def check(
        self, statements: Sequence[Statement], content: Sequence[Step], empty_terms: bool
    ) -> Fault | None:
        return check_trace(statements, content, empty_terms=empty_terms)

    def views(self, _: Sequence[Statement], content: Sequence[Step], marked: tuple[int, ...]) -> list[View]:
        return [View("trace", list(_entries(content)), marked=marked)]


def _entries(trace: Sequence[Step]) -> Iterator[Entry]:
    depth = 0
    for number, (term, member, by) in enumerate(trace, 1):
        fact = f"x is {'in' if member else 'not in'} {{0}}"
        if isinstance(by, int):
            grounds = f"by statement {by}" if by else "as every term has a member"
            yield Entry(f"{number}. {fact}, {grounds}", (term,), cites=by or None, depth=depth)
        elif by == "suppose":
            yield Entry(f"{number}. Suppose that {fact}", (term,), depth=depth)
            depth += 1
        else:
            depth = max(0, depth - 1)
            yield Entry(f"{number}. That fails, so {fact}", (term,), depth=depth)


Trace = Annotated[Entries[_PlainStep] | None, _Trace()]
CaseTrace = Annotated[Entries[_CaseStep] | None, _Trace()]
"""A trace that may suppose, which compound statements need."""
