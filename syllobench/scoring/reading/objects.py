"""Finds the JSON objects in prose, and parses them."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

MOST_TRIED = 32
"""How many objects, and how many marks, are tried from the end of a reply. It bounds a looping reply's cost."""

STRING_VALUE = r""":\s*+(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')(?=\s*+[,}])"""
"""Searches step over a key's string value, since a brace or a tag in it is only text."""

_TOKEN = re.compile(rf"""[{{}}]|{STRING_VALUE}|(?P<field>decision(?=["']?\s*+:)|:\s*+\[)""", re.IGNORECASE)
_PYTHON_NONE = re.compile(r":\s*+none(?=\s*+[,}])")


def objects_from_last(text: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each complete object that holds a decision or a list, with where it ends."""
    opened: list[int] = []
    with_field: set[int] = set()
    spans: deque[tuple[int, int]] = deque(maxlen=MOST_TRIED)
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            opened.append(token.start())
        elif opened and token["field"]:
            with_field.add(opened[-1])
        elif opened and token[0] == "}" and (start := opened.pop()) in with_field:
            spans.append((start, token.end()))
    for start, end in reversed(spans):
        value = parse_strictly(text[start:end]) or _parse_leniently(text[start:end])
        if isinstance(value, dict):
            yield value, end


def parse_strictly(text: str) -> Any:
    """The value of a JSON text, or None. An object's own keys are put in lower case."""
    try:
        value = from_json(text)
    except (ValueError, TypeError):  # The second is for a lone surrogate.
        return None
    if isinstance(value, dict) and not "".join(value).islower():
        return {key.lower(): part for key, part in value.items()}
    return value


def _parse_leniently(source: str) -> Any:
    """JSON5 allows single quotes, bare keys, comments and trailing commas. Lowering admits Python's True."""
    import pyjson5  # Most runs never need it.

    try:
        return pyjson5.decode(_PYTHON_NONE.sub(": null", source.lower()))
    except pyjson5.Json5Exception:
        return None
