"""What can be wrong with an explanation."""

from typing import Literal, NamedTuple

FaultCode = Literal[
    "no_explanation",
    "unknown_term",
    "false_statement",
    "conflicting_pair",
    "missing_pair",
    "impossible_diagram",
    "empty_term",
    "unknown_statement",
    "assumed_member",
    "second_origin",
    "unsound_step",
    "open_supposition",
    "no_clash",
]


class Fault(NamedTuple):
    """The first thing wrong: a stable code for counting, and a reason that a person can check."""

    code: FaultCode
    reason: str
    at: tuple[int, ...] = ()
    """The entries of the explanation that are at fault, counted from 0."""
