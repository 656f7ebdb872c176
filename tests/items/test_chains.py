import json
from collections import Counter, defaultdict
from math import log

import pytest

from syllobench import make_items
from syllobench.draw import Draw
from syllobench.logic import (
    RELATIONS,
    Link,
    check_diagram,
    check_individuals,
    check_trace,
    diagram_of,
    makes_true,
    solve,
    terms_of,
)
from syllobench.tasks.chain import chains as draw_chains
from tests.z3_oracle import satisfiable

COPY = {"A": "inside", "E": "disjoint", "I": "overlaps", "O": "overlaps"}


def chains(length, distractors=0, seed=0, training=False):
    return draw_chains(length, Draw(seed, length), distractors=distractors, training=training)


def copied(statements):
    return [Link(a, b, COPY[mood]) for mood, a, b in statements]


@pytest.mark.parametrize("distractors", [0, 5])
@pytest.mark.parametrize("length", [*range(3, 13), 25, 100])
def test_half_are_satisfiable_and_most_of_those_defeat_copying(length, distractors):
    sets = chains(length, distractors)
    answers = [solve(statements).satisfiable for statements in sets]
    assert answers == [solve(statements, empty_terms=True).satisfiable for statements in sets]
    assert (len(sets), sum(answers)) == (256, 128)
    assert {len(set(statements)) for statements in sets} == {length + distractors}
    holding = [statements for statements, answer in zip(sets, answers, strict=True) if answer]
    assert sum(check_diagram(statements, copied(statements)) is not None for statements in holding) == 80


@pytest.mark.parametrize("length", [3, 10])
def test_distractors_change_no_answer(length):
    for plain, padded in zip(chains(length), chains(length, 40), strict=True):
        assert set(plain) < set(padded)
        assert solve(plain).satisfiable == solve(padded).satisfiable


@pytest.mark.parametrize(("length", "needed"), [(3, 3), (10, 6), (20, 12), (100, 60)])
def test_a_clash_needs_most_of_the_chain(length, needed):
    traces = [solve(statements).trace for statements in chains(length)]
    assert min(len({step.by for step in trace}) for trace in traces if trace) == needed


@pytest.mark.parametrize(
    ("length", "distractors", "count"),
    [
        (3, 0, 256),
        (3, 2, 256),
        (4, 0, 256),
        (5, 1, 256),
        (6, 0, 256),
        (7, 0, 256),
        (8, 2, 256),
        (12, 0, 256),
        (40, 5, 8),
        (100, 0, 1),
    ],
)
def test_labels_and_verdicts_agree_with_z3(length, distractors, count):
    draw = Draw("verdicts", length)
    for index, statements in enumerate(chains(length, distractors, seed=1)[:count]):
        empty_terms = index % 2 == 1
        solution = solve(statements, empty_terms=empty_terms)
        assert solution.satisfiable == satisfiable(statements, empty_terms)
        if solution.satisfiable:
            assert check_individuals(statements, solution.world, empty_terms=empty_terms) is None
            diagram = list(diagram_of(solve(statements).world, [(a, b) for _, a, b in statements]))
            assert check_diagram(statements, diagram) is None
        else:
            assert check_trace(statements, solution.trace, empty_terms=empty_terms) is None
            diagram = copied(statements)

        # One relation is redrawn so that its own statement stays true: only the whole can then be wrong.
        place = draw.below(len(statements))
        mood, a, b = statements[place]
        diagram[place] = Link(
            a, b, draw.choice([relation for relation in RELATIONS if makes_true(relation, mood)])
        )
        realisable = satisfiable([said for link in diagram for said in link.statements()])
        assert (check_diagram(statements, diagram) is None) == realisable

        # With one statement turned round, the old explanation may stand only if z3 gives the old answer.
        turned = [
            *statements[:place],
            statements[place]._replace(subject=b, predicate=a),
            *statements[place + 1 :],
        ]
        if solution.satisfiable:
            fault = check_individuals(turned, solution.world, empty_terms=empty_terms)
        else:
            fault = check_trace(turned, solution.trace, empty_terms=empty_terms)
        assert fault or satisfiable(turned, empty_terms) == solution.satisfiable


def surface_cues(statements):
    moods = Counter(statement.mood for statement in statements)
    negations = moods["E"] + moods["O"]
    return [
        *moods.items(),
        ("negations", negations),
        ("first", statements[0].mood),
        ("last", statements[-1].mood),
    ]


def mixes(statements):
    """The moods and roles in which each term occurs."""
    roles = defaultdict(list)
    for mood, subject, predicate in statements:
        roles[subject].append(f"{mood} subject")
        roles[predicate].append(f"{mood} predicate")
    return {term: tuple(sorted(found)) for term, found in roles.items()}


def term_cues(statements):
    found = mixes(statements).values()
    return [*Counter(found).items(), *Counter(map(len, found)).items()]


def neighbour_cues(statements):
    mix = mixes(statements)
    return list(Counter((mood, mix[a], mix[b]) for mood, a, b in statements).items())


def accuracy(cues, length, distractors):
    """Naive Bayes, trained on four seeds and scored on four others: 1,024 chains, so chance is 0.5 ± 0.03."""
    train, test = (
        [(cues(s), solve(s).satisfiable) for seed in seeds for s in chains(length, distractors, seed)]
        for seeds in (range(4), range(4, 8))
    )
    seen = Counter((cue, answer) for found, answer in train for cue in found)
    right = [
        (sum(log((seen[cue, True] + 1) / (seen[cue, False] + 1)) for cue in found) > 0) == answer
        for found, answer in test
    ]
    return sum(right) / len(right)


@pytest.mark.parametrize(("length", "distractors"), [(3, 0), (4, 2), (10, 0), (30, 10)])
def test_moods_negations_and_the_last_statement_stay_at_chance(length, distractors):
    assert accuracy(surface_cues, length, distractors) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("length", "distractors"), [(7, 0), (10, 3), (30, 0)])
def test_degrees_and_roles_stay_at_chance_from_seven_statements(length, distractors):
    assert accuracy(term_cues, length, distractors) == pytest.approx(0.5, abs=0.05)


def test_the_classifier_finds_the_cues_that_remain_in_short_chains():
    assert accuracy(term_cues, 3, 0) > 0.9
    assert accuracy(neighbour_cues, 10, 0) > 0.9


def shape(statements):
    """The same exactly for chains that are alike up to renaming, order and conversion.

    A chain is one loop with trees hanging from it, so its leaves are folded in and the loop is read every way.
    """
    links, hanging = defaultdict(dict), defaultdict(list)
    for mood, a, b in statements:
        links[a][b], links[b][a] = (mood, mood) if mood in "EI" else (f"{mood}>", f"{mood}<")
    while leaves := [term for term in links if len(links[term]) == 1]:
        for leaf in leaves:
            ((stem, role),) = links.pop(leaf).items()
            del links[stem][leaf]
            hanging[stem].append((role, tuple(sorted(hanging[leaf]))))

    def reading(start, ahead):
        here, read = start, []
        while not read or here != start:
            read.append((links[here][ahead], tuple(sorted(hanging[here]))))
            here, (ahead,) = ahead, links[ahead].keys() - {here}
        return tuple(read)

    return min(reading(term, other) for term in links for other in links[term])


def test_the_shape_ignores_names_and_order():
    for statements in chains(12)[:20]:
        name = {term: term[::-1] + "x" for term in terms_of(statements)}
        assert shape([one.renamed(name) for one in statements[::-1]]) == shape(statements)


@pytest.mark.parametrize(("length", "distractors"), [(10, 0), (10, 1), (11, 0), (14, 0), (30, 2), (50, 0)])
def test_from_ten_statements_no_two_are_alike(length, distractors):
    assert len(set(map(shape, chains(length, distractors, seed=length)))) == 256


def test_no_chain_of_ten_statements_is_in_training_whatever_the_seeds():
    asked, trained = (
        {
            shape(one)
            for seed in range(6)
            for size in ((10, 0), (8, 2))
            for one in chains(*size, seed, training)
        }
        for training in (False, True)
    )
    assert min(len(asked), len(trained)) > 2000 and not asked & trained


def test_the_training_surface_has_the_training_chains():
    asked, trained = (
        {shape(item.statements) for item in make_items(task="chain", length=10, surface=surface, seed=seed)}
        for surface, seed in (("symbols", 0), ("training", 5))
    )
    # One fixed table draws every satisfiable chain, so training keeps only 64 of those.
    assert (len(asked), len(trained)) == (256, 128 + 64) and not asked & trained


@pytest.mark.parametrize("length", [10, 40])
def test_chains_branch(length):
    """Without branches, only the two terms that have tails are in three statements."""
    forks = [sum(len(roles) - 2 for roles in mixes(one).values() if len(roles) > 2) for one in chains(length)]
    assert sum(forks) / 256 > 2 + length / 20


def test_the_index_does_not_give_the_answer():
    for seed_pair in (0, 1), (2, 3):
        first, second = (
            [solve(statements).satisfiable for statements in chains(5, 0, seed)] for seed in seed_pair
        )
        assert 96 < sum(a == b for a, b in zip(first, second, strict=True)) < 160


def test_export(cli):
    arguments = ("items", "--task", "chain", "--length", "10", "--distractors", "2", "--surface", "symbols")
    result = cli(*arguments)
    items = [json.loads(line) for line in result.out.splitlines()]
    assert [item["form"] for item in items] == [f"chain10-{index:03}" for index in range(256)]
    assert {(item["length"], len(item["statements"])) for item in items} == {(10, 12)}
    assert result.out == cli(*arguments).out != cli(*arguments, "--seed", "1").out
