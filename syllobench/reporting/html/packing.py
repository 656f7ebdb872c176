"""Makes the page's data small. runs.js undoes all of it.

Replies and reasons differ from item to item mostly in their terms. With a mark in place of each term
they repeat, and what repeats is nearly free once compressed.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence

from ..text.escaping import printable

# Control characters, which no printable text holds.
_MARKS = [chr(code) for code in range(0x80, 0xA0)]


class Glossary:
    """An item's terms."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}
        self.names = [printable(term) for term in terms]
        # Texts about many terms do not repeat, with marks or without.
        self.complete = len(terms) <= len(_MARKS)
        marks = zip(self.names if self.complete else (), _MARKS, strict=False)
        self._marks = sorted([one for one in marks if one[0]], key=lambda one: -len(one[0]))

    def marked(self, text: str | None) -> str | None:
        if not text:
            return text
        text = printable(text.replace("\r\n", "\n"))
        for name, mark in self._marks:
            text = text.replace(name, mark)
        return text


def columns(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    """A list for each field that is used, since like values compress best side by side."""
    names = dict.fromkeys([name for row in rows for name in row])
    return {name: [row.get(name) for row in rows] for name in names}


def packed(block: object) -> str:
    text = json.dumps(block, separators=(",", ":"), ensure_ascii=False)
    return b64encode(zlib.compress(text.encode(errors="backslashreplace"))).decode()
