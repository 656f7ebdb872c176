"""Compound statements and case analysis again, by truth tables, to check the kernel against."""

from itertools import product

from syllobench.logic import MOODS, Statement, Step, side_of
from tests.z3_oracle import facts


def random_compounds(random, most_terms=5):
    """Few terms, so that a statement often repeats a term or has it beside its complement."""
    terms = [f"t{number}" for number in range(random.randint(2, most_terms))]
    weights = random.choice([(1, 1, 1, 1), (9, 3, 1, 1), (6, 1, 0, 0)])

    def side(sizes):
        return side_of(*[(random.choice(terms), random.random() < 0.6) for _ in range(random.choice(sizes))])

    return [
        Statement(
            random.choices(MOODS, weights)[0], side((1, 2, 2, 3) if place else (2,)), side((1, 1, 2, 3))
        )
        for place in range(random.randint(1, 5 * len(terms)))
    ]


def random_clauses(random, terms, count):
    def clause():
        a, b, c = [(f"t{number}", random.random() < 0.5) for number in random.sample(range(terms), 3)]
        return Statement("A", side_of(a), (b, c))

    return [Statement("I", "t0", "t1"), *[clause() for _ in range(count)]]


def names(statements):
    return sorted({term for _, a, b in statements for term, _ in facts(a) + facts(b)})


def is_witness(individual, statement):
    mood, subject, predicate = statement
    inside = any((term in individual) == member for term, member in facts(predicate))
    return all((term in individual) == member for term, member in facts(subject)) and inside == (mood in "EI")


def holds(world, statement):
    return any(is_witness(individual, statement) for individual in world) == (statement.mood in "IO")


def ways(statement, known):
    """The kinds of individual, over the statement's own terms, that it and the known facts leave."""
    terms = names([statement])
    choices = [[member for member in (True, False) if (term, not member) not in known] for term in terms]
    kinds = [dict(zip(terms, values, strict=True)) for values in product(*choices)]
    return [kind for kind in kinds if holds([[term for term in terms if kind[term]]], statement)]


def forced(statement, known):
    """Facts that the statement leaves no way around, given the known facts about its other terms."""
    for term in names([statement]):
        left = ways(statement, {fact for fact in known if fact[0] != term})
        if len(values := {kind[term] for kind in left}) == 1:
            yield term, values.pop()


def refutation(statements, origin, random):
    """A wandering case analysis from a "Some" statement's number or a term; None if the individual can exist."""
    usable = [(by, one) for by, one in enumerate(statements, 1) if one.mood in "AE" or by == origin]

    def extend(known):
        steps = []
        while len(dict(known)) == len(known):
            new = [Step(*fact, by) for by, one in usable for fact in forced(one, known) if fact not in known]
            free = [term for term in names(statements) if term not in dict(known)]
            if free and (not new or random.random() < 0.15):
                term, member = random.choice(free), random.random() < 0.5
                if (inner := extend(known | {(term, member)})) is None:
                    return None
                steps += [Step(term, member, "suppose"), *inner]
                new = [Step(term, not member, "otherwise")]
            elif not new:
                # A statement that nobody can satisfy forces no one way: it gives both.
                stuck = [(by, one) for by, one in usable if not ways(one, known)]
                if not stuck:
                    return None
                by, one = stuck[0]
                return steps + [Step(*fact, by) for fact in given(one, known)]
            steps.append(random.choice(new))
            known = known | {steps[-1][:2]}
        return steps

    start = [Step(origin, True, 0)] if isinstance(origin, str) else []
    rest = extend({step[:2] for step in start})
    return None if rest is None else start + rest


def given(statement, known):
    """Facts that clash, from a statement that the known facts already break."""
    mood, subject, predicate = statement
    if mood in "AE":
        term, member = facts(subject)[0]
        return [(term, not member)]
    if mood == "O":
        return facts(subject) + [(term, not member) for term, member in facts(predicate)]
    unmet = [fact for fact in facts(subject) if fact not in known]
    return unmet or facts(predicate)[:1]
