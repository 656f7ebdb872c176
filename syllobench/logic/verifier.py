"""Accepts every correct explanation and no other. Each check returns the first fault, or None."""

from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from .faults import Fault
from .meaning import fact_wording, grounds_for, witness_wording, witnesses
from .proofs import Step, World
from .relations import Link, Relation, converse, makes_true, members_of
from .slips import slip_in, takes_some_as_all
from .solver import solve
from .statements import Fact, Statement, terms_of


def check_diagram(statements: Sequence[Statement], diagram: Sequence[Link]) -> Fault | None:
    """Does the diagram show that the statements can hold together, with every term non-empty?"""
    if not diagram:
        return Fault("no_explanation", "No diagram is given.")
    # Numbering the terms lets diagrams of one shape share one call to the solver.
    place: dict[str, int] = {}
    stated: dict[tuple[str, str], Relation] = {}
    for term in terms_of(statements):
        place[term], stated[term, term] = len(place), "equal"

    shape: list[tuple[int, int, Relation]] = []
    for a, b, relation in diagram:
        if a not in place or b not in place:
            return _unknown_term("Entry", len(shape), b if a in place else a)
        earlier = stated.setdefault((a, b), relation)
        if earlier != relation:
            reason = f"The diagram says that {Link(a, b, relation)}, but {Link(a, b, earlier)}."
            return Fault("conflicting_pair", reason, _about(diagram, a, b))
        stated[b, a] = converse(relation)
        shape.append((place[a], place[b], relation))

    for number, statement in enumerate(statements, 1):
        a, b = pair = statement.pair
        if pair not in stated:
            reason = f"The diagram does not relate {a} and {b}, as statement {number} does."
            return Fault("missing_pair", reason, (), number)
        if not makes_true(stated[pair], statement.mood):
            reason = f'If {Link(a, b, stated[a, b])}, statement {number} ("{statement}") is false.'
            return Fault("false_statement", reason, _about(diagram, a, b), number)

    if clashing := _clashing_links(tuple(shape)):
        listed = "; ".join(str(diagram[index]) for index in clashing)
        return Fault(
            "impossible_diagram", f"No sets can have all these relations at once: {listed}.", clashing
        )
    return None


def _about(diagram: Sequence[Link], a: str, b: str) -> tuple[int, ...]:
    return tuple(index for index, link in enumerate(diagram) if {link.a, link.b} == {a, b})


def realise(diagram: Iterable[Link]) -> World | None:
    """A world in which all the relations hold, if there is one."""
    solution = solve([statement for link in diagram for statement in link.statements()])
    return solution.world if solution.satisfiable else None


@lru_cache(maxsize=2048)
def _clashing_links(shape: tuple[tuple[int, int, Relation], ...]) -> tuple[int, ...]:
    """The positions of links that cannot hold together; none if some sets realise the diagram."""
    diagram = [Link(str(a), str(b), relation) for a, b, relation in shape]
    meaning = [(index, said) for index, link in enumerate(diagram) for said in link.statements()]
    trace = solve([said for _, said in meaning]).trace
    return tuple(sorted({meaning[step.by - 1][0] for step in trace if isinstance(step.by, int) and step.by}))


def check_individuals(statements: Sequence[Statement], world: World, *, empty_terms: bool) -> Fault | None:
    """Is every statement true of this world?"""
    terms = terms_of(statements)
    members = members_of(world)
    allowed = set(terms)
    for term, numbers in members.items():
        if term not in allowed:
            return _unknown_term("Individual", min(numbers) - 1, term)
    for term in terms:
        if not members.setdefault(term, set()) and not empty_terms:
            return Fault("empty_term", f"No individual is in {term}, but every term must have a member.")

    everyone = set(range(1, len(world) + 1))
    for number, statement in enumerate(statements, 1):
        found = witnesses(statement, members, everyone)
        if bool(found) == statement.universal:
            who = f"individual {min(found)}" if found else "no individual"
            reason = f'Statement {number} ("{statement}") is false: {who} is {witness_wording(statement)}.'
            return Fault("false_statement", reason, (min(found) - 1,) if found else (), number)
    return None


def check_trace(statements: Sequence[Statement], trace: Sequence[Step], *, empty_terms: bool) -> Fault | None:
    """Does the trace follow one individual, by sound steps only, to a clash that rests on no supposition?"""
    if not trace:
        return Fault("no_explanation", "No trace is given.")

    terms = set(terms_of(statements))
    known: dict[Fact, None] = {}  # Oldest first, so that forgetting costs no more than learning did.
    clash = False
    opened: list[tuple[int, int, bool]] = []  # Each supposition's index, and how things stood before it.
    origin: int | str | None = None  # Never forgotten: every case has to be about the same individual.
    for index, (term, member, by) in enumerate(trace):
        if term not in terms:
            return _unknown_term("Step", index, term)
        if by == "suppose":
            opened.append((index, len(known), clash))
        elif by == "otherwise":
            if fault := _bad_closing(trace, index, opened[-1][0] if opened else None, clash):
                return fault
            _, kept, clash = opened.pop()
            while len(known) > kept:
                known.popitem()
        else:
            if fault := _bad_citation(statements, index, (term, member), by, known, empty_terms):
                return fault
            if by == 0 or not statements[by - 1].universal:
                if origin not in (None, by or term):
                    reason = (
                        f"The individual comes from {_source(origin)}. Step {index + 1} uses "
                        f"{_source(by or term)}, which may be about someone else."
                    )
                    as_all = by and takes_some_as_all((term, member), statements[by - 1], known)
                    return Fault(
                        "second_origin", reason, (index,), by or None, "some_as_all" if as_all else None
                    )
                origin = by or term
        known[term, member] = None
        clash = clash or (term, not member) in known

    if opened:
        index = opened[-1][0]
        reason = (
            f'The trace ends while the supposition of step {index + 1} is open: no "otherwise" closes it.'
        )
        return Fault("open_supposition", reason, (index,))
    if not clash:
        return Fault("no_clash", "The trace ends without the individual being both in and not in one term.")
    # A trace that uses no origin holds of anyone, which is enough if there has to be someone.
    if origin is None and empty_terms and all(statement.universal for statement in statements):
        return Fault(
            "assumed_member", 'The trace assumes that someone exists, and no "Some" statement says so.'
        )
    return None


def _bad_citation(
    statements: Sequence[Statement],
    index: int,
    fact: Fact,
    by: int,
    known: Container[Fact],
    empty_terms: bool,
) -> Fault | None:
    term, member = fact
    if not 0 <= by <= len(statements):
        reason = f"Step {index + 1} cites statement {by}, and there is none."
        return Fault("unknown_statement", reason, (index,))
    if by == 0 and empty_terms:
        reason = f"Step {index + 1} assumes a member of {term}, which may be empty."
        return Fault("assumed_member", reason, (index,))
    if _follows(fact, statements[by - 1], known, statements) if by else member:
        return None
    grounds = f'statement {by} ("{statements[by - 1]}") and the steps before it' if by else _source(term)
    reason = (
        f"Step {index + 1} says the individual is {fact_wording(fact)}. That does not follow from {grounds}."
    )
    slip = slip_in(fact, statements[by - 1], known) if by else None
    return Fault("unsound_step", reason, (index,), by or None, slip)


def _follows(fact: Fact, cited: Statement, known: Container[Fact], statements: Sequence[Statement]) -> bool:
    term, member = fact
    if cited.subject == cited.predicate and cited == ("E", term, term) and _all_plain(statements):
        # Among plain statements every step follows from an earlier one, even by "No X are X".
        return not member and (term, True) in known
    return grounds_for(fact, cited, known) is not None


def _all_plain(statements: Sequence[Statement]) -> bool:
    return not any(statement.compound for statement in statements)


def _bad_closing(trace: Sequence[Step], index: int, latest: int | None, clash: bool) -> Fault | None:
    if latest is None:
        cause = "no supposition is open"
    elif not clash:
        cause = f"the supposition of step {latest + 1} has not led to a clash"
    elif trace[index][:2] != (opposite := (trace[latest].term, not trace[latest].member)):
        cause = f"closing the latest supposition, step {latest + 1}, gives {fact_wording(opposite)}"
    else:
        return None
    said = f'Step {index + 1} says the individual is {fact_wording(trace[index][:2])} by "otherwise"'
    return Fault("unsound_step", f"{said}, but {cause}.", (index,))


def _source(origin: int | str | None) -> str:
    return f"statement {origin}" if isinstance(origin, int) else f"{origin} having a member"


def _unknown_term(entry: str, index: int, term: str) -> Fault:
    reason = f'{entry} {index + 1} names "{term[:80]}", which is not a term of the statements.'
    return Fault("unknown_term", reason, (index,))
