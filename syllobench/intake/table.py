"""Reads CSV, TSV, JSON and JSONL as records that know their line."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..english.terms import quoted
from ..errors import UsageError

_HEADER_WITHIN_LINES = 100
# The JSON decoder counts lines from the top for each error, so thousands of them would take minutes.
_MAX_BROKEN_LINES = 200
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\ufeff]+|(?://|#|```).*)*+")


class Layout(NamedTuple):
    """The columns that a reader looks for."""

    role: Callable[[str], str | None]
    """What a column is for, given its `column_key`; None if it is not read."""
    complete: Callable[[Collection[str]], bool]
    """Whether these roles are enough."""
    needs: str
    """What to tell a user whose file lacks them."""


class Record(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By role. An empty CSV cell is None, as JSON's null is."""
    problem: str | None = None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Names are the same when they differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, text: str, layout: Layout) -> Iterator[Record]:
    start = _skip(text, 0)
    if start == len(text):
        raise UsageError(f"{path} is empty.")
    # A title may begin with a bracket, so only the way that JSON records begin overrules the file's name.
    if path.suffix.lower() in (".json", ".jsonl") or re.compile(r'[\[\s]*\{\s*"').match(text, start):
        return _json_records(path, text, layout)
    return _csv_records(path, text, layout)


def _record(line: int, cells: Iterable[tuple[str, Any]], layout: Layout) -> Record:
    by_role: dict[str, Any] = {}
    for name, value in cells:
        if role := layout.role(column_key(name)):
            if role in by_role:
                return Record(line, by_role, f"two columns give its {role}. Rename one.")
            by_role[role] = value
    return Record(line, by_role)


def _lacking(path: Path, names: Iterable[str], layout: Layout) -> UsageError:
    found = ", ".join(quoted(name) for name in islice(names, 30)) or "none"
    return UsageError(f"{path} lacks a column. Found: {found}. {layout.needs}")


def _csv_records(path: Path, text: str, layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text)
    header_line, separator, header = _find_header(path, lines, layout)
    if problem := _record(header_line, zip(header, header, strict=True), layout).problem:
        raise UsageError(f"{path}, line {header_line}: {problem}")

    # Without `strict`, an unclosed quote would swallow the rows after it.
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for row in rows:
            filled = [cell if cell.strip() else None for cell in row]
            if any(filled[len(header) :]):
                problem = f"it has more cells than the header. Put quotes round text with {separator!r}."
                yield Record(line, {}, problem)
            elif any(filled) and row[: len(header)] != header and row != ["```"]:
                yield _record(line, zip(header, filled + [None] * len(header), strict=False), layout)
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: a quote is unclosed or misplaced ({error}).") from None


def _find_header(path: Path, lines: Iterable[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The first line that names the columns, under any separator. What is above it is a title."""
    widest: list[str] = []
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in ",\t;|"}
        for separator, names in sorted(splits.items(), key=lambda split: -len(split[1])):
            while names and not names[-1].strip():
                names.pop()
            if layout.complete({role for name in names if (role := layout.role(column_key(name)))}):
                return number, separator, names
            widest = max(widest, names, key=len)
    raise _lacking(path, widest, layout)


def _json_records(path: Path, text: str, layout: Layout) -> Iterator[Record]:
    line, counted = 1, 0
    first: dict[str, Any] | None = None
    complete = False
    for position, value in _json_values(path, text, _start_of_records(text, layout)):
        line, counted = line + text.count("\n", counted, position), position
        if isinstance(value, dict):
            record = _record(line, value.items(), layout)
            first = value if first is None else first
            complete = complete or layout.complete(record.cells)
            yield record
        else:
            yield Record(
                line, {}, str(value) if isinstance(value, UsageError) else "it is not a JSON object."
            )
    if first is not None and not complete:
        raise _lacking(path, first, layout)


def _start_of_records(text: str, layout: Layout) -> int | None:
    """Where the list begins in a file like {"name": "mine", "rows": [...]}; None for any other file."""
    try:
        document = json.loads(text) if text.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return None
    lists = [
        name
        for name, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) != 1 or layout.complete(_record(1, document.items(), layout).cells):
        return None
    opening = re.search(rf'"{re.escape(lists[0])}"\s*:\s*(?=\[\s*\{{)', text)
    return opening.end() if opening else None


def _json_values(path: Path, text: str, inner_list: int | None) -> Iterator[tuple[int, object]]:
    """Each value of an array or a stream of values, with its position. A broken line gives its error."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    position, in_array, broken = inner_list or 0, False, 0
    while (position := _skip(text, position)) < len(text):
        if text[position] == ("]" if in_array else "["):
            if in_array and inner_list:
                return
            position, in_array = position + 1, not in_array
            continue
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            value = UsageError(f"it is not valid JSON ({_json_fault(text, error)}).")
            end = text.find("\n", position) + 1 or len(text)
            broken += 1
            # Only with one record a line is it clear where the next one starts.
            following = _skip(text, end)
            if in_array or text[following : following + 1] not in "{" or broken > _MAX_BROKEN_LINES:
                line = text.count("\n", 0, position) + 1
                raise UsageError(f"{path}, the record that starts on line {line}: {value}") from None
        yield position, value
        position = end
    if in_array:
        raise UsageError(f'{path} is cut off: its list has no closing "]".')


def _json_fault(text: str, error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    # The decoder points at the comma from Python 3.13 on, and before that at the bracket.
    if (
        re.search(r",\s*[}\]]$", text[max(0, error.pos - 80) : error.pos + 1])
        or "trailing comma" in error.msg
    ):
        return "remove the comma before the closing bracket"
    return error.msg.removesuffix(" at").removesuffix(" starting")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("an object has one key twice")
    return value


def _skip(text: str, position: int) -> int:
    """Past spaces, commas, comments and code fences."""
    between = _BETWEEN_RECORDS.match(text, position)
    return between.end() if between else position
