"""Accepts every correct explanation and no other. Each check returns the first fault, or None."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from .faults import Fault
from .relations import Link, Relation, converse, makes_true, members_of
from .solver import Step, World, solve
from .statements import Statement, terms_of


def check_diagram(statements: Sequence[Statement], diagram: Sequence[Link]) -> Fault | None:
    """Does the diagram show that the statements can hold together, with every term non-empty?"""
    if not diagram:
        return Fault("no_explanation", "No diagram is given.")
    terms = terms_of(statements)
    if fault := _unknown_term(terms, [term for a, b, _ in diagram for term in (a, b)]):
        return fault

    stated: dict[tuple[str, str], Relation] = {(term, term): "equal" for term in terms}
    for link in diagram:
        a, b, relation = link
        earlier = stated.setdefault((a, b), relation)
        if earlier != relation:
            reason = f"The diagram says that {link}, but {Link(a, b, earlier)}."
            return Fault("conflicting_pair", reason, _about(diagram, a, b))
        stated[b, a] = converse(relation)

    for number, statement in enumerate(statements, 1):
        mood, a, b = statement
        if (a, b) not in stated:
            return Fault(
                "missing_pair", f"The diagram does not relate {a} and {b}, as statement {number} does."
            )
        if not makes_true(stated[a, b], mood):
            reason = f'If {Link(a, b, stated[a, b])}, statement {number} ("{statement}") is false.'
            return Fault("false_statement", reason, _about(diagram, a, b))

    # Numbering the terms lets diagrams of one shape share one call to the solver.
    place = {term: str(index) for index, term in enumerate(terms)}
    if clashing := _clashing_links(tuple([(place[a], place[b], relation) for a, b, relation in diagram])):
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
def _clashing_links(diagram: tuple[tuple[str, str, Relation], ...]) -> tuple[int, ...]:
    """The positions of links that cannot hold together; none if some sets realise the diagram."""
    meaning = [(index, said) for index, link in enumerate(diagram) for said in Link(*link).statements()]
    trace = solve([said for _, said in meaning]).trace
    return tuple(sorted({meaning[step.by - 1][0] for step in trace if step.by}))


def check_individuals(statements: Sequence[Statement], world: World, *, empty_terms: bool) -> Fault | None:
    """Is every statement true of this world?"""
    terms = terms_of(statements)
    members = members_of(world)
    if fault := _unknown_term(terms, members):
        return fault
    for term in terms:
        if not members.setdefault(term, set()) and not empty_terms:
            return Fault("empty_term", f"No individual is in {term}, but every term must have a member.")

    for number, statement in enumerate(statements, 1):
        mood, a, b = statement
        # A and O speak of the members of a that are outside b; E and I, of those inside.
        if mood in ("A", "O"):
            found, where = members[a] - members[b], f"in {a} and not in {b}"
        else:
            found, where = members[a] & members[b], f"in both {a} and {b}"
        if bool(found) == statement.universal:
            who = f"individual {min(found)}" if found else "no individual"
            reason = f'Statement {number} ("{statement}") is false: {who} is {where}.'
            return Fault("false_statement", reason, (min(found) - 1,) if found else ())
    return None


def check_trace(statements: Sequence[Statement], trace: Sequence[Step], *, empty_terms: bool) -> Fault | None:
    """Does the trace follow one individual, by sound steps only, to a clash?"""
    if not trace:
        return Fault("no_explanation", "No trace is given.")
    if fault := _unknown_term(terms_of(statements), [step.term for step in trace]):
        return fault

    known: set[tuple[str, bool]] = set()
    origin = None
    for number, step in enumerate(trace, 1):
        term, member, by = step
        at = (number - 1,)
        if not 0 <= by <= len(statements):
            return Fault("unknown_statement", f"Step {number} cites statement {by}, and there is none.", at)
        if by == 0 and empty_terms:
            return Fault(
                "assumed_member", f"Step {number} assumes a member of {term}, which may be empty.", at
            )

        if by == 0:
            sound, source = member, f"{term} having a member"
        else:
            sound, source = (term, member) in _licensed(statements[by - 1], known), f"statement {by}"
        if not sound:
            fact = f"{'in' if member else 'not in'} {term}"
            grounds = f'{source} ("{statements[by - 1]}") and the steps before it' if by else source
            return Fault(
                "unsound_step",
                f"Step {number} says the individual is {fact}. That does not follow from {grounds}.",
                at,
            )

        if by == 0 or not statements[by - 1].universal:
            if origin not in (None, source):
                return Fault(
                    "second_origin",
                    f"The individual comes from {origin}. Step {number} uses {source}, "
                    "which may be about someone else.",
                    at,
                )
            origin = source
        known.add((term, member))

    if not any((term, not member) in known for term, member in known):
        return Fault("no_clash", "The trace ends without the individual being both in and not in one term.")
    return None


def _licensed(statement: Statement, known: set[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """The facts that citing this statement can give, beside those already known."""
    subject, predicate, affirmative = statement.subject, statement.predicate, statement.affirmative
    if not statement.universal:
        return [(subject, True), (predicate, affirmative)]
    facts = []
    if (subject, True) in known:
        facts.append((predicate, affirmative))
    if (predicate, not affirmative) in known:
        facts.append((subject, False))
    return facts


def _unknown_term(terms: Iterable[str], used: Iterable[str]) -> Fault | None:
    allowed = set(terms)
    for term in used:
        if term not in allowed:
            return Fault("unknown_term", f'"{term[:80]}" is not a term of the statements.')
    return None
