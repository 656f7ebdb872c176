"""Reports and comparisons of runs that ask the same problems in different ways."""

import re
from itertools import product
from pathlib import Path
from random import Random

import pytest
from statsmodels.stats.multitest import multipletests

import syllobench
from syllobench.logic import FORMS
from syllobench.scoring.statistics import Cluster, chance_by_form, holm
from tests.server import prompt_of, solved, unexplained

WORDS = ("--surface", "words")


def spoiling(count, surface=None):
    spoiled = list(FORMS)[:count]

    def reply(item):
        fails = item["form"] in spoiled and surface in (None, item["surface"])
        return (unexplained if fails else solved)(prompt_of(item))

    return reply


@pytest.fixture
def study(imported):
    for model, (condition, options, count) in product(
        "ab", [("plain", (), 20), ("shots", ("--shots", 2), 8)]
    ):
        imported(
            f"reports/{model}-{condition}",
            spoiling(count if model == "a" else 20),
            *WORDS,
            *options,
            model=model,
        )


def test_conditions_share_one_table_and_are_compared(cli, study):
    said = cli("report").said
    assert said.count("simple explained") == 1
    assert re.search(r"a default 100.0 \S+ 92.2 .* --shots 2 100.0 \S+ 96.9 .* b default", said)
    assert re.search(
        r"a --shots 2 \u2212 default 256 simple 0.0 \(.*?\) 1 1 "
        r"(a )?(--shots 2 \u2212 default )?256 explained 4.7 \(.*?\) 0.00049 0.002\*",
        said,
    )


def test_many_comparisons_are_two_sided_and_corrected(cli, study):
    rows = cli("compare", "reports", "--format", "json").json
    (gain,) = [row for row in rows if row["difference"]]
    assert (len(rows), gain["within"], gain["accuracy"], gain["paired"]) == (4, "a", "explained", 256)
    assert (gain["p_value"], gain["p_adjusted"]) == pytest.approx((2 * 0.5**12, 4 * 2 * 0.5**12))
    assert gain["difference_low"] < gain["difference"] == 12 / 256 < gain["difference_high"]
    by_model = syllobench.contrasts("reports", by="model")
    assert list(by_model[by_model.difference != 0].within) == ["--shots 2"]


def test_conditions_keep_the_files_order_everywhere(cli, server):
    efforts = ("low", "medium", "high")
    tables = "".join(f'[conditions.{effort}]\nreasoning-effort = "{effort}"\n' for effort in efforts)
    Path("study.toml").write_text(f'model = "m"\nlimit = 4\n{tables}')
    for said in (
        cli("run", "--config", "study.toml").said,
        cli("report").said,
        cli("compare", "reports").said,
    ):
        assert re.search("medium \u2212 low .* high \u2212 low", said)
    assert tuple(syllobench.report(by="condition").condition) == efforts


def test_a_model_with_an_effort_of_its_own_is_compared_and_the_difference_named(cli, server):
    cli("run", "--model", "a", "--limit", 4)
    cli("run", "--model", "b", "--limit", 4, "--reasoning-effort", "high")
    rows = cli("compare", "reports", "--by", "model", "--format", "json").json
    assert {(row["old"], row["new"], row["paired"]) for row in rows} == {
        ("a", "b (--reasoning-effort high)", 4)
    }


def test_files_with_the_same_ids_and_swapped_premises_pair(cli):
    for name, premises in {"old": "No a are b,All c are b", "new": "All c are b,No a are b"}.items():
        Path(f"{name}.csv").write_text(f"id,premise1,premise2,conclusion\nq1,{premises},No a are c\n")
        cli("run", "--model", "builtin/solver", "--dataset", f"{name}.csv", "--out", name)
    assert cli("compare", "old", "new", "--format", "json").json["paired"] == 1


def test_chains_with_and_without_distractors_pair(cli):
    run = ("run", "--model", "builtin/solver", "--task", "chain", "--length", 5, *WORDS)
    cli(*run, "--out", "old")
    cli(*run, "--distractors", 2, "--out", "new")
    assert cli("compare", "old", "new", "--format", "json").json["paired"] == 256


def test_two_prompts_pair_by_problem(cli, study):
    record = cli("compare", "reports/a-plain", "reports/a-shots", "--format", "json").json
    assert (record["paired_by"], record["paired"], record["accuracies"]["explained"]["improved"]) == (
        "problem",
        256,
        True,
    )


def test_words_pair_with_random_symbols(cli, imported):
    imported("words", spoiling(0), *WORDS)
    imported("random", spoiling(25), "--surface", "random")
    explained = cli("compare", "words", "random", "--format", "json").json["accuracies"]["explained"]
    assert (explained["difference"], explained["p_value"]) == pytest.approx((-25 / 256, 2 * 0.5**25))


def test_the_surfaces_of_one_run_are_compared(cli, imported):
    imported("run", spoiling(30, "random"))
    rows = cli("compare", "run", "--format", "json").json
    assert len(rows) == 12
    assert {(row["new"], row["accuracy"]) for row in rows if row["p_adjusted"] < 0.05} == {
        ("random", "explained")
    }


def test_between_prompts_a_form_counts_once(cli, imported):
    imported("old", spoiling(0))
    imported("new", spoiling(3), "--system", "Be brief.")
    result = cli("compare", "old", "new", "--format", "json")
    assert result.code == 0 and result.json["accuracies"]["explained"]["p_value"] == pytest.approx(0.25)


@pytest.mark.parametrize("other", [("--task", "validity"), ("--empty-terms",)])
def test_other_problems_do_not_pair(cli, other):
    cli("run", "--model", "builtin/solver", *WORDS, "--out", "old")
    cli("run", "--model", "builtin/solver", *WORDS, *other, "--out", "new")
    result = cli("compare", "old", "new")
    assert result.code == 2 and other[0] in result.err


def test_the_tests_agree_with_enumeration_and_statsmodels():
    random = Random(1)
    for _ in range(40):
        totals = [random.randint(-3, 3) for _ in range(8)]
        low = [
            sum(s * t for s, t in zip(signs, totals, strict=True)) <= sum(totals)
            for signs in product((1, -1), repeat=8)
        ]
        assert chance_by_form([Cluster(total, 4) for total in totals]) == pytest.approx(sum(low) / 256)
    p_values = [random.random() ** 3 for _ in range(20)]
    assert holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


def test_model_by_surface_is_one_table_even_from_a_run_for_each(cli, imported):
    for model, surface in product("ab", ("words", "random")):
        imported(f"reports/{model}-{surface}", spoiling(25, "random"), "--surface", surface, model=model)
    table = cli("report", "--by", "model", "--by", "surface", "--format", "markdown").out
    cells = [line.split("|")[1:6] for line in table.splitlines() if line.startswith("| ")][:5]
    assert [[cell.split("(")[0].strip() for cell in row] for row in cells] == [
        ["model", "surface", "simple", "explained", "gap"],
        ["a", "words", "100.0", "100.0", "0.0"],
        ["", "random", "100.0", "90.2", "9.8"],
        ["b", "words", "100.0", "100.0", "0.0"],
        ["", "random", "100.0", "90.2", "9.8"],
    ]


def test_runs_are_never_pooled_in_one_cell(cli, study):
    assert "condition model surface" in cli("report", "--by", "model,surface").said


def test_two_keys_within_a_run(cli, study):
    rows = cli("report", "reports/a-plain", "--by", "figure", "--by", "answer", "--format", "json").json
    assert [(row["figure"], row["answer"], row["items"]) for row in rows[:2]] == [
        (1, "satisfiable", 58),
        (1, "unsatisfiable", 6),
    ]


@pytest.mark.parametrize("keys", ["form,form", "heuristic,surface", "colour"])
def test_bad_keys(cli, study, keys):
    result = cli("report", "--by", keys)
    assert result.code == 2 and "--by" in result.err


@pytest.mark.parametrize(("ending", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_a_figure_is_written_as_its_name_says(cli, imported, ending, start):
    imported("reports/run", spoiling(3), *WORDS, model=r"$\frac{ 日本")
    assert cli("report", "--output", f"figure.{ending}") == (0, "", "")
    assert Path(f"figure.{ending}").read_bytes().startswith(start)


@pytest.mark.parametrize("surface", ["words", "meaningful"])
def test_each_belief_is_paired_once(cli, surface):
    run = ("run", "--model", "builtin/solver", "--task", "validity", "--form", "AAA-1")
    cli(*run, "--surface", surface, "--out", "old")
    cli(*run, "--surface", "meaningful", "--system", "Be brief.", "--out", "new")
    assert cli("compare", "old", "new", "--format", "json").json["paired"] == 2
