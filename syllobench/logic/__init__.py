"""The kernel that every score rests on. It is pure, and imports nothing else from the project."""

from .faults import Fault
from .forms import FORMS, Form
from .proofs import Solution, Step, World
from .relations import RELATIONS, Link, Relation, diagram_of, makes_true, relation_between
from .sat import TooHard
from .solver import decide, solve, without_suppositions
from .statements import MOODS, Fact, Mood, Side, Statement, facts_of, shape_of, side_of, term_key, terms_of
from .verifier import check_diagram, check_individuals, check_trace, realise

__all__ = [
    "FORMS",
    "MOODS",
    "RELATIONS",
    "Fact",
    "Fault",
    "Form",
    "Link",
    "Mood",
    "Relation",
    "Side",
    "Solution",
    "Statement",
    "Step",
    "TooHard",
    "World",
    "check_diagram",
    "check_individuals",
    "check_trace",
    "decide",
    "diagram_of",
    "facts_of",
    "makes_true",
    "realise",
    "relation_between",
    "shape_of",
    "side_of",
    "solve",
    "term_key",
    "terms_of",
    "without_suppositions",
]
