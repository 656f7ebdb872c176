import json
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from pysat import solvers

import syllobench
from syllobench.draw import Draw
from syllobench.items.typed import typed_item
from syllobench.logic import facts_of, search, terms_of
from syllobench.tasks import sets, sorites_pair
from syllobench.tasks.twins import twins
from tests import z3_oracle
from tests.server import prompt_of

SORITES = ("--task", "sorites")
SMALL = (*SORITES, "--terms", 12, "--pairs", 4)
TERM = r"(?:non-)?T\d+"
SHAPES = (
    rf"All {TERM} that are {TERM} are {TERM}\.",
    rf"No {TERM} that are {TERM} are {TERM}\.",
    rf"All {TERM} are {TERM} or {TERM}\.",
    r"Some T\d+ are T\d+\.",
)


def items(terms, pairs, **options):
    return syllobench.make_items(task="sorites", terms=terms, pairs=pairs, **options)


def scores(cli, *options):
    assert cli("run", *options, "--out", "run").code == 0
    (row,) = cli("report", "run", "--format", "json").json
    return row


def solved(prompt):
    """A correct answer, from the prompt's English alone."""
    sentences = re.findall(r"^\d+\. (.*)$", prompt, re.M)
    return json.loads(typed_item(sentences, task="sorites").correct_reply())


@pytest.mark.parametrize(("size", "pairs"), [(6, 150), (10, 100), (24, 20), (60, 3)])
def test_labels_agree_with_z3(size, pairs):
    for index in range(pairs):
        pair = sorites_pair(size, index, seed=1)
        labels = [z3_oracle.satisfiable(one.statements, empty_terms=True) for one in pair]
        assert labels == [one.known["satisfiable"] for one in pair] and sum(labels) == 1


@pytest.mark.parametrize("surface", ["symbols", "words", "random"])
def test_twins_differ_in_one_complement_and_nothing_else(surface):
    made = items((6, 30), 12, surface=surface)
    for first, second in zip(made[::2], made[1::2], strict=True):
        differing = [
            pair
            for pair in zip(first.prompt.split(), second.prompt.split(), strict=True)
            if len(set(pair)) > 1
        ]
        ((short, long),) = [sorted(pair, key=len) for pair in differing]
        assert long == f"non-{short}" and first.problem.cluster == second.problem.cluster


def test_a_set_has_all_its_terms_one_some_and_three_shapes_with_no_repeat():
    for item in items((6, 7, 20), 20):
        assert terms_of(item.statements) == tuple(f"T{n + 1}" for n in range(item.tags["terms"]))
        shapes = [
            [bool(re.fullmatch(shape, str(one))) for shape in SHAPES].index(True) for one in item.statements
        ]
        assert shapes.count(3) == 1 and len(set(item.statements)) == len(item.statements)
        assert all(len(terms_of([one])) == 3 for one in item.statements if one.universal)


def test_the_default_is_32_pairs_a_size_and_an_export_holds_no_answer(cli):
    rows = cli("items", *SORITES, "--terms", 8, "--terms", 6).lines
    assert Counter((row["terms"], row["surface"], row["empty_terms"]) for row in rows) == {
        (6, "symbols", True): 64,
        (8, "symbols", True): 64,
    }
    assert not any("satisfiable" in json.dumps(row | {"messages": None}) for row in rows)
    assert len({row["messages"][0]["content"].partition("Statements:")[0] for row in rows}) == 1


def test_neither_name_nor_place_shows_the_answer():
    pairs = [sorites_pair(6, index) for index in range(400)]
    assert 165 < sum(first.known["satisfiable"] for first, _ in pairs) < 235
    changed = [
        [a == b for a, b in zip(first.statements, second.statements, strict=True)].index(False)
        / (len(first.statements) - 1)
        for first, second in pairs
    ]
    assert 0.45 < np.mean(changed) < 0.55


def counts(statements):
    """Of terms, signs and shapes, and of how far each term leans to one sign."""
    written, meant = Counter(), Counter()
    for mood, subject, predicate in statements:
        written[mood, len(facts_of(subject))] += 1
        written.update(member for _, member in facts_of(subject) + facts_of(predicate))
        meant.update(
            [*facts_of(subject), *((term, member == (mood != "A")) for term, member in facts_of(predicate))]
        )
    lean = {term: meant[term, True] - meant[term, False] for term in terms_of(statements)}
    (origin,) = [one.pair for one in statements if not one.universal]
    size, leans = len(statements), np.array([*lean.values()])
    shares = [written[key] / size for key in (("A", 1), ("A", 2), ("E", 2), False)]
    return [
        1,
        size,
        *shares,
        leans.sum(),
        (leans**2).sum() / size,
        abs(leans).sum() / size**0.5,
        sum(map(lean.get, origin)),
    ]


def accuracy(size, pairs):
    """A linear classifier, trained on this many pairs and scored on as many others."""
    features = np.array([counts(one) for index in range(2 * pairs) for one in twins(size, Draw(size, index))])
    labels = np.array([1, -1] * pairs)
    weights, *_ = np.linalg.lstsq(features[: 2 * pairs], labels, rcond=None)
    return np.mean(np.sign(features[2 * pairs :] @ weights) == labels)


@pytest.mark.parametrize(("size", "pairs"), [(6, 500), (24, 150)])
def test_a_classifier_on_counts_is_at_chance(size, pairs):
    assert accuracy(size, pairs) == pytest.approx(0.5, abs=0.03)


def test_a_pair_depends_only_on_its_seed_size_and_index():
    assert {item.id for item in items(10, 2)} < {item.id for item in items((6, 10), 5)}
    assert sorites_pair(10, 3, seed=2) == sorites_pair(10, 3, seed=2)
    others = [{"seed": 1}, {"training": True}, {}]
    assert len({sorites_pair(10, index, **other)[0].statements for other in others for index in (0, 1)}) == 6


@pytest.mark.parametrize("library", ["Minisat22", "Glucose4"])
def test_ids_are_pinned_whichever_library_decides(library, monkeypatch):
    monkeypatch.setattr(solvers, "Minisat22", getattr(solvers, library))
    ids = " ".join(item.id for item in items((6, 24, 100), 3))
    assert sha256(ids.encode()).hexdigest()[:12] == "f29dee57bd27"


def test_a_limit_keeps_pairs_whole_and_sizes_even():
    chosen = items((6, 9), 10, limit=8)
    assert set(Counter(item.problem.cluster for item in chosen).values()) == {2}
    assert Counter(item.tags["terms"] for item in chosen) == {6: 4, 9: 4}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "needs --terms N, from 6 to 200"),
        (("--terms", 5), "--terms must be from 6 to 200"),
        (("--terms", 201), "--terms must be from 6 to 200"),
        (("--terms", 200, "--pairs", 5001), "from 1 to 5,000"),
        (("--terms", 8, "--explain", "diagram"), "individuals"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    result = cli("items", *SORITES, *options)
    assert result.code == 2 and message in result.said


def test_the_solver_explains_everything_up_to_100_terms(cli):
    sizes = [word for size in (6, 40, 41, 100) for word in ("--terms", size)]
    row = scores(cli, *SORITES, *sizes, "--pairs", 4, "--model", "builtin/solver")
    assert (row["items"], row["right_explained"], row["pair_explained_accuracy"]) == (32, 32, 1)


def test_the_baseline_is_what_reasoning_without_suppositions_scores(cli):
    row = scores(cli, *SORITES, "--terms", 8, "--model", "builtin/direct")
    assert 0.2 < row["explained_accuracy"] == row["direct_baseline"] < 0.8
    assert (row["guess_baseline"], row["hard_accuracy"], row["satisfiable_simple_accuracy"]) == (0.5, 0, 1)
    assert "suppose" not in Path("run/replies.jsonl").read_text()


@pytest.fixture
def lopsided(imported):
    """A run that explains everything at 8 terms, and only the satisfiable half at 12."""

    def reply(item):
        answer = solved(item["messages"][0]["content"])
        return json.dumps(answer | {"trace": []} if item["terms"] == 12 else answer)

    imported("run", reply, *SMALL, "--terms", 8)
    return "run"


def test_scores_are_given_by_size_half_and_pair(cli, lopsided):
    fields = [f"{part}_explained_accuracy" for part in ("satisfiable", "unsatisfiable", "pair")]
    rows = cli("report", lopsided, "--by", "terms", "--format", "json").json
    assert {row["terms"]: [row[field] for field in fields] for row in rows} == {8: [1, 1, 1], 12: [1, 0, 0]}
    assert [row["pair_simple_accuracy"] for row in rows] == [1, 1]
    pairs = cli("report", lopsided, "--by", "pair", "--format", "json").json
    assert sorted(row["explained_accuracy"] for row in pairs) == [0.5] * 4 + [1] * 4


@pytest.mark.parametrize("form", ["table", "markdown", "latex", "html"])
def test_every_report_in_words_gives_the_halves_pairs_and_baselines(cli, lopsided, form):
    assert cli("report", lopsided, "--format", form, "--output", "out").code == 0
    said = re.sub(r"</?(?:th|td|span)\b.*?>", " ", Path("out").read_text())
    for measure, percent in (("Satisfiable", "100.0"), ("Unsatisfiable", "50.0"), ("Both twins", "50.0")):
        assert re.search(rf"{measure} explained\W+([\d.]+)", said)[1] == percent
    assert "guessing" in said and "no suppositions" in said


def test_the_table_gives_the_halves_and_pairs_of_each_size(cli, lopsided):
    table = cli("report", lopsided, "--detail").said.partition("measure terms percent")[2]
    shares = re.findall(r"(\w[\w ]+) explained 8 100\.0 \S+ 12 ([\d.]+)", table)
    assert shares == [("Satisfiable", "100.0"), ("Unsatisfiable", "0.0"), ("Both twins", "0.0")]


def test_a_leaderboard_gives_the_halves(cli):
    said = cli("run", *SMALL, "--model", "builtin/solver", "--model", "builtin/majority").said
    assert re.search(r"Unsatisfiable explained builtin/solver 100\.0 \S+ builtin/majority 0\.0", said)


def test_a_pair_with_a_missing_twin_is_not_counted(cli, imported):
    def reply(item):
        return None if item["form"].endswith("000a") else json.dumps(solved(item["messages"][0]["content"]))

    imported("run", reply, *SMALL)
    (row,) = cli("report", "run", "--format", "json").json
    assert (row["missing"], row["pair_explained_accuracy"]) == (1, 1)


@pytest.mark.parametrize("form", ["table", "json", "html"])
def test_a_report_solves_nothing(cli, monkeypatch, form):
    cli("run", *SMALL, "--terms", 50, "--model", "builtin/solver", "--out", "run")
    sets._truth.cache_clear()  # A report is a process of its own.
    monkeypatch.setattr(solvers, "Minisat22", None)
    monkeypatch.setattr(search.Search, "__init__", None)
    assert cli("report", "run", "--format", form, "--output", "out").code == 0


@pytest.mark.parametrize("size", [16, 50])
def test_show_gives_a_correct_case_analysis_as_a_tree(cli, size):
    cli("run", *SORITES, "--terms", size, "--pairs", 2, "--model", "builtin/majority", "--out", "run")
    item = next(one for one in items(size, 2) if one.truth() == (("unsatisfiable",), "unsatisfiable", True))
    shown = cli("show", item.id, "run").out.partition("A correct answer: unsatisfiable")[2]
    assert re.search(r"\n  \d+\. Suppose that x is .*\n    \d+\. ", shown)


def test_the_stored_explanation_is_correct_on_every_surface():
    for item in items((6, 40), 3, surface="all"):
        claim = item.task.shown_reference(item.problem, item.rules)
        assert item.task.check(item.problem, item.rules, claim, claim.decision) is None


def test_feedback_names_the_faulty_step_and_the_mended_reply_counts(cli, server):
    def behave(body):
        answer = solved(prompt_of(body))
        if len(body["messages"]) == 1 and answer["trace"]:
            answer["trace"][0]["by"] = "assume"
        return f"Let me see. {json.dumps(answer)}"

    server.behave = behave
    row = scores(cli, *SMALL, "--model", "m", "--feedback", 1)
    assert (row["explained_accuracy"], row["explained_after_1"]) == (0.5, 1)
    assert (
        """entry 1, "by": Input should be a statement's number, "suppose" or"""
        in server.bodies[-1]["messages"][-1]["content"]
    )


def test_the_strict_schema_allows_suppositions_and_examples_show_them(cli, server):
    server.behave = lambda body: json.dumps(solved(prompt_of(body)))
    row = scores(cli, *SMALL, "--model", "m", "--structured", "--shots", 2)
    body = server.bodies[0]
    step = body["response_format"]["json_schema"]["schema"]["properties"]["trace"]["items"]
    assert step["properties"]["by"] == {
        "anyOf": [{"type": "integer"}, {"type": "string", "enum": ["suppose", "otherwise"]}]
    }
    examples = [turn["content"] for turn in body["messages"] if turn["role"] == "assistant"]
    assert sorted('"otherwise"' in example for example in examples) == [False, True]
    assert row["explained_accuracy"] == 1


def test_check_catches_a_model_that_stops_supposing(cli, server):
    arguments = ("check", *SORITES, "--terms", 16, "--pairs", 16, "--model", "m")
    server.behave = lambda body: json.dumps(solved(prompt_of(body)))
    assert [cli(*arguments).code for _ in range(2)] == [0, 0]
    assert len(server.bodies) == 2 * 32
    server.behave = lambda body: json.dumps(solved(prompt_of(body))).replace('"suppose"', "1")
    assert cli(*arguments).code == 1


def test_an_exported_row_can_be_verified(cli):
    for row in cli("items", *SMALL).lines:
        answer = solved(row["messages"][0]["content"])
        assert syllobench.verify(row, json.dumps(answer)).explained
        assert not syllobench.verify(
            row, json.dumps(answer | {"trace": answer["trace"][:-1], "individuals": [[]]})
        ).explained
