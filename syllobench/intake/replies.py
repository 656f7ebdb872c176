"""Replies that another runner collected."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..errors import UsageError
from .table import Layout, read_table
from .text import read_text

MAX_MEGABYTES = 1000

_LAYOUT = Layout(
    role=lambda key: key if key in ("id", "reply") else None,
    complete=lambda roles: "id" in roles and "reply" in roles,
    needs='Each reply needs "id" and "reply", as in {"id": "...", "reply": "text"}.',
)


def read_replies(path: Path) -> Iterator[tuple[str, str, str | None]]:
    """The place, the item's id and the text of each reply; None where the model gave none."""
    for place, cells, _, problem in read_table(path, read_text(path, MAX_MEGABYTES), _LAYOUT):
        if problem:
            raise UsageError(f"{path}, {place}: {problem}")
        item = "" if cells.get("id") is None else str(cells["id"]).strip()
        if not item or "reply" not in cells:
            raise UsageError(f'{path}, {place}: it has no "{"reply" if item else "id"}". {_LAYOUT.needs}')
        reply = cells["reply"]
        if isinstance(reply, dict):
            reply = json.dumps(reply, ensure_ascii=False)
        elif reply is not None and not isinstance(reply, str):
            kind = "a list" if isinstance(reply, list) else json.dumps(reply)
            raise UsageError(f"{path}, {place}: the reply is {kind}. Give its text, or null for none.")
        yield place, item, reply
