"""Finds the JSON objects in prose, and parses them."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

Answer = dict[str, Any] | None
"""An object that a reply offers as its answer, in lower case; None for one that is not JSON."""

Span = tuple[int, int]

MOST_ANSWERS = 32
_DEEPEST = 1000

_IN_DOUBLE_QUOTES = r'"(?:[^"\\\n]|\\.)*+'
_IN_SINGLE_QUOTES = r"'(?:[^'\\\n]|\\.)*+"

STRING_VALUE = rf'"\s*+:\s*+{_IN_DOUBLE_QUOTES}"(?=\s*+[,}}])'
"""A key's string value. A search for markers steps over these, since a marker in a string is only text."""
OBJECT_START = re.compile(r"""\{ \s*+ ["']?\w++["']? \s*+ :""", re.VERBOSE)

_TOKEN = re.compile(
    rf"""
      [{{}}]
    # A quote opens a string only where JSON could have one, so an inch mark in the prose does no harm.
    | (?<=[{{\[,:]) \s*+ (?: {_IN_DOUBLE_QUOTES}"? | {_IN_SINGLE_QUOTES}'? )
    | ["']?\bdecision\b
    """,
    re.VERBOSE,
)
_PYTHON_NONE = re.compile(r":\s*+none(?=\s*+[,}])")


class Objects(NamedTuple):
    sources: list[str]
    """The text of each different object."""
    spans: list[Span]
    """Where the outermost ones lie, in order."""
    too_many: bool

    @property
    def end(self) -> int:
        return self.spans[-1][1] if self.spans else 0


def objects_with_decision(text: str) -> Objects:
    """The pairs of braces that have a `decision` key directly inside them."""
    sources: dict[str, None] = {}
    spans: list[Span] = []
    # Nested objects share their text, which must not be parsed once for every level.
    room = 3 * len(text)
    for start, stop, has_decision in _braces(text) if "decision" in text else ():
        if has_decision:
            _add_outermost(spans, start, stop)
            room -= stop - start
            if room >= 0 and len(sources) <= MOST_ANSWERS:
                sources[text[start:stop]] = None
    return Objects(list(sources), spans, too_many=room < 0 or len(sources) > MOST_ANSWERS)


def outermost_objects(text: str) -> list[str]:
    """The text of each different object that lies in no other."""
    spans: list[Span] = []
    for start, stop, _ in _braces(text):
        if OBJECT_START.match(text, start):
            _add_outermost(spans, start, stop)
    return list(dict.fromkeys(text[start:stop] for start, stop in spans))


def _add_outermost(spans: list[Span], start: int, stop: int) -> None:
    while spans and spans[-1][0] > start:
        spans.pop()
    spans.append((start, stop))


def _braces(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each pair of braces as it closes: its start, its end, and whether `decision` is directly inside it."""
    opened: deque[tuple[int, bool]] = deque(maxlen=_DEEPEST)
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            opened.append((token.start(), False))
        elif opened and token[0] == "}":
            start, has_decision = opened.pop()
            yield start, token.end(), has_decision
        elif opened and token[0].strip().strip("\"'") == "decision":
            opened[-1] = (opened[-1][0], True)


def parse_strictly(text: str) -> Any:
    """The value of a JSON text, or None."""
    try:
        value = json.loads(text)
        # A capital written as an escape has survived the lowering of the text.
        return _lowered(value) if "\\u" in text else value
    except (ValueError, RecursionError):
        return None


def parse_leniently(source: str) -> Answer:
    """An object in JSON or JSON5, which allows single quotes, bare keys, comments and trailing commas."""
    value = parse_strictly(source)
    if value is None:
        import pyjson5  # Most runs never need it.

        try:
            value = _lowered(pyjson5.decode(_PYTHON_NONE.sub(": null", source)))
        except pyjson5.Json5Exception:
            return None
    return value if isinstance(value, dict) else None


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lowered(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_lowered(part) for part in value]
    return value.lower() if isinstance(value, str) else value
