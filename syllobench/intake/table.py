"""Reads CSV, TSV, JSON and JSONL as rows that know their place."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..english.terms import quoted
from ..errors import UsageError
from .json_values import json_values

_HEADER_WITHIN_LINES = 100
_MAX_HEADER_CHARACTERS = 20_000
_QUOTED = re.compile('"[^"]*"|["\']')
# A title may begin with a bracket, so only the way that JSON records begin overrules the file's name.
_JSON = re.compile(r"""[\[\s]*\{\s*["']""")


class Layout(NamedTuple):
    """The columns that a reader looks for."""

    role: Callable[[str], str | None]
    """What a column is for, given its `column_key`; None if it has no role."""
    complete: Callable[[Collection[str]], bool]
    """Whether these roles are enough."""
    needs: str
    """What to tell a user whose file lacks them."""

    def fits(self, names: Iterable[str]) -> bool:
        return self.complete({role for name in names if (role := self.role(column_key(name)))})


class TableRow(NamedTuple):
    place: str
    """As in "line 3" or, in a JSON array, "entry 3"."""
    cells: dict[str, Any]
    """By role. An empty CSV cell is None, as JSON's null is."""
    others: dict[str, Any]
    """The cells that have no role, by the name of their column."""
    problem: str | None = None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Names are the same when they differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, text: str, layout: Layout) -> Iterator[TableRow]:
    if text.lstrip().startswith("```"):  # As copied from a chat. Its lines keep their numbers.
        text = re.sub(r"(?m)^```\w*$", "", text)
    if not text.strip():
        raise UsageError(f"{path} is empty.")
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON.match(text):
        return _json_rows(path, text, layout)
    return _csv_rows(path, text, layout)


def _row_maker(names: Sequence[str], layout: Layout) -> Callable[[str, Sequence[Any]], TableRow]:
    """Works out the roles once, for every row that has these columns."""
    roles = [layout.role(column_key(name)) for name in names]
    with_role = [(role, index) for index, role in enumerate(roles) if role]
    without = [(name.strip(), index) for index, name in enumerate(names) if not roles[index] and name.strip()]
    twice = next((role for role, index in with_role if role in roles[:index]), None)
    problem = twice and f"two columns give its {twice}. Rename one."
    return lambda place, values: TableRow(
        place, {role: values[i] for role, i in with_role}, {name: values[i] for name, i in without}, problem
    )


def _lacking(path: Path, names: Iterable[str], layout: Layout) -> UsageError:
    found = ", ".join(quoted(name) for name in islice(names, 30)) or "none"
    return UsageError(f"{path} lacks a column. Found: {found}. {layout.needs}")


def _csv_rows(path: Path, text: str, layout: Layout) -> Iterator[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text)
    header_line, delimiter, header = _find_header(path, lines, layout)
    make_row, width = _row_maker(header, layout), len(header)
    if problem := make_row("", header).problem:
        raise UsageError(f"{path}, line {header_line}: {problem}")

    # Without `strict`, an unclosed quote would swallow the rows after it.
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for row in rows:
            filled = [cell if cell.strip() else None for cell in row]
            if any(filled[width:]):
                problem = f"it has more cells than the header. Put quotes round text with {delimiter!r}."
                yield TableRow(f"line {line}", {}, {}, problem)
            elif any(filled) and row[:width] != header:
                yield make_row(f"line {line}", filled + [None] * (width - len(row)))
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: a quote is unclosed or misplaced ({error}).") from None


def _find_header(path: Path, lines: Iterable[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The first line that names the columns, with its number and delimiter. What is above it is a title."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ",", "|"]  # A column's name may hold a comma, and hardly a tab.
    widest: list[str] = []
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        try:
            # Without quotes, which say nothing of the delimiter and can keep the sniffer busy for minutes.
            delimiter = sniffer.sniff(_QUOTED.sub("", line[:_MAX_HEADER_CHARACTERS]), "\t;,|").delimiter
        except csv.Error:  # One column.
            delimiter = ","
        names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        while names and not names[-1].strip():
            names.pop()
        if layout.fits(names):
            return number, delimiter, names
        widest = max(widest, names, key=len)
    raise _lacking(path, widest, layout)


def _json_rows(path: Path, text: str, layout: Layout) -> Iterator[TableRow]:
    row_maker = lru_cache(maxsize=64)(lambda names: _row_maker(names, layout))
    first: dict[str, Any] | None = None
    complete = False
    for place, value in json_values(path, text, is_row=layout.fits):
        if isinstance(value, dict):
            first = value if first is None else first
            complete = complete or layout.fits(value)
            yield row_maker(tuple(value))(place, tuple(value.values()))
        else:
            yield TableRow(
                place, {}, {}, str(value) if isinstance(value, UsageError) else "it is not a JSON object."
            )
    if first is None or complete:
        return
    if keys := _nesting(first, layout):
        raise UsageError(
            f"{path} has its rows nested inside {' > '.join(map(quoted, keys))}. Give an array of flat "
            "objects, one such object a line, or an object that holds one such array."
        )
    raise _lacking(path, first, layout)


def _nesting(outer: dict[str, Any], layout: Layout, depth: int = 6) -> list[str]:
    """The keys that lead down to an object with the columns that `outer` lacks."""
    for key, value in islice(outer.items(), 100 if depth else 0):
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict):
            if layout.fits([*outer, *inner]):
                return [key]
            if deeper := _nesting(inner, layout, depth - 1):
                return [key, *deeper]
    return []
