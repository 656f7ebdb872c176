"""A published dataset as it is: each row's own words, in any language, and the file's label."""

import logging
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ..english.terms import quoted
from ..errors import UsageError
from ..logic import Statement
from .bulk import no_collection
from .columns import layout_for, parts_of
from .dataset import check_row
from .dataset_rows import ReadRow, announce, read_rows, table_rows
from .stated_labels import finding_on, hint_at_empty_terms, label_key
from .table import Layout, TableRow, cell_text

# What publishers call a column, for a file that lacks the usual name. The first that it has is taken.
_TEXT = ("syllogism", "argument", "text")
_LABEL = ("gold", "goldlabel", "validity", "valid", "isvalid", "answer")
_PUBLISHED = {*_TEXT, *_LABEL, "hypothesis"}

_YES = ("valid", "entailment", "entailed", "true", "yes")
_TWO_WAY = {
    **dict.fromkeys([*_YES, "1"], "valid"),
    **dict.fromkeys(("invalid", "notvalid", "nonentailment", "notentailment", "false", "no", "0"), "invalid"),
}
_THREE_WAY = {
    **dict.fromkeys(_YES, "entailment"),
    **dict.fromkeys(("contradiction", "false", "no"), "contradiction"),
    **dict.fromkeys(("neutral", "unknown", "uncertain"), "neutral"),
}

_log = logging.getLogger(__name__)


class Written(NamedTuple):
    text: str
    label: str
    statements: tuple[Statement, ...]
    """Empty if the row cannot be read as statements."""
    solved: str | None
    """The label that the solver gives them."""


@no_collection()
def read_written(
    path: Path, columns: Sequence[str], *, empty_terms: bool, skip: bool
) -> tuple[list[ReadRow[Written]], dict[str, str]]:
    """The rows, and the meaning of each label as the file spells it."""
    rows = [_with_roles(row) for row in table_rows(path, _layout(columns))]
    written = {cell_text(row.cells.get("label")) for row in rows}
    scale = _scale(path, written)
    read = read_rows(path, rows, partial(_written, scale=scale, empty_terms=empty_terms), skip=skip)
    labels = {text: scale[label_key(text)] for text in sorted(written) if label_key(text) in scale}
    announce(path, rows, labels, "Each row is asked in its own words.")
    for _, place, (_, label, _, solved), _ in read:
        if solved and solved != label:
            _log.warning("%s, %s: the file says %s, but the solver finds %s.", path, place, label, solved)
    solvable = [(row.content.statements, row.content.label) for row in read if row.content.solved]
    hint_at_empty_terms(solvable, empty_terms)
    return read, labels


def argument_text(parts: Sequence[str]) -> str:
    """One part is a whole argument. Of several, the last is the conclusion."""
    return "\n".join(["Premises:", *parts[:-1], "Conclusion:", parts[-1]]) if len(parts) > 1 else parts[0]


def _layout(columns: Sequence[str]) -> Layout:
    usual = layout_for(columns)

    def complete(keys: Collection[str]) -> bool:
        roles = _roles(tuple(keys))
        return "label" in roles and usual.complete(roles)

    return Layout(
        lambda key: usual.role(key) or (key if key in _PUBLISHED else None),
        complete,
        f"{usual.needs} --as-written needs a label too, and can take a whole argument: "
        "--column text=NAME --column label=NAME.",
    )


@lru_cache(maxsize=64)
def _roles(keys: tuple[str, ...]) -> dict[str, str]:
    """For each role, the key of the cell that has it."""
    roles = {key: key for key in keys if key not in _PUBLISHED}
    if label := next((key for key in _LABEL if key in keys), None):
        roles.setdefault("label", label)
    if "hypothesis" in keys and not any(role.startswith("statement") for role in roles):
        roles.setdefault("conclusion", "hypothesis")
    text = next((key for key in _TEXT if key in keys), None)
    if text and not any(role.startswith(("premise", "statement")) for role in roles):
        # Beside a conclusion, a "text" holds the premises, and a "syllogism" still holds everything.
        if text == "text" and "conclusion" in roles:
            return roles | {"premises": text}
        roles.pop("conclusion", None)
        roles["statements"] = text
    return roles


def _with_roles(row: TableRow) -> TableRow:
    """A published name that has no role in this file, as "answer" beside "label", is named as unused.

    Its cells are dropped, since a tag must not give the answer away.
    """
    roles = _roles(tuple(row.cells))
    unused = [name for key, name in row.columns.items() if key not in roles.values()]
    return row._replace(
        cells={role: row.cells[key] for role, key in roles.items()},
        columns={role: row.columns[key] for role, key in roles.items()},
        others=row.others | dict.fromkeys(unused),
    )


def _scale(path: Path, written: set[str]) -> dict[str, str]:
    """What each spelling of a label means in this file: "false" is not the same beside "unknown"."""
    keys = set(map(label_key, written))
    three = keys & (_THREE_WAY.keys() - _TWO_WAY.keys())
    numbered = any(text.lstrip("-").isdigit() and text not in ("0", "1") for text in written)
    if numbered or (three and keys & (_TWO_WAY.keys() - _THREE_WAY.keys())):
        found = ", ".join(map(quoted, sorted(filter(None, written))[:10]))
        raise UsageError(
            f"{path} has the labels {found}, and what they mean would take a guess. "
            "Write valid and invalid, or entailment, contradiction and neutral."
        )
    return _THREE_WAY if three or keys == {"entailment"} else _TWO_WAY


def _written(row: TableRow, *, scale: dict[str, str], empty_terms: bool) -> Written:
    written = cell_text(row.cells.get("label"))
    if not (label := scale.get(label_key(written))):
        choices = ", ".join(dict.fromkeys(scale.values()))
        raise UsageError(
            f"the label {quoted(written)} is none of {choices}." if written else "it has no label."
        )
    text = argument_text(parts_of(row.cells, lambda whole: [whole.strip()]))
    if text.encode(errors="replace").decode() != text:
        raise UsageError("its text has half of a character (a lone surrogate), which cannot be sent.")
    try:
        unlabelled = row._replace(cells=row.cells | {"label": None})
        statements = check_row(unlabelled, empty_terms=empty_terms, asked="valid", plural=False).statements
    except UsageError:
        return Written(text, label, (), None)
    return Written(text, label, statements, finding_on(statements, empty_terms).label(scale is _THREE_WAY))
