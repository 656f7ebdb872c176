"""Explains a set of statements to someone new to logic."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from ..items.item import Item
from ..logic import FORMS, Statement, Step, World, diagram_of, solve, terms_of
from ..logic.relations import members_of


def narrate(item: Item) -> Iterator[str]:
    rules, claims = item.rules, item.claims
    satisfiable, world, trace = solve(claims, empty_terms=rules.empty_terms)
    yield from (f"{number}. {statement}" for number, statement in enumerate(item.statements, 1))
    yield ""
    if rules.task.negates_last:
        meaning = (
            "the premises can be true and the conclusion false" if satisfiable else "the conclusion follows"
        )
    else:
        meaning = f"these statements {'can' if satisfiable else 'cannot'} all be true together"
    yield f"{rules.task.decision(satisfiable).capitalize()}: {meaning}."
    yield "A term may have no members." if rules.empty_terms else "Every term is taken to have a member."
    yield from _name(item)
    yield ""
    if rules.task.negates_last:
        yield f'Suppose the conclusion is false, so that statement {len(claims)} becomes "{claims[-1]}"'
    if satisfiable:
        yield from narrate_world(claims, world, drawn=not rules.empty_terms)
    else:
        yield from narrate_trace(claims, trace)
        yield (
            "So the conclusion cannot be false." if rules.task.negates_last else "So they cannot all be true."
        )


def _name(item: Item) -> Iterator[str]:
    terms = terms_of(item.statements)
    if len(terms) == len(item.statements) == 3:
        for form in FORMS.values():
            if any(form.statements(*order) == item.statements for order in permutations(terms)):
                yield f"This is form {form}" + (
                    f", known as {form.traditional_name}." if form.traditional_name else "."
                )


def narrate_world(claims: Sequence[Statement], world: World, *, drawn: bool) -> Iterator[str]:
    yield "Picture a world with only these individuals:" if world else "Picture a world with nobody in it."
    for number, terms in enumerate(world, 1):
        yield f"  individual {number} is in {' and '.join(terms)}, and nothing else"
    yield "Then every statement is true:"
    members = members_of(world)
    for number, statement in enumerate(claims, 1):
        mood, a, b = statement
        inside = mood in ("E", "I")
        where = f"in both {a} and {b}" if inside else f"in {a} but outside {b}"
        witnesses = [one for one in members.get(a, ()) if (one in members.get(b, ())) == inside]
        yield f"  {number}. {statement} {f'Individual {min(witnesses)}' if witnesses else 'Nobody'} is {where}."
    if drawn:
        yield "As circles:"
        yield from (f"  {link}" for link in diagram_of(world, dict.fromkeys((a, b) for _, a, b in claims)))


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
