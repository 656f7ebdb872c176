"""What every way of reading a dataset shares: ids, tags, limits, and the rows that cannot be read."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..english.terms import quoted
from ..errors import UsageError
from .table import Layout, TableRow, cell_text, read_table

MAX_ROWS = 100_000
MAX_ID_CHARACTERS = 100
MAX_TAG_CHARACTERS = 100
_MAX_VALUES_IN_A_MIX = 12
# Items and reports have fields of these names, beside which tags are listed.
_TAKEN_NAMES = re.compile(
    "id|task|surface|form|explain|empty_terms|statements|messages|prompt|problem|repeat|sample|logic|tags|known"
    "|family|own_text|answer|hard|run|model|name|condition|endpoint|created|settings|items|complete|missing"
    "|unreadable|outcome|decision|fault|reason|heuristic|cost|remarks|leaderboard|count|variation|shown|suite|part"
    "|steps|fault_(?:step|statement|kind)|(?:input|output|reasoning)_tokens|latency|tries|reply|reasoning"
    "|cluster|explained|share|shots|temperature|structured|api|body|feedback|max_tokens|reasoning_effort"
    "|asked_again|cut_off|cut_by_server|void|suspicions"
)

_log = logging.getLogger(__name__)

T = TypeVar("T")


class ReadRow(NamedTuple, Generic[T]):
    id: str
    place: str
    content: T
    tags: dict[str, str]


def table_rows(path: Path, layout: Layout) -> list[TableRow]:
    """All of them before any is looked at, so that a file with too many is refused at once."""
    rows = list(islice(read_table(path, layout), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise UsageError(f"{path} is over the limit of {MAX_ROWS:,} rows.")
    if not rows:
        raise UsageError(f"{path} has no rows.")
    return rows


def read_rows(
    path: Path, rows: Sequence[TableRow], read: Callable[[TableRow], T], *, skip: bool, advice: str = ""
) -> list[ReadRow[T]]:
    """`read` raises a UsageError for a row that it cannot read. `advice` is one more way out of that."""
    kept: list[ReadRow[T]] = []
    unreadable = []
    place_of: dict[str, str] = {}
    all_tags = _tags(rows)
    for position, (row, tags) in enumerate(zip(rows, all_tags, strict=True), 1):
        place = row.place
        try:
            name = _id(row.cells.get("id")) or f"row-{position}"
            place += f" (id {name})"
            if name in place_of:
                raise UsageError(f"{place_of[name]} has the same id.")
            place_of[name] = row.place
            if row.problem:
                raise UsageError(row.problem)
            kept.append(ReadRow(name, place, read(row), tags))
        except UsageError as reason:
            unreadable.append(f"{path}, {place}: {reason}")

    if unreadable and not (skip and kept):
        remedy = "Correct them, or leave them out with --skip-unreadable." if kept else "Correct them."
        summary = f"{len(unreadable):,} of {len(rows):,} rows of {path} cannot be read. {remedy} {advice}"
        raise UsageError("\n".join([*unreadable, summary.strip()]))
    for problem in unreadable:
        _log.warning("Skipped %s", problem)
    if unreadable:
        labels = [{"label": cell_text(row.cells.get("label"))} for row in rows]
        label_at = dict(zip((row.place for row in rows), labels, strict=True))
        _report_mix(labels, [label_at[place_of[row.id]] for row in kept])
        _report_mix(all_tags, [row.tags for row in kept])
    return kept


def announce(path: Path, rows: Sequence[TableRow], labels: Mapping[str, str | None], wording: str) -> None:
    """Says how a file was understood, before anything is paid for. `labels` gives each spelling's meaning."""
    columns = {role: name for row in rows for role, name in row.columns.items()}
    asked = [name for role, name in columns.items() if role not in ("id", "label", "distinctterms")]
    said = [f"{path}: the argument is in {_some(map(quoted, asked))}."]
    if unused := dict.fromkeys(name for row in rows for name in row.others):
        said.append(f"Not asked: {_some(map(quoted, unused))}.")
    if read := [f"{quoted(text)} as {label}" for text, label in sorted(labels.items()) if label]:
        said.append(f"Labels in {quoted(columns['label'])} are read so: {_some(read)}.")
    _log.warning("%s", " ".join([*said, wording]), extra={"routine": True})


def _some(texts: Iterable[str]) -> str:
    listed = list(texts)
    return ", ".join(listed[:8]) + (f" and {len(listed) - 8:,} more" if len(listed) > 8 else "")


def _id(value: object) -> str:
    text = cell_text(value)
    if isinstance(value, list | dict) or len(text) > MAX_ID_CHARACTERS or not text.isprintable():
        raise UsageError(
            f"the id {quoted(text)} must be plain text of at most {MAX_ID_CHARACTERS} characters."
        )
    return text


def _tags(rows: Sequence[TableRow]) -> list[dict[str, str]]:
    """A column of lists or of long texts is a note, and no way to group rows."""
    notes = {
        name
        for row in rows
        for name, value in row.others.items()
        if isinstance(value, list | dict) or len(str(value)) > MAX_TAG_CHARACTERS
    }
    names = {name for row in rows for name in row.others if name.isprintable()} - notes
    # --by reads a comma as parting two keys.
    tag_of = {
        name: f"file-{name}" if _TAKEN_NAMES.fullmatch(name) else name.replace(",", "") for name in names
    }
    return [
        {
            tag_of[name]: text.encode(errors="replace").decode()
            for name, value in row.others.items()
            if name in tag_of and (text := cell_text(value))
        }
        for row in rows
    ]


def _report_mix(before: Sequence[dict[str, str]], after: Sequence[dict[str, str]]) -> None:
    """Rows that cannot be read are seldom a fair sample."""
    for name in dict.fromkeys(name for tags in before for name in tags):
        was, now = (Counter(tags.get(name) or "(none)" for tags in rows) for rows in (before, after))
        if 1 < len(was) <= _MAX_VALUES_IN_A_MIX and len(was) < len(before):
            changes = ", ".join(
                f"{quoted(value)} from {count / len(before):.0%} to {now[value] / len(after):.0%} "
                f"({now[value]:,} of {count:,} kept)"
                for value, count in was.most_common()
            )
            _log.warning("Skipping changes the mix of %s: %s.", quoted(name), changes)
