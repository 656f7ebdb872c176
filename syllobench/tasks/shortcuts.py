"""Ways to answer without reasoning: fixed tables, and the heuristics that people use.

A fixed table renders each statement by its mood alone, as copying does. It has a row for each mood, in the
order A, E, I, O. In a diagram the row is a relation. In a world it lists the individuals that a statement
brings, by the sides that they are in. A heuristic says whether a conclusion seems to follow.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from ..logic import (
    MOODS,
    RELATIONS,
    Link,
    Statement,
    World,
    check_diagram,
    check_individuals,
    facts_of,
    makes_true,
    solve,
    terms_of,
)
from ..logic.meaning import ruled_out

Table = tuple[Any, ...]
Statements = tuple[Statement, ...]

COPY_DIAGRAM: Table = ("inside", "disjoint", "overlaps", "overlaps")
COPY_WORLD: Table = (("ab",), ("a", "b"), ("ab",), ("a", "b"))

# Only rows that make their own statement true. "a" is the subject, "b" the predicate, and "all" every term.
RELATION_ROWS = [[relation for relation in RELATIONS if makes_true(relation, mood)] for mood in MOODS]
INDIVIDUAL_ROWS = [
    [(), ("ab",), ("b",), ("ab", "b"), ("all",)],
    [(), ("a",), ("b",), ("a", "b")],
    [("ab",), ("ab", "a"), ("ab", "b"), ("ab", "a", "b"), ("all",)],
    [("a",), ("a", "b"), ("a", "ab"), ("a", "b", "ab")],
]


def copied_diagram(statements: Sequence[Statement], table: Table = COPY_DIAGRAM) -> list[Link]:
    return [Link(*one.pair, table[MOODS.index(one.mood)]) for one in statements]


def copied_world(statements: Sequence[Statement], table: Table = COPY_WORLD) -> World:
    terms = terms_of(statements)
    return tuple([_brought(one, kind, terms) for one in statements for kind in table[MOODS.index(one.mood)]])


def _brought(statement: Statement, kind: str, terms: tuple[str, ...]) -> tuple[str, ...]:
    a, b = (tuple([term for term, member in facts_of(side) if member]) for side in statement[1:])
    return {"a": a, "b": b, "ab": a + b, "all": terms}[kind]


def best_table(explaining: Iterable[frozenset[Table]]) -> tuple[Table | None, int]:
    """Given the tables that explain each problem, the one that explains most, and how many."""
    counts: Counter[Table] = Counter()
    for tables, problems in Counter(explaining).items():
        counts.update(dict.fromkeys(tables, problems))
    return max(sorted(counts.items()), key=lambda entry: entry[1], default=(None, 0))


def tables_where(
    works: Callable[[Table], bool], statements: Statements, rows: Sequence[Sequence[Any]] = RELATION_ROWS
) -> frozenset[Table]:
    """Tables that differ only for moods which the statements lack are tried once."""
    used = {one.mood for one in statements}
    groups = [
        [[row] for row in ones] if mood in used else [ones] for mood, ones in zip(MOODS, rows, strict=True)
    ]
    alike = (list(product(*group)) for group in product(*groups))
    return frozenset(table for tables in alike if works(tables[0]) for table in tables)


@lru_cache(maxsize=4096)
def diagram_tables(statements: Statements) -> frozenset[Table]:
    """Those whose diagram shows that the statements can hold together."""
    core = _core(statements)
    return tables_where(lambda table: not (core and check_diagram(core, copied_diagram(core, table))), core)


@lru_cache(maxsize=4096)
def world_tables(statements: Statements, empty_terms: bool) -> frozenset[Table]:
    """Those whose world shows it. A row is dropped first if it brings someone who is ruled out."""
    terms = terms_of(statements)
    cases = [case for one in statements if one.universal for case in ruled_out(one)]

    def possible(individual: tuple[str, ...]) -> bool:
        return not any(all((term in individual) == member for term, member in case) for case in cases)

    def fits(mood: str, row: tuple[str, ...]) -> bool:
        return all(
            possible(_brought(one, kind, terms)) for one in statements if one.mood == mood for kind in row
        )

    def works(table: Table) -> bool:
        return not check_individuals(statements, copied_world(statements, table), empty_terms=empty_terms)

    rows = [
        [row for row in ones if fits(mood, row)] for mood, ones in zip(MOODS, INDIVIDUAL_ROWS, strict=True)
    ]
    return tables_where(works, statements, rows)


def _core(statements: Statements) -> Statements:
    """A few statements that the same tables can draw, so that a long chain costs no more than a syllogism.

    A term in only one statement can always be placed, and a run of "All" is drawn as one "All" is.
    """
    left = dict(enumerate(statements))
    places: dict[str, list[int]] = {term: [] for term in terms_of(statements)}
    for place, one in left.items():
        for term in one.pair:
            places[term].append(place)
    waiting = list(places)
    for term in waiting:
        used = [place for place in places[term] if place in left]
        if len(used) == 1:
            waiting += left.pop(used[0]).pair
        elif len(used) == 2:
            into, out = used if left[used[0]].predicate == term else used[::-1]
            (_, a, middle), (_, again, c) = left[into], left[out]
            if left[into].mood == left[out].mood == "A" and middle == again and term not in (a, c):
                places[left.pop(out).pair[1]].append(into)
                places[term] = []
                left[into] = Statement("A", a, c)
    return tuple(left.values())


def _atmosphere(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """A negative premise suggests a negative conclusion, and a particular one a particular."""
    return (conclusion.affirmative, conclusion.universal) == (
        all(premise.affirmative for premise in premises),
        all(premise.universal for premise in premises),
    )


def _matching(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """The conclusion repeats the mood of the premise that asserts least: E, then I or O, then A."""
    caution = {"E": 2, "I": 1, "O": 1, "A": 0}
    most = max((caution[premise.mood] for premise in premises), default=0)
    return any(premise.mood == conclusion.mood and caution[premise.mood] == most for premise in premises)


def _conversion(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """Every premise is taken to hold backwards too; the reasoning from there is sound."""
    backwards = [Statement(mood, b, a) for mood, a, b in premises]
    return not solve([*premises, *backwards, conclusion.negated()]).satisfiable


HEURISTICS: dict[str, Callable[[Sequence[Statement], Statement], bool]] = {
    "atmosphere": _atmosphere,
    "matching": _matching,
    "conversion": _conversion,
}


def seems_satisfiable(heuristic: str, claims: Sequence[Statement]) -> bool:
    """A set seems to clash when the denial of its last statement seems to follow from the rest."""
    return not HEURISTICS[heuristic](claims[:-1], claims[-1].negated())
