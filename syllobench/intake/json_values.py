"""The values that a JSON or JSONL file lists."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..english.terms import quoted
from ..errors import UsageError


def json_values(
    path: Path, text: str, is_row: Callable[[Iterable[str]], bool]
) -> Iterator[tuple[str, object]]:
    """Each value with its place. A broken line of JSONL gives a UsageError as its value.

    `is_row` tells by its keys whether a file's one object is a row itself, or may hold the array of rows.
    """
    try:
        document = _decode(text)
    except _Broken as fault:
        if not fault.more_follows and not re.search(r"(?i)\.(jsonl|ndjson)(\.gz)?$", path.name):
            raise UsageError(f"{path}, line {fault.line}: {fault}") from None
        return _by_line(text)
    if isinstance(document, dict) and not is_row(document):
        arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        document = arrays[0] if len(arrays) == 1 and is_row(arrays[0][0]) else document
    if isinstance(document, list):
        return ((f"entry {number}", value) for number, value in enumerate(document, 1))
    return iter([(f"line {text.count(chr(10), 0, len(text) - len(text.lstrip())) + 1}", document)])


class _Broken(UsageError):
    def __init__(self, why: str, line: int = 1, more_follows: bool = False) -> None:
        super().__init__(f"it is not valid JSON ({why}).")
        self.line, self.more_follows = line, more_follows


def _by_line(text: str) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            # As an array, so that a line may be empty or a comment, or end in a comma.
            values = _decode(f"[{line}\n]")
        except _Broken as fault:
            values = [fault]
        yield from ((f"line {number}", value) for value in values)


def _decode(text: str) -> Any:
    """Strict JSON first: pyjson5 would keep one of two equal keys, and refuse half of an emoji in a reply."""
    try:
        return _STRICT.decode(text)
    except RecursionError:
        raise _Broken("it is nested too deeply") from None
    except ValueError:
        pass
    import pyjson5

    try:
        return pyjson5.decode(text)
    except pyjson5.Json5EOF:
        raise _Broken("it is cut off", text.rstrip().count("\n") + 1) from None
    except (pyjson5.Json5Exception, ValueError) as error:
        near = re.search(r" near (\d+)", str(error.args[0]))
        place = max(0, int(near[1]) - 1) if near else 0
        why, line = f"at {quoted(text[place : place + 20].strip())}", text.count("\n", 0, place) + 1
        raise _Broken(why, line, isinstance(error, pyjson5.Json5ExtraData)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise _Broken("an object has one key twice")
    return value


_STRICT = json.JSONDecoder(object_pairs_hook=_without_repeats)
