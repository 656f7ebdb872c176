"""The user's own syllogisms."""

import ast
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from ..english.sentences import read_statements, split_sentences
from ..english.terms import is_symbol, quoted
from ..errors import UsageError
from ..logic import Statement
from .columns import layout_for, statement_roles
from .files import read_text
from .labels import read_label, verdict_on
from .table import Layout, Record, read_table

MAX_ROWS = 100_000
MAX_ROW_STATEMENTS = 200
MAX_CELL_CHARACTERS = 100_000
MAX_ID_CHARACTERS = 100
# A slip leaves one or two lone terms. Comparing every pair of hundreds would be slow and find only chance.
_MAX_LONE_TERMS_COMPARED = 6

_log = logging.getLogger(__name__)


class Row(NamedTuple):
    id: str
    statements: tuple[Statement, ...]


class _Checked(NamedTuple):
    row: Row
    agrees: bool | None
    """With the file's label; None without one that is understood."""
    notices: list[str]


def read_dataset(
    path: Path, columns: Sequence[str], *, empty_terms: bool, skip: bool, task: str = "validity"
) -> list[Row]:
    """`task` says what a label of yes or no means. No label is kept: answers come from the solver."""
    layout = layout_for(columns)
    read: list[tuple[str, _Checked]] = []
    unreadable = []
    line_of: dict[str, int] = {}
    for position, record in enumerate(read_table(path, read_text(path), layout), 1):
        if position > MAX_ROWS:
            raise UsageError(f"{path} is over the limit of {MAX_ROWS:,} rows.")
        place = f"{path}, line {record.line}"
        try:
            name = _id(record.cells.get("id")) or f"row-{position}"
            place += f" (id {name})"
            if name in line_of:
                raise UsageError(f"line {line_of[name]} has the same id.")
            line_of[name] = record.line
            read.append((place, _check(name, record, layout, empty_terms, task)))
        except UsageError as reason:
            unreadable.append(f"{place}: {reason}")

    if not read and not unreadable:
        raise UsageError(f"{path} has no rows.")
    if unreadable and not (skip and read):
        advice = "Correct them, or leave them out with --skip-unreadable." if read else "Correct them."
        count = f"{len(unreadable):,} of {len(read) + len(unreadable):,}"
        raise UsageError("\n".join([*unreadable, f"{count} rows of {path} cannot be read. {advice}"]))
    _report(path, read, unreadable)
    return [checked.row for _, checked in read]


def _report(path: Path, read: list[tuple[str, _Checked]], unreadable: list[str]) -> None:
    for problem in unreadable:
        _log.warning("Skipped %s", problem)
    for place, checked in read:
        for notice in checked.notices:
            _log.warning("%s: %s", place, notice)
    agreements = Counter(checked.agrees for _, checked in read)
    if unreadable or agreements[True] or agreements[False]:
        _log.warning(
            f"{path}: {len(read) + len(unreadable):,} rows: {agreements[True]:,} agree with their label, "
            f"{agreements[False]:,} disagree, {agreements[None]:,} have none, {len(unreadable):,} skipped. "
            "Scores use the solver's answers."
        )


def _id(value: object) -> str:
    text = "" if value is None else unicodedata.normalize("NFC", str(value)).strip()
    if isinstance(value, list | dict) or len(text) > MAX_ID_CHARACTERS or not text.isprintable():
        raise UsageError(
            f"the id {quoted(text)} must be plain text of at most {MAX_ID_CHARACTERS} characters."
        )
    # Spreadsheets and data frames turn 12 into 12.0.
    return text.removesuffix(".0") if text.removesuffix(".0").isdigit() else text


def _check(name: str, record: Record, layout: Layout, empty_terms: bool, task: str) -> _Checked:
    if record.problem:
        raise UsageError(record.problem)
    if not layout.complete({*record.cells, "id", "label"}):
        raise UsageError("it lacks its premises or its conclusion.")
    statements = read_statements(_sentences(record.cells))
    verdict = verdict_on(statements, empty_terms)
    written = "" if record.cells.get("label") is None else str(record.cells["label"]).strip()
    label = read_label(written, task)
    agrees = verdict.agrees(label) if label else None

    notices = []
    if written and not label:
        notices.append(
            f"the label {quoted(written)} is not one such as valid or invalid, so it is not checked."
        )
    if agrees is False:
        said = " ".join(map(str, statements))
        notices.append(f"the file says {quoted(written)}, but the solver finds it {verdict}: {said}")
    if lone := _lone_terms(statements):
        _check_lone_terms(lone, confirmed=verdict.valid if agrees is None else agrees)
        notices.append(f"{_only_once(lone)} Each is taken as a term of its own.")
    return _Checked(Row(name, statements), agrees, notices)


def _sentences(cells: dict[str, Any]) -> list[str]:
    by_role = {role: _cell_sentences(role, cells[role]) for role in statement_roles(cells)}
    if "conclusion" in by_role and len(by_role["conclusion"]) != 1:
        raise UsageError(f"it needs one conclusion, and has {len(by_role['conclusion'])}.")
    # Rows of different lengths leave their last premises empty. A gap before a filled one is a loss.
    filled = [bool(sentences) for role, sentences in by_role.items() if role != "conclusion"]
    if not filled[0] or filled != sorted(filled, reverse=True):
        raise UsageError(f"{list(by_role)[filled.index(False)]} is empty.")
    sentences = [sentence for found in by_role.values() for sentence in found]
    if not 2 <= len(sentences) <= MAX_ROW_STATEMENTS:
        raise UsageError(f"a row takes 2 to {MAX_ROW_STATEMENTS} statements, and it has {len(sentences):,}.")
    return sentences


def _cell_sentences(role: str, value: object) -> list[str]:
    if isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS:
        raise UsageError(f"{role} is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
    if isinstance(value, str) and value.lstrip().startswith("["):
        # A data frame writes a list into a CSV cell as Python spells it.
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise UsageError(f"{role} is not a well-formed list: {quoted(value)}.") from None
    texts: list[Any] = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{role} must be text or a list of texts, not {quoted(str(value))}.")
    return [sentence for text in texts for sentence in split_sentences(text)]


def _lone_terms(statements: Sequence[Statement]) -> list[str]:
    mentions = Counter(term for _, subject, predicate in statements for term in (subject, predicate))
    return [term for term, count in mentions.items() if count == 1]


def _check_lone_terms(lone: list[str], confirmed: bool) -> None:
    """A syllogism names each term twice. A typo or a synonym splits one in two and can change the answer.

    Some arguments do mean it (a fallacy of four terms, a needless premise), so the row stands when its
    answer is `confirmed` or the terms are mere symbols, unless two of them look like one.
    """
    pairs = [(_likeness(a, b), a, b) for a, b in combinations(lone[:_MAX_LONE_TERMS_COMPARED], 2)]
    likeness, a, b = max(pairs, default=(0.0, "", ""))
    if likeness:
        raise UsageError(
            f"{quoted(a)} and {quoted(b)} occur once each and look like one term. "
            "Spell it one way, or give two terms clearly different names."
        )
    if not confirmed and not all(map(is_symbol, lone)):
        raise UsageError(
            f"{_only_once(lone)} A synonym or a typo would change the answer. "
            "Spell each term one way or, if the row is meant so, give it the label that it has as written."
        )


def _likeness(a: str, b: str) -> float:
    """0 unless they have nearly the same letters, or words in common: "Taro's friends", "friends of Taro"."""
    a_words, b_words = ({*re.findall(r"\w{4,}", term.casefold())} for term in (a, b))
    if a_words & b_words:
        return len(a_words & b_words) / len(a_words | b_words)
    letters = SequenceMatcher(None, a.casefold(), b.casefold()).ratio()
    return letters if letters > 0.75 else 0


def _only_once(lone: list[str]) -> str:
    return f"{', '.join(map(quoted, lone))} occur{'s' if len(lone) == 1 else ''} only once."
