"""Explains a set of statements to someone new to logic."""

from collections.abc import Iterator, Sequence

from ..logic import Statement, Step, World, diagram_of
from ..logic.relations import members_of


def narrate_world(claims: Sequence[Statement], world: World, *, drawn: bool) -> Iterator[str]:
    yield "Picture a world with only these individuals:" if world else "Picture a world with nobody in it."
    for number, terms in enumerate(world, 1):
        yield f"  individual {number} is in {' and '.join(terms)}, and nothing else"
    yield "Then every statement is true:"
    members = members_of(world)
    for number, statement in enumerate(claims, 1):
        a, b = statement.pair
        inside = statement.mood in ("E", "I")
        where = f"in both {a} and {b}" if inside else f"in {a} but outside {b}"
        witnesses = [one for one in members.get(a, ()) if (one in members.get(b, ())) == inside]
        yield f"  {number}. {statement} {f'Individual {min(witnesses)}' if witnesses else 'Nobody'} is {where}."
    if drawn:
        yield "As circles:"
        yield from (f"  {link}" for link in diagram_of(world, dict.fromkeys(one.pair for one in claims)))


def narrate_trace(claims: Sequence[Statement], trace: Sequence[Step]) -> Iterator[str]:
    """For the solver's traces, which begin with their origin and end at the clash."""
    origin = trace[0]
    if origin.by:
        yield f'Statement {origin.by} ("{claims[origin.by - 1]}") says that someone exists. Call them x.'
    else:
        yield f"{origin.term} has a member. Call them x."
    for term, member, by in trace:
        fact = f"  x is {'in' if member else 'not in'} {term}"
        if by == origin.by:
            yield f"{fact}."
        else:
            yield f'{fact}, because x is in {claims[by - 1].subject} and statement {by} says "{claims[by - 1]}"'
    yield f"Now x is both in {trace[-1].term} and not in it, which is impossible."
