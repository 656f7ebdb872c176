import json
import re
from itertools import permutations
from random import Random

import pytest

from syllobench.logic import FORMS, Statement, Step, check_individuals, check_trace, solve, term_key, terms_of
from tests import z3_oracle
from tests.logic.sets import random_statements, true_of
from tests.published import PUBLISHED, needs_published


def valid(statements, **options):
    return not solve([*statements[:-1], statements[-1].negated()], **options).satisfiable


def test_the_24_unsatisfiable_forms():
    listed = "AAE-134 AAO-1 AEA-24 AEI-24 AIE-13 AOA-2 EAA-1234 EAI-12 EIA-1234 IAE-34 OAA-3"
    expected = {f"{entry[:3]}-{figure}" for entry in listed.split() for figure in entry[4:]}
    assert len(FORMS) == 256
    assert {name for name, form in FORMS.items() if not solve(form.statements()).satisfiable} == expected
    assert max(len(solve(FORMS[name].statements()).trace) for name in expected) == 4


def test_valid_forms_are_those_with_a_traditional_name():
    named = {name for name, form in FORMS.items() if form.traditional_name}
    assert {name for name, form in FORMS.items() if valid(form.statements())} == named
    assert len(named) == 24
    assert sum(valid(form.statements(), empty_terms=True) for form in FORMS.values()) == 15
    assert [FORMS[name].traditional_name for name in ("AAA-1", "AOO-2", "OAO-3", "AAI-4")] == [
        "Barbara",
        "Baroco",
        "Bocardo",
        "Bamalip",
    ]


def test_valid_forms_fall_into_14_groups_up_to_conversion():
    def converted(statements):
        return tuple((mood, *(sorted((a, b)) if mood in "EI" else (a, b))) for mood, a, b in statements)

    assert len({converted(form.statements()) for form in FORMS.values() if valid(form.statements())}) == 14


def test_figures_and_wording():
    assert [str(one) for one in FORMS["AEO-4"].statements("s", "m", "p")] == [
        "All p are m.",
        "No m are s.",
        "Some s are not p.",
    ]
    assert [str(one) for one in FORMS["IAA-1"].statements()] == [
        "Some M are P.",
        "All S are M.",
        "All S are P.",
    ]
    assert terms_of(FORMS["AAA-2"].statements()) == ("P", "M", "S")
    assert term_key(" Big_Cat s") == "bigcats"


@pytest.mark.parametrize("empty_terms", [False, True])
def test_solver_agrees_with_z3_and_shows_why(empty_terms):
    random = Random(1)
    cases = [form.statements() for form in FORMS.values()] + [random_statements(random) for _ in range(700)]
    verdicts = []
    for statements in cases:
        satisfiable, world, trace = solve(statements, empty_terms=empty_terms)
        assert satisfiable is z3_oracle.satisfiable(statements, empty_terms), statements
        if satisfiable:
            assert all(true_of(world, statement) for statement in statements)
            assert check_individuals(statements, world, empty_terms=empty_terms) is None
            assert len(set(world)) == len(world) and not trace
        else:
            assert check_trace(statements, trace, empty_terms=empty_terms) is None
            for needless in range(len(trace)):
                assert check_trace(
                    statements, trace[:needless] + trace[needless + 1 :], empty_terms=empty_terms
                )
        verdicts.append(satisfiable)
    assert 150 < sum(verdicts[256:]) < 600


def test_a_trace_starts_at_its_origin_and_has_no_needless_step():
    statements = [Statement("A", "a", "x"), Statement("E", "a", "a")]
    assert solve(statements).trace == (Step("a", True, 0), Step("a", False, 2))
    assert solve(FORMS["AAO-1"].statements()).trace == (
        Step("S", True, 3),
        Step("P", False, 3),
        Step("M", True, 2),
        Step("P", True, 1),
    )


@needs_published
def test_solver_agrees_with_published_labels():
    def read(sentence):
        word, a, negated, b = re.fullmatch(
            r"(all|no|some) (.+) are (not )?(.+?)\.?", sentence.lower()
        ).groups()
        return Statement({"all": "A", "no": "E", "some": "O" if negated else "I"}[word], a, b)

    arguments, forms = 0, set()
    shapes = {form.statements(): name for name, form in FORMS.items()}
    for row in map(json.loads, (PUBLISHED / "syllogisms_believable.jsonl").read_text().splitlines()):
        premises = [read(line) for line in re.findall(r"Premise \d: (.*)", row["text"])]
        answers = {read(one) for one in row["answer"].split(" or ") if "follows" not in one}
        for conclusion in map(read, re.findall(r"^(?:All|No|Some) .*", row["text"], re.M)):
            assert valid([*premises, conclusion]) == (conclusion in answers), row
            arguments += 1
            name = {conclusion.subject: "S", conclusion.predicate: "P"}
            for order in permutations(premises):
                shape = tuple(
                    (mood, name.get(a, "M"), name.get(b, "M")) for mood, a, b in (*order, conclusion)
                )
                forms.add(shapes.get(shape))
    assert (arguments, len(forms - {None})) == (5120, 256)
