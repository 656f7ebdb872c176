"""Makes two sorites that differ in one sign: one can be true and the other cannot.

Each statement about three terms rules out one case. Random cases are ruled out until the individual of the
"Some" statement has nowhere left to be. Everyone who survived the others is then in the last case, so with one
of its facts reversed it rules out none of them. Only yes or no is taken from the SAT library, never a choice,
so the statements do not depend on its version.
"""

from collections import Counter
from collections.abc import Sequence

from ..draw import Draw
from ..logic import Fact, Statement, side_of
from ..logic.meaning import Case
from ..logic.sat import Decider

_TERMS_FOR_A_LEAN = 20
"""The reversed term may lean to one sign by one statement for this many terms. Large sets hide more."""


def twins(size: int, draw: Draw) -> tuple[tuple[Statement, ...], tuple[Statement, ...]]:
    """The satisfiable set, then the unsatisfiable. Both have every term, and the same order and shapes."""
    terms = [f"t{number}" for number in range(size)]
    while True:
        *shared, last = _until_impossible(terms, draw)
        if other := _reversed(last, shared, terms, draw):
            break
    statements = [Statement("I", *terms[:2]), *[_worded(case, draw.below(3)) for case in shared]]
    statements, shape, place = draw.shuffled(statements), draw.below(3), draw.below(len(statements) + 1)
    before, after = statements[:place], statements[place:]
    return (*before, _worded(other, shape), *after), (*before, _worded(last, shape), *after)


def _until_impossible(terms: Sequence[str], draw: Draw) -> list[Case]:
    decider = Decider(terms, [((term, False),) for term in terms[:2]], patient=True)
    cases: dict[frozenset[Fact], Case] = {}
    survivor = set(terms[:2])
    while True:
        case = tuple([(term, bool(draw.below(2))) for term in draw.sample(terms, 3)])
        cases.setdefault(frozenset(case), case)
        decider.rule_out(case)
        if all((term in survivor) == member for term, member in case):
            if (found := decider.individual()) is None:
                return list(cases.values())
            survivor = set(found)


def _reversed(last: Case, shared: Sequence[Case], terms: Sequence[str], draw: Draw) -> Case | None:
    """The last case with one fact reversed, or None if that cannot be done without leaving a sign of it."""
    uses = Counter([fact for case in shared for fact in case])
    if len({*terms[:2], *(term for term, _ in (*uses, *last))}) < len(terms):
        return None
    # Survivors tend to have the facts that few cases mention, and the individual has its own two. So a count
    # would tell the twins apart, unless the reversed term is another, and about as common with either sign.
    lean = {term: abs(uses[term, True] - uses[term, False]) for term, _ in last if term not in terms[:2]}
    chosen = min(draw.shuffled(list(lean)), key=lean.__getitem__)
    other = tuple([(term, member != (term == chosen)) for term, member in last])
    repeated = set(other) in map(set, shared)
    return None if repeated or lean[chosen] > len(terms) // _TERMS_FOR_A_LEAN else other


def _worded(case: Case, shape: int) -> Statement:
    """Every shape can rule out any case, so neither a shape nor a "non-" says anything of the answer."""
    x, y, z = case
    not_y, not_z = (y[0], not y[1]), (z[0], not z[1])
    if shape == 0:
        return Statement("A", (x, y), side_of(not_z))
    if shape == 1:
        return Statement("E", (x, y), side_of(z))
    return Statement("A", side_of(x), (not_y, not_z))
