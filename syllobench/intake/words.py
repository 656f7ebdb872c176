"""Word lists."""

import logging
import re
import unicodedata
from pathlib import Path

from ..english.plurals import plural_keys
from ..english.terms import check_term, quoted
from ..errors import UsageError
from ..logic import term_key
from .binary import WORKBOOKS, is_parquet
from .json_values import json_values
from .table import Layout, TableRow, column_key, read_table, text_rows
from .text import read_text

MIN_WORDS = 3
MAX_WORDS = 100_000
MAX_WORD_CHARACTERS = 40

_HEADERS = ("word", "words", "noun", "nouns", "term", "terms")
_LAYOUT = Layout(
    role=lambda key: "word" if key in _HEADERS else None,
    complete=bool,
    needs='A table of words needs a column named "word".',
)
_SEPARATOR = re.compile(r"[,;\t|]")
_TITLED = re.compile(r"\s*+.+\n[ \t,;]*\n")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) ")

_log = logging.getLogger(__name__)


def read_words(path: Path) -> list[str]:
    """The words in the file's order, without repeats and without singulars of other words."""
    entries = _entries(path)
    if len(entries) > MAX_WORDS:
        raise UsageError(f"{path} is over the limit of {MAX_WORDS:,} words.")
    listed = [_word(f"{path}, {place}", entry) for place, entry in entries]
    keys = set(map(term_key, listed))
    words: dict[str, str] = {}
    repeats = []
    for word in listed:
        if term_key(word) in words or keys.intersection(plural_keys(word, common=True)):
            repeats.append(word)
        else:
            words[term_key(word)] = word
    if repeats:
        _log.warning("%s: left out as repeats, or singulars of other words: %s", path, ", ".join(repeats))
    if len(words) < MIN_WORDS:
        raise UsageError(
            f"{path} needs at least {MIN_WORDS} different words, one a line, and has {len(words)}."
        )
    return list(words.values())


def _entries(path: Path) -> list[tuple[str, object]]:
    """Each word as it is written, with where it is."""
    if is_parquet(path) or path.suffix.lower() in WORKBOOKS:
        return _column(path, list(read_table(path, _LAYOUT)))
    text = read_text(path)
    if re.match(r"""\s*\[\s*["']""", text):
        return list(json_values(path, text, is_row=_LAYOUT.fits))
    # Comments become empty lines, so that the others keep their numbers.
    text = re.sub(r"(?m)^[ \t]*(?:#|```).*", "", text)
    numbered = enumerate((line.strip().strip(",;\t ") for line in text.split("\n")), 1)
    lines: list[tuple[str, str]] = [(f"line {number}", line) for number, line in numbered if line]
    if not lines:
        return []
    if len(lines) == 1 and not lines[0][1].startswith(("{", "[")):
        return [(lines[0][0], cell) for cell in _SEPARATOR.split(lines[0][1]) if cell.strip()]
    if not _is_table(text, [line for _, line in lines]):
        if _TITLED.match(text) and len(lines[0][1].split()) > max(len(line.split()) for _, line in lines[1:]):
            raise UsageError(
                f"{path}, {lines[0][0]}: {quoted(lines[0][1])} may be a title or a word. "
                "Begin a title with #, or remove the empty line after a word."
            )
        return list(lines)
    return _column(path, list(text_rows(path, text, _LAYOUT)))


def _column(path: Path, rows: list[TableRow]) -> list[tuple[str, object]]:
    if broken := next((row for row in rows if row.problem), None):
        raise UsageError(f"{path}, {broken.place}: {broken.problem}")
    if rows and column_key(str(rows[-1].cells.get("word"))) == "total":
        _log.warning("%s, %s: left out as a row of totals.", path, rows.pop().place)
    return [(row.place, row.cells.get("word")) for row in rows]


def _is_table(text: str, lines: list[str]) -> bool:
    """A header is first, or under a title and a gap, or has several cells. Elsewhere "words" is a word."""
    headers = lines[: 2 if _TITLED.match(text) else 1] + [line for line in lines if _SEPARATOR.search(line)]
    return text.lstrip().startswith(("{", "[")) or any(_LAYOUT.fits(_SEPARATOR.split(h)) for h in headers)


def _word(place: str, entry: object) -> str:
    if not isinstance(entry, str):
        raise UsageError(f"{place}: the word is missing, or is not text.")
    word = " ".join(unicodedata.normalize("NFC", entry).replace("\u2019", "'").split())
    word = _BULLET.sub("", word).strip('"').rstrip(". ")
    try:
        if len(word) > MAX_WORD_CHARACTERS:
            raise UsageError(f"it is over the limit of {MAX_WORD_CHARACTERS} characters.")
        if _SEPARATOR.search(entry.strip()):
            raise UsageError('give one word a line, or name the column of words "word".')
        if word.isdigit():
            raise UsageError("it is a number.")
        check_term(word)
    except UsageError as reason:
        raise UsageError(f"{place}: {quoted(word)} cannot be a term: {reason}") from None
    return word
