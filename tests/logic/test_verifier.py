from itertools import product
from random import Random

import pytest

from syllobench.logic import (
    FORMS,
    RELATIONS,
    Link,
    Statement,
    Step,
    check_diagram,
    check_individuals,
    check_trace,
    diagram_of,
    realise,
    solve,
    terms_of,
)
from syllobench.tasks.sets import copied_diagram
from tests import z3_oracle
from tests.logic.sets import PAIRS, TERMS, WORLDS, inhabited, random_statements, relation, true_of

DIAGRAMS = [
    tuple(Link(a, b, one) for (a, b), one in zip(PAIRS, triple, strict=True))
    for triple in product(RELATIONS, repeat=3)
]
PICTURED = {
    tuple(Link(a, b, relation(world, a, b)) for a, b in PAIRS): world for world in WORLDS if inhabited(world)
}
AAA, AAE = FORMS["AAA-1"].statements(), FORMS["AAE-1"].statements()
GOOD = [Link("M", "P", "inside"), Link("S", "M", "inside"), Link("P", "S", "contains")]


def test_54_of_125_diagrams_are_realisable():
    assert (len(PICTURED), len(DIAGRAMS)) == (54, 125)
    for diagram in DIAGRAMS:
        world = realise(diagram)
        assert (world is not None) == (diagram in PICTURED)
        assert world is None or diagram_of(world, PAIRS) == diagram


def test_every_diagram_of_every_form():
    correct, pairwise, need_equal = 0, 0, set()
    for name, form in FORMS.items():
        statements, accepted = form.statements(), []
        for diagram in DIAGRAMS:
            fault = check_diagram(statements, diagram)
            expected = diagram in PICTURED and all(true_of(PICTURED[diagram], one) for one in statements)
            assert (fault is None) == expected, (name, diagram)
            accepted += [diagram] * expected
            pairwise += fault is None or fault.code == "impossible_diagram"
        correct += len(accepted)
        if accepted and all(any(link.relation == "equal" for link in diagram) for diagram in accepted):
            need_equal.add(name)
    assert (correct, pairwise, need_equal) == (1728, 4000, {"AAA-4"})


def test_every_world_of_every_form():
    models = 0
    for form, world in product(FORMS.values(), WORLDS):
        statements = form.statements()
        holds = all(true_of(world, one) for one in statements)
        assert (check_individuals(statements, world, empty_terms=True) is None) == holds
        assert (check_individuals(statements, world, empty_terms=False) is None) == (
            holds and inhabited(world)
        )
        models += holds and inhabited(world)
    assert models == 3488


def test_copying_explains_210_forms():
    statements = [form.statements() for form in FORMS.values()]
    assert sum(check_diagram(one, copied_diagram(one)) is None for one in statements) == 210


def test_large_diagrams_agree_with_z3():
    meaning = {
        "inside": "Aab Oba",
        "contains": "Aba Oab",
        "overlaps": "Iab Oab Oba",
        "disjoint": "Eab",
        "equal": "Aab Aba",
    }
    random, verdicts = Random(2), []
    while len(verdicts) < 400:
        statements = random_statements(random, 7)
        if not (solution := solve(statements)).satisfiable:
            continue
        terms = terms_of(statements)
        pairs = [(a, b) for _, a, b in statements] + [tuple(random.choices(terms, k=2)) for _ in range(3)]
        diagram = list(diagram_of(solution.world, pairs))
        changed = random.randrange(len(diagram))
        diagram[changed] = diagram[changed]._replace(relation=random.choice(RELATIONS))
        said = [
            (m, getattr(link, x), getattr(link, y))
            for link in diagram
            for m, x, y in meaning[link.relation].split()
        ]
        verdicts.append(z3_oracle.satisfiable([*said, *statements]))
        assert (check_diagram(statements, diagram) is None) == verdicts[-1], (statements, diagram)
    assert 60 < sum(verdicts) < 340


@pytest.mark.parametrize(
    ("diagram", "code", "reason"),
    [
        ([], "no_explanation", "No diagram is given."),
        (
            [*GOOD, Link("S", "Q", "inside")],
            "unknown_term",
            'Entry 4 names "Q", which is not a term of the statements.',
        ),
        (
            [Link("Q" * 99, "S", "inside")],
            "unknown_term",
            f'Entry 1 names "{"Q" * 80}", which is not a term of the statements.',
        ),
        (GOOD[:2], "missing_pair", "The diagram does not relate S and P, as statement 3 does."),
        (
            [*GOOD, Link("P", "M", "inside")],
            "conflicting_pair",
            "The diagram says that P is inside M, but P contains M.",
        ),
        (
            [*GOOD, Link("S", "S", "disjoint")],
            "conflicting_pair",
            "The diagram says that S is disjoint from S, but S equals S.",
        ),
        (
            [Link("M", "P", "overlaps"), *GOOD[1:]],
            "false_statement",
            'If M partly overlaps P, statement 1 ("All M are P.") is false.',
        ),
        (
            [Link("S", "S", "equal"), *GOOD[:2], Link("S", "P", "equal")],
            "impossible_diagram",
            "No sets can have all these relations at once: M is inside P; S is inside M; S equals P.",
        ),
    ],
)
def test_a_wrong_diagram_is_told_why(diagram, code, reason):
    assert check_diagram(AAA, diagram)[:2] == (code, reason)


def test_only_the_clashing_relations_are_named():
    diagram = [
        Link("a", "b", "inside"),
        Link("b", "c", "inside"),
        Link("a", "c", "disjoint"),
        Link("c", "d", "equal"),
    ]
    statements = [Statement("A", "a", "b"), Statement("A", "b", "c"), Statement("A", "c", "d")]
    assert check_diagram(statements, diagram).reason.endswith(
        ": a is inside b; b is inside c; a is disjoint from c."
    )


def test_harmless_extras_in_a_diagram():
    assert check_diagram(AAA, [*GOOD, *GOOD, Link("S", "P", "inside"), Link("M", "M", "equal")]) is None
    assert check_diagram([Statement("A", "S", "S"), *AAA], GOOD) is None


@pytest.mark.parametrize(
    ("form", "world", "code", "reason"),
    [
        (
            "AAA-1",
            [("S", "Q")],
            "unknown_term",
            'Individual 1 names "Q", which is not a term of the statements.',
        ),
        ("AAA-1", [("M", "P")], "empty_term", "No individual is in S, but every term must have a member."),
        (
            "AAA-1",
            [TERMS, ("M",), ("M",)],
            "false_statement",
            'Statement 1 ("All M are P.") is false: individual 2 is in M and not in P.',
        ),
        (
            "AAE-1",
            [TERMS],
            "false_statement",
            'Statement 3 ("No S are P.") is false: individual 1 is in both S and P.',
        ),
        (
            "AOA-1",
            [TERMS],
            "false_statement",
            'Statement 2 ("Some S are not M.") is false: no individual is in S and not in M.',
        ),
    ],
)
def test_a_wrong_world_is_told_why(form, world, code, reason):
    assert check_individuals(FORMS[form].statements(), world, empty_terms=False)[:2] == (code, reason)


def steps(text):
    """Steps written as S+0 P-3."""
    return [Step(word[0], word[1] == "+", int(word[2:])) for word in text.split()]


@pytest.mark.parametrize(
    ("form", "trace"),
    [
        ("AAE-1", "S+0 M+2 P+1 P-3"),
        ("AAE-1", "S+0 P-3 M-1 S-2"),
        ("AAE-1", "S+0 M+2 P+1 S-3"),
        ("AAE-1", "S+0 S+0 M+2 M+2 P-3 P+1 M-1"),
        ("AAO-1", "P-3 M-1 S-2 S+3"),
        ("AAO-1", "S+3 M+2 P+1 P-3 S+3"),
    ],
)
def test_every_sound_route_to_a_clash_is_accepted(form, trace):
    assert check_trace(FORMS[form].statements(), steps(trace), empty_terms=False) is None


@pytest.mark.parametrize(
    ("form", "trace", "code", "reason"),
    [
        ("AAE-1", "", "no_explanation", "No trace is given."),
        ("AAE-1", "Q+0", "unknown_term", 'Step 1 names "Q", which is not a term of the statements.'),
        ("AAE-1", "S+0 M+4", "unknown_statement", "Step 2 cites statement 4, and there is none."),
        ("AAE-1", "S+0 P--1", "unknown_statement", "Step 2 cites statement -1, and there is none."),
        (
            "AAE-1",
            "S+0 M+2 P+1",
            "no_clash",
            "The trace ends without the individual being both in and not in one term.",
        ),
        (
            "AAE-1",
            "S+0 S-0",
            "unsound_step",
            "Step 2 says the individual is not in S. That does not follow from S having a member.",
        ),
        (
            "AAE-1",
            "M+0 S+2",
            "unsound_step",
            'Step 2 says the individual is in S. That does not follow from statement 2 ("All S are M.") '
            "and the steps before it.",
        ),
        (
            "AAE-1",
            "S+0 P-3 P+0",
            "second_origin",
            "The individual comes from S having a member. "
            "Step 3 uses P having a member, which may be about someone else.",
        ),
        (
            "IAO-1",
            "P+1 P-3",
            "second_origin",
            "The individual comes from statement 1. Step 2 uses statement 3, which may be about someone else.",
        ),
    ],
)
def test_a_wrong_trace_is_told_why(form, trace, code, reason):
    assert check_trace(FORMS[form].statements(), steps(trace), empty_terms=False)[:2] == (code, reason)


def test_a_fault_points_at_its_entries():
    assert check_diagram(AAA, [*GOOD, Link("P", "M", "inside")]).at == (0, 3)
    assert check_diagram(AAE, GOOD).at == (2,)
    assert check_diagram(AAA, [Link("S", "S", "equal"), *GOOD[:2], Link("S", "P", "equal")]).at == (1, 2, 3)
    assert check_individuals(AAA, [TERMS, ("M",), ("M",)], empty_terms=False).at == (1,)
    for trace in ("S+0 M+4", "S+0 S-0", "S+0 P+0"):
        assert check_trace(AAE, steps(trace), empty_terms=False).at == (1,)


def test_one_unsound_step_after_the_clash_fails_the_trace():
    assert check_trace(AAE, steps("S+0 M+2 P+1 P-3 M+3"), empty_terms=False).code == "unsound_step"


def test_no_member_may_be_assumed_when_terms_may_be_empty():
    assert check_trace(FORMS["AAO-1"].statements(), steps("S+3 P-3 M+2 P+1"), empty_terms=True) is None
    fault = check_trace(AAE, steps("S+0 M+2 P+1 P-3"), empty_terms=True)
    assert fault[:3] == ("assumed_member", "Step 1 assumes a member of S, which may be empty.", (0,))


ALL_STEPS = [Step(*step) for step in product(TERMS, (True, False), range(4))]


def sound(statements, known, origin, step):
    """Whether a step may come next, from what statements mean for one individual. Gives the new origin."""
    fact, cited = (step.term, step.member), statements[step.by - 1]
    if step.by == 0 or cited.mood in "IO":
        source = step.by or step.term
        given = (
            [(cited.subject, True), (cited.predicate, cited.mood == "I")] if step.by else [(step.term, True)]
        )
        return source if fact in given and origin in (None, source) else None
    kinds = [dict(zip(TERMS, values, strict=True)) for values in product((True, False), repeat=3)]
    allowed = [kind for kind in kinds if true_of([[term for term in TERMS if kind[term]]], cited)]
    for term, member in known - {fact}:
        if all(kind[step.term] == step.member for kind in allowed if kind[term] == member):
            return origin
    return None


def test_every_step_from_every_reachable_state_of_every_form():
    for form in FORMS.values():
        statements, seen, waiting, clashes = form.statements(), set(), [((), None)], False
        for trace, origin in waiting:
            known = frozenset((step.term, step.member) for step in trace)
            for step in ALL_STEPS:
                fault = check_trace(statements, [*trace, step], empty_terms=False)
                if not (after := sound(statements, known, origin, step)):
                    assert fault.code in ("unsound_step", "second_origin"), (form, trace, step)
                    continue
                facts = known | {(step.term, step.member)}
                clash = len(facts) > len(dict(facts))
                assert (fault is None) if clash else fault.code == "no_clash", (form, trace, step)
                clashes |= clash
                if (facts, after) not in seen:
                    seen.add((facts, after))
                    waiting.append(((*trace, step), after))
        assert clashes != solve(statements).satisfiable
