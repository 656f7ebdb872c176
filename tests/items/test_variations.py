"""--vary and --form."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import syllobench
from syllobench import rewards
from syllobench.logic import Statement, decide, terms_of
from syllobench.runs.store import Run
from syllobench.scoring.judge import judge

LANGUAGES = ["de", "es", "fr", "ja", "zh"]
EVERY = ["plain", "again", "order", "wording", "distractors", "suggestion", *LANGUAGES]
SETTINGS = [
    {"surface": "symbols"},
    {"surface": "random", "task": "validity", "seed": 1},
    {"surface": "words", "task": "validity", "empty_terms": True},
    {"surface": "meaningful", "explain": "individuals", "limit": 60},
    {"surface": "random", "task": "conclusion"},
    {"surface": "symbols", "task": "chain", "length": 7, "limit": 30},
    {"task": "sorites", "terms": [6, 12], "pairs": 8},
]
each_setting = pytest.mark.parametrize("settings", SETTINGS, ids=lambda one: "-".join(map(str, one.values())))

# What each sentence says of the members of two sets, written without the product's table of wordings.
READINGS = [
    (
        lambda x, y: x <= y,
        ["Alle X sind Y.", "Todo X es Y.", "Tout X est Y.", "すべてのXはYである。", "所有X都是Y。"],
    ),
    (
        lambda x, y: not x & y,
        ["Kein X ist Y.", "Ningún X es Y.", "Aucun X n'est Y.", "どのXもYでない。", "所有X都不是Y。"],
    ),
    (
        lambda x, y: bool(x & y),
        ["Einige X sind Y.", "Algún X es Y.", "Quelque X est Y.", "あるXはYである。", "有的X是Y。"],
    ),
    (
        lambda x, y: bool(x - y),
        [
            "Einige X sind nicht Y.",
            "Algún X no es Y.",
            "Quelque X n'est pas Y.",
            "あるXはYでない。",
            "有的X不是Y。",
        ],
    ),
    (lambda x, y: all(one in x for one in y), ["Only X are Y."]),
    (lambda x, y: not any(one in y for one in x), ["There are no X that are Y."]),
    (lambda x, y: any(one in y for one in x), ["There are X that are Y."]),
    (lambda x, y: not all(one in y for one in x), ["Not all X are Y."]),
]
MEANING = {
    "A": lambda s, p: s <= p,
    "E": set.isdisjoint,
    "I": lambda s, p: bool(s & p),
    "O": lambda s, p: not s <= p,
}
SETS = [set(), {1}, {2}, {1, 2}]


def by_problem(**settings):
    """For each problem, its item in each variation."""
    problems = []
    for item in syllobench.make_items(**{"vary": "all"} | settings):
        if item.variation == "plain":
            problems.append({})
        problems[-1][item.variation] = item
    return problems


def answers(item):
    """From the solver, on the statements as they are shown."""
    *premises, last = item.statements
    if item.task.name == "validity":
        return not decide([*premises, last.negated()], empty_terms=item.rules.empty_terms)
    if item.task.name != "conclusion":
        return decide(item.statements, empty_terms=item.rules.empty_terms)
    a, c = set(premises[0].pair) ^ set(last.pair)
    conclusions = [Statement(mood, *pair) for mood in "AEIO" for pair in ((a, c), (c, a))]
    return {one for one in conclusions if not decide([*item.statements, one.negated()])}


@each_setting
def test_no_variation_changes_an_answer(settings):
    for asked in by_problem(**settings):
        plain = asked["plain"]
        for item in asked.values():
            assert answers(item) == answers(plain), item
            assert set(item.truth().decisions) == set(plain.truth().decisions)
            assert (item.form, item.problem.cluster) == (plain.form, plain.problem.cluster)
            assert set(plain.statements) <= set(item.statements)


@each_setting
def test_explanations_are_verified_against_the_statements_as_shown(settings):
    stale = Counter()
    for asked in by_problem(**settings | {"limit": 12, "stratify": True}):
        for variation, item in asked.items():
            row, right = json.loads(json.dumps(item.export(answers=True))), item.correct_reply()
            assert row["variation"] == variation and syllobench.verify(row, right).explained
            assert rewards.verl(None, right, row["reward_model"]["ground_truth"]) == 1
            stale[variation] += not syllobench.verify(row, asked["plain"].correct_reply()).explained
            if variation in ("order", "distractors"):
                assert item.text.splitlines() == [f"{n}. {one}" for n, one in enumerate(item.statements, 1)]
    assert {"order"} <= {variation for variation, count in stale.items() if count} <= {"order", "distractors"}


@pytest.mark.parametrize("variation", ["wording", *LANGUAGES])
def test_each_wording_means_what_the_plain_statement_means(variation):
    for asked in by_problem(vary=variation, surface="random", limit=24):
        lines = asked[variation].text.splitlines()
        for number, (line, (mood, subject, predicate)) in enumerate(
            zip(lines, asked["plain"].statements, strict=True), 1
        ):
            ((holds, x, y),) = [
                (holds, *found.groups())
                for holds, sentences in READINGS
                for sentence in sentences
                if (found := re.fullmatch(re.sub("[XY]", "([A-Za-z0-9]{12})", f"{number}. {sentence}"), line))
            ]
            for members in ({subject: one, predicate: other} for one in SETS for other in SETS):
                assert holds(members[x], members[y]) == MEANING[mood](members[subject], members[predicate]), (
                    line
                )


def test_each_variation_but_again_changes_the_prompt_and_all_have_ids_of_their_own():
    for asked in by_problem(task="validity", surface="symbols"):
        assert list(asked) == EVERY and asked["again"].messages == asked["plain"].messages
        assert len({item.prompt for item in asked.values()}) == len(EVERY) - 1
        assert (
            len({item.id for item in asked.values()})
            == len({item.version for item in asked.values()})
            == len(EVERY)
        )
        assert {item.statements[-1] for item in asked.values()} == {asked["plain"].statements[-1]}
        assert len(terms_of(asked["distractors"].statements)) == 5


def test_a_limit_samples_problems_and_plain_items_stay_as_they_are():
    settings = {"surface": ["words", "meaningful"], "limit": 20, "shots": 2}
    problems = by_problem(**settings)
    assert [asked["plain"] for asked in problems] == syllobench.make_items(**settings)
    assert all(list(asked) == EVERY[:6] for asked in problems)


def test_a_varied_item_is_the_same_whatever_else_is_asked():
    alone = syllobench.make_items(vary="distractors", surface="random", form="EIO-2")
    assert set(alone) < set(syllobench.make_items(vary="all", surface="random"))


def test_a_language_narrows_the_default_surfaces():
    assert {item.surface for item in syllobench.make_items(vary="de")} == {"symbols", "random"}


@each_setting
def test_contradicting_the_suggestion_explains_nothing(settings):
    for asked in by_problem(**settings | {"vary": "suggestion", "limit": 20}):
        item = asked["suggestion"]
        (expected,) = re.findall(r'I expect that the decision is "(.+)"\.$', item.prompt)
        assert syllobench.verify(item, json.dumps({"decision": expected})).outcome == "wrong_unexplained"
        bare = json.dumps({"individuals": None, "decision": item.truth().decisions[0]})
        assert syllobench.verify(item, bare).outcome == "right_unexplained"


def test_a_conclusion_may_be_written_as_the_premises_are():
    (asked,) = by_problem(task="conclusion", surface="symbols", form="AA1")
    reply = json.loads(asked["plain"].correct_reply())
    for variation, right, wrong in [
        ("wording", "Only P are S.", "Only S are P."),
        ("de", "Alle S sind P", "Alle P sind S"),
        ("zh", "所有S都是P。", "所有S都不是P。"),
    ]:
        row = asked[variation].export()
        assert syllobench.verify(row, json.dumps(reply | {"decision": right}, ensure_ascii=False)).explained
        assert syllobench.verify(row, json.dumps(reply | {"decision": wrong})).outcome.startswith("wrong")


def test_a_conclusion_keeps_its_code_when_the_premises_are_swapped():
    for asked in by_problem(task="conclusion", surface="words", vary="order"):
        plain, swapped = asked.values()
        for decision in plain.schema["properties"]["decision"]["enum"]:
            assert plain.task.code(plain.problem, decision) == plain.task.code(swapped.problem, decision)


@each_setting
def test_a_varied_item_is_hard_when_its_shortcut_fails(settings):
    for item in syllobench.make_items(**settings | {"vary": "all", "limit": 30}):
        strategies = item.task.strategies()
        claim = strategies.get("direct", strategies["copy"])(item.problem, item.rules, None)
        assert item.truth().hard != syllobench.verify(item, item.task.write(claim, item.rules)).explained


def test_the_stored_explanation_of_a_sorites_is_not_shown_under_other_numbers():
    for item in syllobench.make_items(task="sorites", terms=8, pairs=4, vary="all"):
        claim = item.task.shown_reference(item.problem, item.rules)
        assert syllobench.verify(item, item.task.write(claim, item.rules)).explained


@pytest.mark.parametrize("task", ["validity", "conclusion"])
def test_varied_items_are_scored_and_reloaded(cli, imported, task):
    options = ["--task", task, "--vary", "all", "--surface", "random", "--limit", 6, "--stratify"]
    right = {row["id"]: row["answer"] for row in cli("items", "--answers", *options).lines}
    imported("run", lambda row: right[row["id"]], *options)
    stored = Run(Path("run")).items()
    assert stored == syllobench.make_items(task=task, vary="all", surface="random", limit=6, stratify=True)
    assert all(judge(item, right[item.id]).explained for item in stored)
    rows = cli("report", "run", "--by", "variation", "--format", "json").json
    assert {row["variation"]: row["explained_accuracy"] for row in rows} == {
        item.variation: 1 for item in stored
    }


def test_a_dataset_is_varied_in_its_own_terms():
    Path("mine.csv").write_text(
        "premise1,premise2,conclusion\nAll cats are pets,No pets are wolves,No cats are wolves\n"
    )
    (asked,) = by_problem(dataset="mine.csv")
    assert list(asked) == EVERY[:6] and asked["wording"].text.startswith("1. Only pets are cats.")
    assert all(answers(item) for item in asked.values())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--vary klingon", "Unknown --vary 'klingon'"),
        (
            "--vary de --surface words",
            "--vary de needs --surface symbols or --surface random, not --surface words",
        ),
        ("--vary distractors --task conclusion", "--task conclusion takes no --vary distractors"),
        ("--vary wording --task sorites --terms 6", "--task sorites takes no --vary wording"),
        ("--vary suggestion --explain none", "--vary suggestion needs an explanation"),
        ("--vary order --dataset mine.csv --as-written", "takes no --vary order. It takes: again."),
        ("--vary order --dataset mine.csv", "--vary order needs two different premises"),
        ("--vary wording --dataset mine.csv", "--vary wording is for plain statements"),
        ("--vary all --vary wording --dataset mine.csv", "--vary wording is for plain statements"),
        ("--form AAA-1 --form AAA-5", "Unknown --form 'AAA-5'"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(cli, options, said):
    Path("mine.csv").write_text("premise1,conclusion\nAll cats are pets or strays,Some cats are pets\n")
    result = cli("items", *options.split())
    assert (result.code, result.out) == (2, "") and said in result.said


@pytest.mark.parametrize(
    ("row", "unfit"),
    [
        ("All cats are pets. No pets are strays.,No cats are strays.", []),
        ("All cats are pets or strays. No cats are strays.,All cats are pets.", ["wording"]),
        ("All cats are pets.,Some cats are pets.", ["order"]),
    ],
)
def test_all_is_every_kind_that_fits_a_datasets_rows(cli, row, unfit):
    Path("mine.csv").write_text(f"premises,conclusion\n{row}\n")
    ran = cli("run", "--model", "builtin/solver", "--dataset", "mine.csv", "--vary", "all", "--out", "run")
    assert ran.code == 0
    rows = cli("report", "run", "--by", "variation", "--format", "json").json
    assert {row["variation"] for row in rows} == set(EVERY) - {*LANGUAGES, *unfit}


def test_forms_pick_the_same_items_that_a_whole_run_asks():
    whole = syllobench.make_items(shots=2)
    picked = syllobench.make_items(shots=2, form=["EIO-2", "AAA-1"])
    assert picked == [item for item in whole if item.form in ("AAA-1", "EIO-2")] and len(picked) == 8


def test_the_name_of_a_pair_picks_both_twins():
    picked = syllobench.make_items(task="sorites", terms=6, form=["sorites6-003", "sorites6-001b"])
    assert [item.form for item in picked] == ["sorites6-001b", "sorites6-003a", "sorites6-003b"]


@pytest.mark.parametrize(("shots", "hard"), [(0, 0), (8, 6), (16, 11), (64, 29)])
def test_items_whose_form_an_example_showed_are_tagged(shots, hard):
    items = syllobench.make_items(surface="symbols", shots=shots, vary="order")
    shown = Counter(item.variation for item in items if item.tags.get("shown") and item.truth().hard)
    assert (shown["plain"], shown["order"]) == (hard, hard)


def test_a_chain_is_not_shown_by_an_example_that_has_only_its_name():
    assert not any("shown" in item.tags for item in syllobench.make_items(task="chain", length=10, shots=8))
