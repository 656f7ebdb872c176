"""Explains a set of statements to someone new to logic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..logic import Fact, Statement, Step, World, diagram_of
from ..logic.meaning import fact_wording, grounds_for, listed, witness_wording, witnesses
from ..logic.relations import members_of
from ..logic.statements import facts_of


def narrate_world(claims: Sequence[Statement], world: World, *, drawn: bool) -> Iterator[str]:
    yield "Picture a world with only these individuals:" if world else "Picture a world with nobody in it."
    for number, terms in enumerate(world, 1):
        where = f"{' and '.join(terms)}, and nothing else" if terms else "none of the terms"
        yield f"  individual {number} is in {where}"
    yield "Then every statement is true:"
    members, everyone = defaultdict(set, members_of(world)), set(range(1, len(world) + 1))
    for number, statement in enumerate(claims, 1):
        found, where = witnesses(statement, members, everyone), _where(statement)
        yield f"  {number}. {statement} {f'Individual {min(found)}' if found else 'Nobody'} is {where}."
    if drawn:
        yield "As circles:"
        yield from (f"  {link}" for link in diagram_of(world, dict.fromkeys(one.pair for one in claims)))


def _where(statement: Statement) -> str:
    """Where its witnesses are. Without "not", which is hard to follow after "Nobody"."""
    options, beyond = facts_of(statement.predicate), statement.mood in ("A", "O")
    if len(options) > 1 and not beyond:
        return witness_wording(statement)
    facts = dict.fromkeys(
        [*facts_of(statement.subject), *((term, member != beyond) for term, member in options)]
    )
    places = []
    for side, word in ((True, "in"), (False, "outside")):
        if terms := [term for term, member in facts if member == side]:
            how_many = {1: "", 2: "both "}.get(len(terms), "each of ")
            places.append(f"{word} {how_many}{listed(terms)}")
    return " but ".join(places)


def narrate_trace(claims: Sequence[Statement], trace: Sequence[Step]) -> Iterator[str]:
    """For the solver's traces, which begin with their origin and end each case at its clash."""
    if not trace:
        yield "A SAT solver found that no case is possible. There are too many cases to write out."
        return
    origin = trace[0].by
    if isinstance(origin, int) and origin:
        yield f'Statement {origin} ("{claims[origin - 1]}") says that someone exists. Call them x.'
    else:
        yield f"{trace[0].term} has a member. Call them x."
    known: dict[Fact, None] = {}
    opened: list[int] = []
    for index, (term, member, by) in enumerate(trace):
        fact, margin = f"x is {fact_wording((term, member))}", "  " * (1 + len(opened))
        if by == "suppose":
            yield f"{margin}Either x is in {term} or not. Suppose that {fact}."
            opened.append(len(known))
        elif by == "otherwise":
            yield f"{margin}{_clash(trace[index - 1])}"
            yield f"{margin[2:]}So that supposition fails, and {fact}."
            known = dict.fromkeys(list(known)[: opened.pop()])
        elif by and (grounds := grounds_for((term, member), claims[by - 1], known)):
            because = f"x is {listed(list(map(fact_wording, grounds)))}{',' if len(grounds) > 1 else ''}"
            yield f'{margin}{fact}, because {because} and statement {by} says "{claims[by - 1]}"'
        elif by == origin:
            yield f"{margin}{fact}."
        else:
            yield f'{margin}{fact}, because statement {by} says "{claims[by - 1]}"'
        known[term, member] = None
    yield _clash(trace[-1])


def _clash(step: Step) -> str:
    return f"Now x is both in {step.term} and not in it, which is impossible."
