"""Decides any set of statements, and shows why: a world, or one individual followed to a clash.

A universal statement constrains each individual alone, so a set is satisfiable exactly when every
individual that it demands can exist. The constraints are Horn clauses: an individual can exist when
the facts forced on it by forward chaining do not clash.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .statements import Statement, terms_of

World = tuple[tuple[str, ...], ...]
"""Individuals, each given as the terms that it belongs to."""


class Step(NamedTuple):
    """A fact about the traced individual. `by` numbers a statement from 1; 0 cites a term being non-empty."""

    term: str
    member: bool
    by: int


class Solution(NamedTuple):
    satisfiable: bool
    world: World = ()
    trace: tuple[Step, ...] = ()


# Each fact known of one individual, with the step that gave it and the step which that one follows from.
_Derivation = dict[tuple[str, bool], tuple[Step, Step | None]]


def solve(statements: Sequence[Statement], *, empty_terms: bool = False) -> Solution:
    consequences: dict[str, list[Step]] = {term: [] for term in terms_of(statements)}
    for by, (mood, subject, predicate) in enumerate(statements, 1):
        if mood == "A":
            consequences[subject].append(Step(predicate, True, by))
        elif mood == "E":
            # One direction is enough: whoever is in both terms clashes on the predicate.
            consequences[subject].append(Step(predicate, False, by))

    world: dict[tuple[str, ...], None] = {}
    for facts in _demanded(statements, empty_terms):
        known: _Derivation = {}
        queue: list[tuple[Step, Step | None]] = [(fact, None) for fact in facts]
        for entry in queue:
            step = entry[0]
            term, member, _ = step
            if (term, member) in known:
                continue
            known[term, member] = entry
            if (term, not member) in known:
                return Solution(False, trace=_steps_to_clash(term, known))
            if member:
                for following in consequences[term]:
                    queue.append((following, step))
        world[tuple([term for term, member in known if member])] = None
    return Solution(True, world=tuple(world))


def _demanded(statements: Sequence[Statement], empty_terms: bool) -> Iterator[list[Step]]:
    """What is given of each individual that has to exist."""
    for by, (mood, subject, predicate) in enumerate(statements, 1):
        if mood in ("I", "O"):
            yield [Step(subject, True, by), Step(predicate, mood == "I", by)]
    if not empty_terms:
        for term in terms_of(statements):
            yield [Step(term, True, 0)]


def _steps_to_clash(term: str, known: _Derivation) -> tuple[Step, ...]:
    """Only the steps that the two clashing facts rest on, in the order they were found."""
    needed = set()
    for member in (True, False):
        step, earlier = known[term, member]
        needed.add(step)
        while earlier:
            step, earlier = known[earlier.term, earlier.member]
            needed.add(step)
    return tuple(step for step, _ in known.values() if step in needed)
