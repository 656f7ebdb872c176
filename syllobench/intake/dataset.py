"""The user's own syllogisms, read as statements."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..english.assumptions import lone_terms, only_once, unsaid_members
from ..english.plurals import is_symbol
from ..english.sentences import read_statements, split_sentences
from ..english.terms import quoted
from ..errors import UsageError
from ..logic import Statement, terms_of
from .bulk import no_collection
from .columns import layout_for, parts_of
from .dataset_rows import ReadRow, announce, read_rows, table_rows
from .stated_labels import Asked, finding_on, hint_at_empty_terms, read_label
from .table import TableRow, cell_text

_OR_AS_WRITTEN = "--as-written asks any row in its own words, and scores it by the file's label."

_log = logging.getLogger(__name__)


class CheckedRow(NamedTuple):
    statements: tuple[Statement, ...]
    label: str | None
    """The file's, if it has one that is understood."""
    agrees: bool | None
    notices: list[str]
    reworded: str | None
    """The first of its sentences that a model will see in other words, with those words."""


@no_collection()
def read_dataset(
    path: Path, columns: Sequence[str], *, empty_terms: bool, skip: bool, asked: Asked = "valid"
) -> list[ReadRow[CheckedRow]]:
    """`asked` says what a label of yes or no means. No label is kept: answers come from the solver."""
    rows = table_rows(path, layout_for(columns))
    check = partial(check_row, empty_terms=empty_terms, asked=asked)
    plain = _all_plain(rows, check)
    read = read_rows(
        path,
        rows,
        partial(check, names=False) if plain is None else lambda row: plain.get(id(row)) or check(row),
        skip=skip,
        advice=_OR_AS_WRITTEN,
    )
    labels = {text: read_label(text, asked) for text in {cell_text(row.cells.get("label")) for row in rows}}
    wording = "No statement is reworded."
    if reworded := [row.content.reworded for row in read if row.content.reworded]:
        wording = f"Rows reworded: {len(reworded):,}, as in {reworded[0]}; --as-written keeps your words."
    announce(path, rows, labels, wording)
    _report(path, read, len(rows), empty_terms)
    return read


def _all_plain(rows: list[TableRow], check: Callable[[TableRow], CheckedRow]) -> dict[int, CheckedRow] | None:
    """The readable rows, or None if one needs a compound reading.

    The rows share their instructions, so "non-smokers" is a plain term in all of them or a complement in all.
    """
    checked = {}
    for row in (row for row in rows if not row.problem):
        with suppress(UsageError):
            checked[id(row)] = check(row)
            if any(one.compound for one in checked[id(row)].statements):
                return None
    return checked


def _report(path: Path, read: list[ReadRow[CheckedRow]], total: int, empty_terms: bool) -> None:
    for row in read:
        for notice in row.content.notices:
            _log.warning("%s, %s: %s", path, row.place, notice)
    if compound := sum(any(one.compound for one in row.content.statements) for row in read):
        _log.warning(f"{path}: {compound:,} of its rows are compound, so no row is explained by a diagram.")
    agreements = Counter(row.content.agrees for row in read)
    if total == len(read) == agreements[None]:
        return
    if agreements[False]:
        labelled = [(row.content.statements, row.content.label) for row in read if row.content.label]
        hint_at_empty_terms(labelled, empty_terms)
    _log.warning(
        f"{path}: {total:,} rows: {agreements[True]:,} agree with their label, "
        f"{agreements[False]:,} disagree, {agreements[None]:,} have none, {total - len(read):,} skipped. "
        "Scores use the solver's answers."
    )


def check_row(
    row: TableRow, *, empty_terms: bool, asked: Asked, names: bool = True, plural: bool = True
) -> CheckedRow:
    def question(statements: Sequence[Statement]) -> object:
        found = finding_on(statements, empty_terms)
        return found.valid if asked == "valid" else found.satisfiable

    sentences = parts_of(row.cells, split_sentences)
    statements = read_statements(sentences, names=names, plural=plural, question=question)
    if len(statements) < 2:
        raise UsageError("it has one statement, and a row takes two or more.")
    written = cell_text(row.cells.get("label"))
    label = read_label(written, asked)
    agrees = finding_on(statements, empty_terms).agrees(label) if label else None

    notices = []
    if written and not label:
        notices.append(
            f"the label {quoted(written)} is not one such as valid or invalid, so it is not checked."
        )
    if agrees is False:
        found, said = finding_on(statements, empty_terms), " ".join(map(str, statements))
        notices.append(f"the file says {quoted(written)}, but the solver finds it {found}: {said}")
    if not names and not empty_terms and (unsaid := unsaid_members(statements, question)):
        notices.append(unsaid)
    if meant := cell_text(row.cells.get("distinctterms")):
        if meant != str(len(terms := terms_of(statements))):
            listed = ", ".join(map(quoted, terms[:20]))
            raise UsageError(f"distinct_terms is {quoted(meant)}, and it has {len(terms)}: {listed}.")
    elif lone := lone_terms(statements):
        # Joining two terms keeps an argument valid and a set unsatisfiable. Any other answer may be the
        # work of a split term, and then a label that agrees is no evidence.
        found = finding_on(statements, empty_terms)
        settled = not found.satisfiable or (found.valid and asked == "valid")
        if (not settled or agrees is False) and not all(map(is_symbol, lone)):
            count = len(terms_of(statements))
            raise UsageError(
                f"{only_once(lone)} A synonym or a typo would change the answer. Spell each term one way or, "
                f"if {count} terms are meant, put {count} in a column distinct_terms."
            )
        notices.append(f"{only_once(lone)} Each is taken as a term of its own.")
    return CheckedRow(statements, label, agrees, notices, _rewording(sentences, statements))


def _rewording(sentences: Sequence[str], statements: Sequence[Statement]) -> str | None:
    for sentence, shown in zip(sentences, map(str, statements), strict=True):
        if sentence != shown and f"{sentence}." != shown:
            return f"{quoted(sentence)} to {quoted(shown)}"
    return None
