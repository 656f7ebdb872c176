"""Word lists."""

import json
import logging
import re
import unicodedata
from pathlib import Path

from ..english.terms import check_term, plural_keys, quoted
from ..errors import UsageError
from ..logic import term_key
from .files import read_text
from .table import Layout, column_key, read_table

MIN_WORDS = 3
MAX_WORDS = 100_000
MAX_WORD_CHARACTERS = 40

_HEADERS = ("word", "words", "noun", "nouns", "term", "terms")
_LAYOUT = Layout(
    role=lambda key: "word" if key in _HEADERS else None,
    complete=bool,
    needs='A table of words needs a column named "word".',
)
_SEPARATOR = re.compile(r"[,;\t]")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) ")

_log = logging.getLogger(__name__)


def read_words(path: Path) -> list[str]:
    """The words in the file's order, without repeats: no two of them could be taken for one term."""
    entries = _entries(path, read_text(path))
    if len(entries) > MAX_WORDS:
        raise UsageError(f"{path} is over the limit of {MAX_WORDS:,} words.")
    listed = [_word(f"{path}, {place}", entry) for place, entry in entries]
    keys = set(map(term_key, listed))
    words: dict[str, str] = {}
    repeats = []
    for word in listed:
        if term_key(word) in words or keys.intersection(plural_keys(word)):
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


def _entries(path: Path, text: str) -> list[tuple[str, object]]:
    """Each word as it is written, with where it is."""
    if re.match(r'\s*\[\s*"', text):
        try:
            return [(f"entry {number}", entry) for number, entry in enumerate(json.loads(text), 1)]
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a valid JSON list ({error}).") from None

    numbered = enumerate((line.strip().strip(",;\t ") for line in text.split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith(("#", "```"))]
    if not lines:
        return []
    (first_number, first), *rest = lines
    if not rest:
        return [(f"line {first_number}", cell) for cell in _SEPARATOR.split(first) if cell.strip()]
    apart = rest[0][0] > first_number + 1
    # A header is first, or under a title, or has several cells. Elsewhere "words" is a word like any other.
    candidates = [line for _, line in lines[: 2 if apart else 1]] + [
        line for _, line in rest if _SEPARATOR.search(line)
    ]
    if first.startswith(("{", "[")) or any(map(_is_header, candidates)):
        return _column(path, text)
    if apart and len(first.split()) > max(len(line.split()) for _, line in rest):
        raise UsageError(
            f"{path}, line {first_number}: {quoted(first)} may be a title or a word. "
            "Begin a title with #, or remove the empty line after a word."
        )
    return [(f"line {number}", line) for number, line in lines]


def _is_header(line: str) -> bool:
    return any(column_key(cell) in _HEADERS for cell in _SEPARATOR.split(line))


def _column(path: Path, text: str) -> list[tuple[str, object]]:
    entries: list[tuple[str, object]] = []
    for line, cells, problem in read_table(path, text, _LAYOUT):
        if problem:
            raise UsageError(f"{path}, line {line}: {problem}")
        if not str(cells.get("word")).startswith("#"):
            entries.append((f"line {line}", cells.get("word")))
    if entries and column_key(str(entries[-1][1])) == "total":
        _log.warning("%s, %s: left out as a row of totals.", path, entries.pop()[0])
    return entries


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
