"""Replies that another runner collected."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..english.terms import quoted
from ..errors import UsageError
from .table import Layout, TableRow, cell_text, column_key, read_table

MAX_MEGABYTES = 1000
_UNKNOWN = ("nan", "na", "n/a")
"""What data frames and people write for a figure that they lack."""


class Extras(BaseModel):
    """What a runner may say of a reply, under the names that a run's log has."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)
    input_tokens: int | None = Field(None, ge=0, lt=10**12)
    output_tokens: int | None = Field(None, ge=0, lt=10**12)
    reasoning_tokens: int | None = Field(None, ge=0, lt=10**12)
    cost: float | None = Field(None, ge=0)
    latency: float | None = Field(None, ge=0)
    tries: int | None = Field(None, ge=1, lt=10**12)
    reasoning: str | None = None


class CollectedReply(NamedTuple):
    place: str
    id: str
    text: str | None
    """None where the model gave none."""
    extras: dict[str, Any]


_LAYOUT = Layout(
    role={column_key(name): name for name in ("id", "reply", *Extras.model_fields)}.get,
    complete=lambda roles: "id" in roles and "reply" in roles,
    needs='Each reply needs "id" and "reply", as in {"id": "...", "reply": "text"}.',
)


def read_replies(path: Path) -> Iterator[CollectedReply]:
    for row in read_table(path, _LAYOUT, MAX_MEGABYTES):
        try:
            yield _reply(row)
        except UsageError as reason:
            raise UsageError(f"{path}, {row.place}: {reason}") from None


def _reply(row: TableRow) -> CollectedReply:
    item, reply = cell_text(row.cells.get("id")), row.cells.get("reply")
    if row.problem or not item or "reply" not in row.cells:
        raise UsageError(row.problem or f'it has no "{"reply" if item else "id"}". {_LAYOUT.needs}')
    if isinstance(reply, dict):
        reply = json.dumps(reply, ensure_ascii=False, default=str)
    elif reply is not None and not isinstance(reply, str):
        kind = "a list" if isinstance(reply, list) else cell_text(reply)
        raise UsageError(f"the reply is {kind}. Give its text, or null for none.")
    given = {role: cell for role, cell in row.cells.items() if str(cell).lower() not in _UNKNOWN}
    try:
        return CollectedReply(row.place, item, reply, Extras(**given).model_dump(exclude_none=True))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{fault['loc'][0]} is {quoted(str(fault['input']))}. {fault['msg']}.") from None
