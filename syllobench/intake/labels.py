"""Checks a dataset's own labels against the solver."""

from collections.abc import Sequence
from typing import NamedTuple

from ..logic import Statement, solve
from .table import column_key

_YES = ("true", "yes", "1", "1.0")
_NO = ("false", "no", "0", "0.0")
_SPELLINGS = {
    "valid": "valid entailment",
    "invalid": "invalid notvalid nonentailment notentailment",
    "satisfiable": "satisfiable sat consistent",
    "unsatisfiable": "unsatisfiable unsat inconsistent contradiction",
    "neutral": "neutral",
}
_MEANING = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Verdict(NamedTuple):
    valid: bool
    satisfiable: bool

    def __str__(self) -> str:
        return (
            f"{'valid' if self.valid else 'invalid'} and "
            f"{'satisfiable' if self.satisfiable else 'unsatisfiable'}"
        )

    def agrees(self, label: str) -> bool:
        return {
            "valid": self.valid,
            "invalid": not self.valid,
            "satisfiable": self.satisfiable,
            "unsatisfiable": not self.satisfiable,
            "neutral": self.satisfiable and not self.valid,
        }[label]


def verdict_on(statements: Sequence[Statement], empty_terms: bool) -> Verdict:
    counter_example = solve([*statements[:-1], statements[-1].negated()], empty_terms=empty_terms)
    return Verdict(not counter_example.satisfiable, solve(statements, empty_terms=empty_terms).satisfiable)


def read_label(text: str, task: str) -> str | None:
    """One of the five labels, or None if it is none of them. A bare yes or no answers the task's question."""
    bare = text.lower().rstrip(".")
    if bare in _YES + _NO:
        yes, no = ("valid", "invalid") if task == "validity" else ("satisfiable", "unsatisfiable")
        return yes if bare in _YES else no
    return _MEANING.get(column_key(text))
