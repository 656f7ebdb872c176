"""Decides any set of statements, and shows why: a world, or one individual followed to a clash.

A universal statement constrains each individual alone, so a set is satisfiable exactly when every
individual that it demands can exist. Plain statements are Horn clauses: an individual can exist when
the facts forced on it by forward chaining do not clash. Compound statements may need a case analysis.
"""

from collections.abc import Iterator, Sequence

from .meaning import Case, ruled_out
from .proofs import Solution, Step
from .sat import Decider
from .search import Search
from .statements import Statement, terms_of

_FEW_TERMS = 40
"""Up to here the search alone is quick, and the world that it finds does not depend on a library's version."""

# Each fact known of one individual, with the step that gave it and the step which that one follows from.
_Derivation = dict[tuple[str, bool], tuple[Step, Step | None]]


def solve(statements: Sequence[Statement], *, empty_terms: bool = False) -> Solution:
    """Past the search's limit of effort an unsatisfiable set has no trace. Past the library's, `TooHard`."""
    return _by_chaining(statements, empty_terms) or _by_cases(statements, empty_terms, traced=True)


def decide(statements: Sequence[Statement], *, empty_terms: bool = False) -> bool:
    """Whether the statements can all be true, without the cost of writing a case analysis."""
    return (
        _by_chaining(statements, empty_terms) or _by_cases(statements, empty_terms, traced=False)
    ).satisfiable


def without_suppositions(statements: Sequence[Statement]) -> Solution:
    """A baseline, for terms that may be empty. Its traces are sound, but its worlds are only guesses."""
    terms, rules = terms_of(statements), _rules(statements)
    world: list[tuple[str, ...]] = []
    for by, one in enumerate(statements, 1):
        if not one.universal:
            found = Search(
                terms, [*((by, case) for case in ruled_out(one)), *rules]
            ).run_without_suppositions()
            if not found.satisfiable:
                return found
            world.extend(found.world)
    return Solution(True, world=tuple(world))


def _rules(statements: Sequence[Statement]) -> list[tuple[int, Case]]:
    """The cases that nobody is in, each with its statement's number."""
    return [(by, case) for by, one in enumerate(statements, 1) if one.universal for case in ruled_out(one)]


def _by_cases(statements: Sequence[Statement], empty_terms: bool, *, traced: bool) -> Solution:
    terms, rules = terms_of(statements), _rules(statements)
    decider = None
    world: dict[tuple[str, ...], None] = {}
    inhabited: set[str] = set()

    def origins() -> Iterator[tuple[int, list[Case]]]:
        yield from ((by, ruled_out(one)) for by, one in enumerate(statements, 1) if not one.universal)
        if not empty_terms:
            for term in terms:
                if term not in inhabited:
                    yield 0, [((term, False),)]

    for by, outside in origins():
        cases = [*((by, case) for case in outside), *rules]
        searched = len(terms) <= _FEW_TERMS
        if not (found := Search(terms, cases).run() if searched else None):
            decider = decider or Decider(terms, [case for _, case in rules])
            if (individual := decider.individual(outside)) is None:
                return (Search(terms, cases).run() if traced and not searched else None) or Solution(False)
            found = Solution(True, world=(individual,))
        if not found.satisfiable:
            return found
        world[found.world[0]] = None
        inhabited.update(found.world[0])
    return Solution(True, world=tuple(world))


def _by_chaining(statements: Sequence[Statement], empty_terms: bool) -> Solution | None:
    """None unless every statement is plain."""
    consequences: dict[str, list[Step]] = {}
    demanded = []  # What is given of each individual that has to exist.
    for by, (mood, subject, predicate) in enumerate(statements, 1):
        if not (isinstance(subject, str) and isinstance(predicate, str)):
            return None
        following = consequences.setdefault(subject, [])
        consequences.setdefault(predicate, [])
        if mood in ("A", "E"):
            # For "No", one direction is enough: whoever is in both terms clashes on the predicate.
            following.append(Step(predicate, mood == "A", by))
        else:
            demanded.append([Step(subject, True, by), Step(predicate, mood == "I", by)])
    if not empty_terms:
        demanded += [[Step(term, True, 0)] for term in consequences]

    world: dict[tuple[str, ...], None] = {}
    for facts in demanded:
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
                for consequence in consequences[term]:
                    queue.append((consequence, step))
        world[tuple([term for term, member in known if member])] = None
    return Solution(True, world=tuple(world))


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
