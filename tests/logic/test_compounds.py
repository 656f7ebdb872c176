from collections import Counter
from itertools import combinations, product
from random import Random

import pytest

from syllobench.logic import (
    Statement,
    Step,
    TooHard,
    check_individuals,
    check_trace,
    decide,
    sat,
    search,
    solve,
)
from tests import z3_oracle
from tests.logic.cases import forced, holds, names, random_clauses, random_compounds, refutation

both_readings = pytest.mark.parametrize("empty_terms", [False, True])


def said(text):
    """Statements written as "A a,b -c": a mood, a subject and a predicate, with - for a complement."""

    def side(word):
        return word if word.isalpha() else tuple((one.lstrip("-"), one[0] != "-") for one in word.split(","))

    return [Statement(mood, side(a), side(b)) for mood, a, b in map(str.split, text.split(";"))]


def steps(text):
    """Steps written as a+1 b-? b+!, where ? supposes and ! is "otherwise"."""
    return [
        Step(word[0], word[1] == "+", {"?": "suppose", "!": "otherwise"}.get(word[2:]) or int(word[2:]))
        for word in text.split()
    ]


EXAMPLE = said("I a b; A a c,d; E b,c a; A d,b c")


def assert_shown(statements, empty_terms):
    satisfiable, world, trace = solve(statements, empty_terms=empty_terms)
    assert satisfiable is z3_oracle.satisfiable(statements, empty_terms), statements
    assert satisfiable is decide(statements, empty_terms=empty_terms)
    if satisfiable:
        assert all(holds(world, statement) for statement in statements), statements
        assert check_individuals(statements, world, empty_terms=empty_terms) is None
    else:
        assert check_trace(statements, trace, empty_terms=empty_terms) is None, statements
    return satisfiable


@both_readings
def test_labels_agree_with_z3_and_are_shown(empty_terms):
    random = Random(1)
    assert 300 < sum(assert_shown(random_compounds(random, 7), empty_terms) for _ in range(1200)) < 900


@both_readings
def test_sets_large_enough_for_the_library_agree_with_z3(empty_terms):
    random = Random(2)
    sets = [random_clauses(random, 45, random.randint(120, 220) - 40 * (not empty_terms)) for _ in range(12)]
    more = said("O x,-y z,w; I x y,z; E x,w y,z")
    assert 2 < sum(assert_shown(one + more, empty_terms) for one in sets) < 11


@both_readings
def test_a_world_is_accepted_exactly_when_it_is_a_model(empty_terms):
    random, verdicts = Random(3), Counter()
    for _ in range(3000):
        statements = random_compounds(random, 3)[:3]
        terms = names(statements)
        world = [[term for term in terms if random.random() < 0.5] for _ in range(random.randint(0, 3))]
        inhabited = empty_terms or all(any(term in one for one in world) for term in terms)
        expected = inhabited and all(holds(world, statement) for statement in statements)
        assert (check_individuals(statements, world, empty_terms=empty_terms) is None) == expected
        verdicts[expected] += 1
    assert min(verdicts.values()) > 300


@both_readings
def test_every_proof_from_an_independent_search_is_accepted(empty_terms):
    random, proofs = Random(4), []
    for _ in range(250):
        statements = random_compounds(random, 4)
        origins = [by for by, one in enumerate(statements, 1) if not one.universal]
        origins += [] if empty_terms else names(statements)
        found = [trace for origin in origins if (trace := refutation(statements, origin, random))]
        assert bool(found) != decide(statements, empty_terms=empty_terms), statements
        for trace in found:
            assert check_trace(statements, trace, empty_terms=empty_terms) is None, (statements, trace)
        proofs += found
    assert sum(any(step.by == "otherwise" for step in trace) for trace in proofs) > 50


@both_readings
def test_no_trace_of_a_satisfiable_set_is_accepted(empty_terms):
    """A prover that keeps any step which the verifier lets pass would find a hole in its rules."""
    random, closed = Random(5), 0
    for _ in range(400):
        statements, trace = random_compounds(random, 4)[:8], []
        if not z3_oracle.satisfiable(statements, empty_terms):
            continue
        moves = [*range(len(statements) + 1), "suppose", "otherwise", "otherwise"]
        for _ in range(300):
            step = Step(random.choice(names(statements)), random.random() < 0.5, random.choice(moves))
            fault = check_trace(statements, [*trace, step], empty_terms=empty_terms)
            assert fault, (statements, trace, step)
            depth = sum((one.by == "suppose") - (one.by == "otherwise") for one in trace)
            passed = fault.code in ("no_clash", "open_supposition") or not fault.at
            if passed and step not in trace[-6:] and (step.by != "suppose" or depth < 2):
                trace = [*trace, step] if len(trace) < 25 else []
                closed += step.by == "otherwise"
    assert closed > 200


def test_a_step_is_accepted_whenever_its_statement_leaves_no_other_way_and_only_if_it_follows():
    literals = list(product("ab", (True, False)))
    sides = [(one,) for one in literals] + list(product(literals, repeat=2))
    states = [
        {*zip(terms, values, strict=False)}
        for terms in ("", "a", "b", "ab")
        for values in product((True, False), repeat=2)
    ]
    for mood, subject, predicate, known in product("AEIO", sides[::2], sides, {*map(frozenset, states)}):
        statements = [Statement(mood, subject, predicate), *said("A a b")]
        supposed = [Step(*fact, "suppose") for fact in known]
        for fact in literals:
            fault = check_trace(statements, [*supposed, Step(*fact, 1)], empty_terms=False)
            if fault.code == "unsound_step":
                assert fact not in forced(statements[0], known), (statements[0], known, fact)
            else:
                kinds = [kind for kind in ("", "a", "b", "ab") if all((t in kind) == m for t, m in known)]
                assert all((fact[0] in kind) == fact[1] for kind in kinds if holds([kind], statements[0]))


@pytest.mark.parametrize(
    ("statements", "trace"),
    [
        ("I a b; A a c,d; E b,c a; A d,b c", "a+1 b+1 d+? c+4 c-3 d-! c+2 c-3"),
        ("I a b; A a c,d; E b,c a; A d,b c", "a+1 a+1 b+1 d+? c+4 c-3 d-! c+2 c-3"),
        ("I a b,c; E a b,c", "a+1 b-2 c+1 c-2"),
        ("I a b; E a c,-c", "a-2 a+1"),
        ("I a -a,b; E a b", "b+1 a-2 a+1"),
        ("O a,b c,d; A a,b,a c,d,c", "a+1 b+1 d-1 c+2 c-1"),
        ("I a -b; E a a", "a-2 a+1"),
        # The origin may first be used inside a supposition, and gives its facts again afterwards.
        ("I a b; E a c,-c", "a-? a+1 a+! a-2"),
        # Supposing what is known forgets nothing, and a clash from before a supposition outlasts it.
        ("I a b; E a b,c", "a+1 a+? b+1 b-2 a-!"),
        ("I a b; E a b,c", "a+1 b+1 b-2 c+? c-! c-2"),
        # What is true of anyone is true of the individual that has to exist.
        ("I a b; A c d; A c -d; A -c d; A -c -d", "c+? d+2 d-3 c-! d+4 d-5"),
    ],
)
def test_a_correct_case_analysis_is_accepted(statements, trace):
    assert check_trace(said(statements), steps(trace), empty_terms=True) is None


@pytest.mark.parametrize(
    ("trace", "code", "at", "reason"),
    [
        ("a+1 b+1 d+? c+4 c-3", "open_supposition", 2, "the supposition of step 3 is open"),
        ("a+1 b+1 d+? c+4 d-!", "unsound_step", 4, "the supposition of step 3 has not led to a clash"),
        ("a+1 b+1 d+? c+4 c-3 d+!", "unsound_step", 5, "step 3, gives not in d"),
        ("a+1 b+1 d+? c+? c-3 d-!", "unsound_step", 5, "step 4, gives not in c"),
        ("a+1 d-!", "unsound_step", 1, "no supposition is open"),
        ("a+1 b+1 d+? c+4 c-3 d-! d+2", "unsound_step", 6, 'statement 2 ("All a are c or d.")'),
        ("a+1 b+1 d+? c+4 c-3 d-!", "no_clash", None, "ends without"),
        ("a+1 b+1 d+? c+4 c-3 b-1", "unsound_step", 5, "statement 1"),
        ("a+1 c+2", "unsound_step", 1, "statement 2"),
    ],
)
def test_a_wrong_case_analysis_is_told_why(trace, code, at, reason):
    fault = check_trace(EXAMPLE, steps(trace), empty_terms=True)
    assert (fault.code, fault.at) == (code, () if at is None else (at,))
    assert reason in fault.reason


def test_an_origin_is_not_forgotten_with_its_supposition():
    fault = check_trace(said("I a b; I -a b"), steps("a-? a+1 a+! a-2"), empty_terms=True)
    assert (fault.code, fault.at) == ("second_origin", (3,))


def test_a_case_analysis_needs_someone_to_exist():
    statements, trace = said("A c d; A c -d; A -c d; A -c -d"), steps("c+? d+1 d-2 c-! d+3 d-4")
    assert solve(statements, empty_terms=True) == (True, (), ())
    assert check_trace(statements, trace, empty_terms=True).code == "assumed_member"
    assert check_trace(statements, trace, empty_terms=False) is None


def test_among_plain_statements_a_step_needs_an_earlier_one():
    assert check_trace(said("I a b; E a a"), steps("a-2 a+1"), empty_terms=True).code == "unsound_step"


@pytest.mark.parametrize(
    ("statement", "world", "why"),
    [
        ("A a,-b c,-d", ["ad"], "individual 1 is in a, not in b, not in c and in d."),
        ("E a b,c", ["b", "ac"], "individual 2 is in a and either in b or in c."),
        ("I -a -b", ["a", "b"], "no individual is not in a and not in b."),
    ],
)
def test_a_wrong_world_is_told_why(statement, world, why):
    assert check_individuals(said(statement), world, empty_terms=True).reason.endswith(f"is false: {why}")


def test_suppositions_nest_to_any_depth():
    deep = steps("a+1 b+1") + steps("c+?") * 20_000 + steps("c-3") + steps("c-!") * 20_000 + steps("d+2 c+4")
    assert check_trace(EXAMPLE, deep, empty_terms=True) is None


def test_a_refutation_leaves_out_suppositions_that_it_does_not_need():
    idle = [
        Statement("A", ((f"x{n}", n % 2 == 0),), ((f"x{n + 1}", True), (f"y{n}", False))) for n in range(990)
    ]
    statements = idle + said("I a b; A a,c d; A a,c -d; A a,-c d; A a,-c -d")
    trace = solve(statements, empty_terms=True).trace
    assert len(trace) == 7 and check_trace(statements, trace, empty_terms=True) is None


def pigeons(holes):
    """One more pigeon than holes, which no short case analysis refutes."""
    rows = [[f"p{pigeon}h{hole}" for hole in range(holes)] for pigeon in range(holes + 1)]
    housed = [Statement("A", "a", tuple((term, True) for term in row)) for row in rows]
    apart = [Statement("E", *two) for hole in zip(*rows, strict=True) for two in combinations(hole, 2)]
    return said("I a a") + housed + apart


@pytest.mark.parametrize("holes", [5, 7])
def test_past_the_limit_of_effort_there_is_a_decision_and_no_trace(holes, monkeypatch):
    monkeypatch.setattr(search, "EFFORT", 1000)
    assert solve(pigeons(holes), empty_terms=True) == (False, (), ())


def test_what_the_library_cannot_decide_is_refused(monkeypatch):
    monkeypatch.setattr(sat, "CONFLICTS", 100)
    with pytest.raises(TooHard, match="too hard to decide"):
        decide(pigeons(8), empty_terms=True)


@pytest.mark.parametrize(
    ("statements", "trace", "code", "slip"),
    [
        ("A a b", "b+0 a+1", "unsound_step", "illicit_conversion"),
        ("O c a; A a b", "a-1 b-2", "unsound_step", "illicit_conversion"),
        ("O a b", "b+1", "unsound_step", "illicit_conversion"),
        ("O a b", "a-1", "unsound_step", "illicit_conversion"),
        ("A a,b c,d", "d+0 a+1", "unsound_step", "illicit_conversion"),
        ("I a b", "a+0 b+1", "second_origin", "some_as_all"),
        ("I a b", "b+0 a+1", "second_origin", "some_as_all"),
        ("I a b; I c d", "c+0 d+2", "second_origin", "some_as_all"),
        ("O a b", "a+0 b-1", "second_origin", "some_as_all"),
        ("O a b", "b+0 a-1", "unsound_step", "some_as_all"),
        ("O c b; I a b", "b-1 a-2", "unsound_step", "some_as_all"),
        ("A a b; A c a", "c+0 b+1", "unsound_step", "fact_not_established"),
        ("E a b; A c a", "c+0 a-1", "unsound_step", "fact_not_established"),
        ("A a,b c", "a+0 c+1", "unsound_step", "fact_not_established"),
        ("I a b,c", "a+1 b+1", "unsound_step", "fact_not_established"),
        ("A a b; A b c", "a+0 c+1", "unsound_step", "unrelated_statement"),
        ("A a,b c", "a-? c-1", "unsound_step", "illicit_conversion"),
        ("O a,b c", "a+1 c+1", "unsound_step", "illicit_conversion"),
        ("A a,b c,d", "d+0 c+1", "unsound_step", "fact_not_established"),
        ("O c a; A a b", "a-1 b+2", "unsound_step", "fact_not_established"),
        # The logic cannot tell what was meant by these.
        ("A a b", "a+0 b-1", "unsound_step", None),
        ("E a b", "a+0 b+1", "unsound_step", None),
        ("O a b", "a+1 b+1", "unsound_step", None),
        ("A a b", "a+1", "unsound_step", None),
        ("O a b", "b+0 a+1", "second_origin", None),
        ("I a b,c", "b+0 c+? a+1", "second_origin", None),
        ("I a,b c", "c+0 a+1", "second_origin", None),
        ("A a b", "a-0", "unsound_step", None),
        ("I a b; I c d", "a+1 c+2", "second_origin", None),
        ("I a b", "a+1 b+0", "second_origin", None),
    ],
)
def test_a_slip_is_named(statements, trace, code, slip):
    fault = check_trace(said(statements), steps(trace), empty_terms=False)
    last = steps(trace)[-1]
    assert (fault.code, fault.slip, fault.statement) == (code, slip, last.by or None)
    assert fault.at == (len(steps(trace)) - 1,)


def test_a_trace_is_faulted_where_it_first_goes_wrong():
    assert check_trace(said("A a b"), steps("b+0 a+1 z+1"), empty_terms=False).at == (1,)
