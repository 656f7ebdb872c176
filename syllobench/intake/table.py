"""Reads CSV, TSV, JSON, JSONL, Parquet and Excel as rows that know their place."""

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
from .binary import WORKBOOKS, is_parquet, parquet_records, sheets_of
from .json_values import json_values
from .text import MAX_MEGABYTES, read_text

_HEADER_WITHIN_LINES = 100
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
    """As in "line 3", "row 3" or, in a JSON array, "entry 3"."""
    cells: dict[str, Any]
    """By role. An empty CSV cell is None, as JSON's null is."""
    others: dict[str, Any]
    """The cells that have no role, by the name of their column."""
    columns: dict[str, str]
    """The name of the column that has each role."""
    problem: str | None = None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Names are the same when they differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def cell_text(value: object) -> str:
    """One spelling for what the formats write differently."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    text = unicodedata.normalize("NFC", str(value)).strip()
    # Spreadsheets and data frames turn 12 into 12.0.
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def read_table(path: Path, layout: Layout, max_megabytes: int = MAX_MEGABYTES) -> Iterator[TableRow]:
    if is_parquet(path):
        return _record_rows(path, parquet_records(path, max_megabytes), layout)
    if path.suffix.lower() in WORKBOOKS:
        return _sheet_rows(path, sheets_of(path, max_megabytes), layout)
    return text_rows(path, read_text(path, max_megabytes), layout)


def text_rows(path: Path, text: str, layout: Layout) -> Iterator[TableRow]:
    if text.lstrip().startswith("```"):  # As copied from a chat. Its lines keep their numbers.
        text = re.sub(r"(?m)^```\w*$", "", text)
    if not text.strip():
        raise UsageError(f"{path} is empty.")
    if path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson")) or _JSON.match(text):
        return _record_rows(path, json_values(path, text, is_row=layout.fits), layout)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text)
    above = []
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        cells = {one: next(csv.reader([line], delimiter=one, skipinitialspace=True)) for one in ",\t;|"}
        delimiter, names = max(cells.items(), key=lambda split: (layout.fits(split[1]), len(split[1])))
        if layout.fits(names):
            return _grid_rows(
                path, f"line {number}", names, _csv_lines(path, lines, number, delimiter), layout
            )
        above.append(names)
    raise _lacking(path, above, layout)


def _csv_lines(
    path: Path, lines: Iterable[str], before: int, delimiter: str
) -> Iterator[tuple[str, list[str]]]:
    # Without `strict`, an unclosed quote would swallow the rows after it.
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = before + 1
    try:
        for row in rows:
            yield f"line {line}", row
            line = before + rows.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: a quote is unclosed or misplaced ({error}).") from None


def _sheet_rows(path: Path, sheets: dict[str, list[list[str]]], layout: Layout) -> Iterator[TableRow]:
    tops = {name: rows[:_HEADER_WITHIN_LINES] for name, rows in sheets.items()}
    fitting = [name for name, top in tops.items() if any(map(layout.fits, top))]
    if not fitting:
        raise _lacking(path, [row for top in tops.values() for row in top], layout)
    if len(fitting) > 1:
        raise UsageError(f"{path} has such rows in the sheets {', '.join(map(quoted, fitting))}. Keep one.")
    rows = ((f"row {number}", row) for number, row in enumerate(sheets[fitting[0]], 1))
    place, header = next((place, row) for place, row in rows if layout.fits(row))
    return _grid_rows(path, place, header, rows, layout)


def _grid_rows(
    path: Path, place: str, header: list[str], rows: Iterable[tuple[str, list[str]]], layout: Layout
) -> Iterator[TableRow]:
    """The rows under a header, which is at `place`."""
    width = max(number for number, name in enumerate(header, 1) if name.strip())
    header = header[:width]
    make_row = _row_maker(header, layout)
    if problem := make_row(place, header).problem:
        raise UsageError(f"{path}, {place}: {problem}")
    for place, row in rows:
        filled = [cell if cell.strip() else None for cell in row]
        if any(filled[width:]):
            problem = (
                "it has more cells than the header. Name each column, and quote text that holds a separator."
            )
            yield TableRow(place, {}, {}, {}, problem)
        elif any(filled) and row[:width] != header:
            yield make_row(place, filled + [None] * (width - len(row)))


def _record_rows(path: Path, records: Iterable[tuple[str, object]], layout: Layout) -> Iterator[TableRow]:
    row_maker = lru_cache(maxsize=64)(lambda names: _row_maker(names, layout))
    first: dict[str, Any] | None = None
    complete = False
    for place, value in records:
        if isinstance(value, dict):
            first = value if first is None else first
            complete = complete or layout.fits(value)
            yield row_maker(tuple(value))(place, tuple(value.values()))
        else:
            problem = str(value) if isinstance(value, UsageError) else "it is not a JSON object."
            yield TableRow(place, {}, {}, {}, problem)
    if first is not None and not complete:
        lacking = _lacking(path, [list(first)], layout)
        nested = [quoted(key) for key, value in first.items() if isinstance(value, dict | list)]
        raise UsageError(f"{lacking} Columns nested inside {nested[0]} are not read.") if nested else lacking


def _row_maker(names: Sequence[str], layout: Layout) -> Callable[[str, Sequence[Any]], TableRow]:
    """Works out the roles once, for every row that has these columns."""
    roles = [layout.role(column_key(name)) for name in names]
    with_role = [(role, index) for index, role in enumerate(roles) if role]
    without = [(name.strip(), index) for index, name in enumerate(names) if not roles[index] and name.strip()]
    columns = {role: names[index].strip() for role, index in with_role}
    twice = next((role for role, index in with_role if role in roles[:index]), None)
    problem = twice and f"two columns give its {twice}. Rename one."

    def make_row(place: str, values: Sequence[Any]) -> TableRow:
        cells, others = {role: values[i] for role, i in with_role}, {name: values[i] for name, i in without}
        return TableRow(place, cells, others, columns, problem)

    return make_row


def _lacking(path: Path, rows: list[list[str]], layout: Layout) -> UsageError:
    """Shows the first of these rows that is too wide to be a title."""
    named = [[name for name in row if name.strip()] for row in rows]
    widest = max(map(len, named), default=0)
    header = next((row for row in named if len(row) > widest / 2), [])
    found = ", ".join(map(quoted, header[:30])) or "none"
    return UsageError(f"{path} lacks a column. Found: {found}. {layout.needs}")
