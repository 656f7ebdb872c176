"""Flat rows as JSON and CSV."""

import csv
import json
from collections.abc import Mapping, Sequence
from io import StringIO

from .escaping import spreadsheet


def to_json(rows: Sequence[Mapping[str, object]]) -> str:
    """A row to a line."""
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def to_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The header has every field of any row."""
    file, fields = StringIO(), dict.fromkeys(field for row in rows for field in row)
    lines = csv.writer(file, lineterminator="\n")
    lines.writerow(map(_cell, fields))
    lines.writerows([_cell(row.get(field)) for field in fields] for row in rows)
    return file.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    return spreadsheet(value) if isinstance(value, str) else value
