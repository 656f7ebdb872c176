"""What a statement says of one individual, and of a world."""

from collections.abc import Container, Mapping, Sequence, Set

from .statements import Fact, Statement, facts_of

Case = tuple[Fact, ...]
"""Facts that hold together of one individual."""


def ruled_out(statement: Statement) -> list[Case]:
    """The cases that nobody is in or, for a "Some" statement, that its individual is not in."""
    mood, subject, predicate = statement
    if isinstance(subject, str) and isinstance(predicate, str):  # The same as below, and quicker.
        if mood in ("A", "E"):
            return [((subject, True), (predicate, mood == "E"))]
        return [((subject, False),), ((predicate, mood == "O"),)]
    given, options = facts_of(subject), facts_of(predicate)
    if mood == "A":
        return [given + _opposites(options)]
    if mood == "E":
        # Everyone is Y or non-Y, so "No X are Y or non-Y" rules out X itself.
        exhaustive = len(options) > 1 and not set(options).isdisjoint(_opposites(options))
        return [given] if exhaustive else [(*given, option) for option in options]
    cases: list[Case] = [((term, not member),) for term, member in given]
    if mood == "O":
        return cases + [(option,) for option in options]
    neither = _opposites(options)
    # "Some X are non-X or Y" gives Y at once, since its individual is in X.
    rest = tuple([fact for fact in neither if fact not in given])
    return [*cases, neither, rest] if rest and rest != neither else [*cases, neither]


def grounds_for(fact: Fact, statement: Statement, known: Container[Fact]) -> list[Fact] | None:
    """Known facts that, with the opposite of this one, make up a case that the statement rules out."""
    opposite = (fact[0], not fact[1])
    for case in ruled_out(statement):
        if opposite in case:
            grounds = []
            for other in case:
                if other != opposite:
                    if other not in known:
                        break
                    grounds.append(other)
            else:
                return grounds
    return None


def _opposites(facts: Case) -> Case:
    return tuple([(term, not member) for term, member in facts])


def witnesses(statement: Statement, members: Mapping[str, Set[int]], everyone: Set[int]) -> Set[int]:
    """Who makes a "Some" statement true, or an "All" or "No" statement false."""
    mood, subject, predicate = statement
    # A and O speak of the subject's members that are outside the predicate; E and I, of those inside.
    beyond = mood in ("A", "O")
    if isinstance(subject, str) and isinstance(predicate, str):
        return members[subject] - members[predicate] if beyond else members[subject] & members[predicate]
    found = everyone
    for term, member in facts_of(subject):
        found = found & members[term] if member else found - members[term]
    outside = found
    for term, member in facts_of(predicate):
        outside = outside - members[term] if member else outside & members[term]
    return outside if beyond else found - outside


def witness_wording(statement: Statement) -> str:
    """What those witnesses are, to follow "is"."""
    mood, subject, predicate = statement
    if mood in ("E", "I") and not statement.compound:
        return f"in both {subject} and {predicate}"
    parts, options = [fact_wording(fact) for fact in facts_of(subject)], facts_of(predicate)
    if mood in ("A", "O"):
        parts += map(fact_wording, _opposites(options))
    else:
        parts.append(("either " if len(options) > 1 else "") + " or ".join(map(fact_wording, options)))
    return listed(parts)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def fact_wording(fact: Fact) -> str:
    term, member = fact
    return f"{'in' if member else 'not in'} {term}"
