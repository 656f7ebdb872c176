"""A published dataset as it is: each row's own words, in any language, and the file's label."""

import logging
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ..english.terms import quoted
from ..errors import UsageError
from .arguments import cell_texts, require_no_gap
from .bulk import no_collection
from .columns import layout_for, statement_roles
from .dataset import check_row
from .dataset_rows import ReadRow, cell_text, read_rows, table_rows
from .stated_labels import finding_on
from .table import Layout, TableRow, column_key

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
    solved: str | None
    """The label that the solver gives, if it can read the row."""


@no_collection()
def read_written(
    path: Path, columns: Sequence[str], *, empty_terms: bool, skip: bool
) -> list[ReadRow[Written]]:
    rows = [
        row._replace(cells={role: row.cells[key] for role, key in _roles(tuple(row.cells)).items()})
        for row in table_rows(path, _layout(columns))
    ]
    labels = _scale(path, {cell_text(row.cells.get("label")) for row in rows})
    read = read_rows(path, rows, partial(_written, labels=labels, empty_terms=empty_terms), skip=skip)
    for _, place, (_, label, solved), _ in read:
        if solved and solved != label:
            _log.warning("%s, %s: the file says %s, but the solver finds %s.", path, place, label, solved)
    return read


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


def _scale(path: Path, written: set[str]) -> dict[str, str]:
    """What each spelling of a label means in this file: "false" is not the same beside "unknown"."""
    keys = set(map(column_key, written))
    three = keys & (_THREE_WAY.keys() - _TWO_WAY.keys())
    numbered = any(text.lstrip("-").isdigit() and text not in ("0", "1") for text in written)
    if numbered or (three and keys & (_TWO_WAY.keys() - _THREE_WAY.keys())):
        found = ", ".join(map(quoted, sorted(filter(None, written))[:10]))
        raise UsageError(
            f"{path} has the labels {found}, and what they mean would take a guess. "
            "Write valid and invalid, or entailment, contradiction and neutral."
        )
    return _THREE_WAY if three or keys == {"entailment"} else _TWO_WAY


def _written(row: TableRow, *, labels: dict[str, str], empty_terms: bool) -> Written:
    written = cell_text(row.cells.get("label"))
    if not (label := labels.get(column_key(written))):
        choices = ", ".join(dict.fromkeys(labels.values()))
        raise UsageError(
            f"the label {quoted(written)} is none of {choices}." if written else "it has no label."
        )
    return Written(_text(row.cells), label, _solved(row, labels is _THREE_WAY, empty_terms))


def _text(cells: dict[str, Any]) -> str:
    roles = statement_roles(tuple(cells))
    found = [[text.strip() for text in cell_texts(role, cells[role]) if text.strip()] for role in roles]
    if roles[-1] == "conclusion" and len(found[-1]) != 1:
        raise UsageError(f"it needs one conclusion, and has {len(found[-1])}.")
    require_no_gap(roles, found[:-1] if roles[-1] == "conclusion" else found)
    text = argument_text([part for parts in found for part in parts])
    if text.encode(errors="replace").decode() != text:
        raise UsageError("its text has half of a character (a lone surrogate), which cannot be sent.")
    return text


def _solved(row: TableRow, three_way: bool, empty_terms: bool) -> str | None:
    try:
        unlabelled = row._replace(cells=row.cells | {"label": None})
        statements = check_row(unlabelled, empty_terms=empty_terms, asked="valid").statements
    except UsageError:
        return None
    return finding_on(statements, empty_terms).label(three_way)
