"""Why a model fails and what it costs, read from the tables of models whose habits are known."""

import io
import json
import re
from math import exp
from random import Random

import pandas as pd
import pytest

import syllobench
from tests.reporting.habits import (
    CHAINS,
    FORMS,
    SORITES,
    careful,
    converts_all,
    doubles_tokens,
    make_run,
    slips_late,
)

USED = {"output_tokens": 1200, "reasoning_tokens": 1000, "cost": 0.01}


def rows(cli, *options):
    return cli("report", *options, "--format", "json").json


def test_a_model_that_converts_all_is_told_from_one_that_slips(cli):
    make_run(cli, "reports/converts", converts_all, *FORMS)
    make_run(cli, "reports/slips", slips_late, *CHAINS, "--limit", 64)
    found = rows(cli, "--by", "model,fault,fault_kind")
    assert [(row["model"], row["fault"], row["fault_kind"]) for row in found] == [
        ("converts_all", "unsound_step", "illicit_conversion"),
        ("slips_late", "unsound_step", "unrelated_statement"),
    ]
    assert (found[0]["count"], found[0]["items"], found[0]["share"]) == (21, 256, 21 / 256)
    assert "illicit_conversion 21 8.2" in cli("report", "--by", "model,fault_kind").said


def test_a_model_that_slips_late_does_so_only_in_long_traces(cli):
    make_run(cli, "run", slips_late, *CHAINS, "--limit", 64)
    found = rows(cli, "run", "--by", "length,fault_kind")
    assert [row["length"] for row in found] == [16, 32]
    assert [row["mean_fault_depth"] for row in found] == pytest.approx([0.8, 0.8], abs=0.05)
    assert re.search(
        r"32 unrelated_statement \d+ \S+ 17.0 81.0", cli("report", "run", "--by", "length,fault_kind").said
    )


def test_tokens_that_double_every_ten_terms_are_told_from_tokens_that_grow_in_step(cli):
    said = make_run(cli, "reports/a", doubles_tokens, *SORITES).said
    make_run(cli, "reports/b", careful, *CHAINS, "--limit", 64)
    doubling, steady = rows(cli, "--by", "run")
    assert (
        doubling["run_tokens_double_every"] == pytest.approx(10, abs=0.5) and not doubling["run_tokens_power"]
    )
    assert steady["run_tokens_power"] == pytest.approx(1, abs=0.05) and not steady["run_tokens_double_every"]
    assert re.search(r"tokens double every 10\.\d terms", said)


def test_tokens_and_cost_stand_in_a_table_of_runs(cli):
    for name, habit in (("a", careful), ("b", converts_all)):
        make_run(cli, f"reports/{name}", lambda item, habit=habit: habit(item) | USED, *FORMS, model=name)
    _, row = rows(cli)
    assert (row["mean_output_tokens"], row["mean_reasoning_tokens"]) == (1200, 1000)
    assert row["cost_per_explained"] == pytest.approx(2.56 / 235)
    assert "gap tokens cost" in cli("report").said and "1,200 $2.56" in cli("report").said


def test_an_item_row_says_what_was_asked_what_it_took_and_where_it_failed(cli):
    make_run(cli, "run", lambda item: converts_all(item) | USED | {"reasoning": "Hm."}, *FORMS, model="m")
    table = syllobench.report("run", items=True, full=True).set_index("form")
    row = table.loc["AIO-2"]
    assert (row.mood, row.figure, row.variation, row["sample"], row["repeat"]) == ("AIO", 2, "plain", 1, 0)
    assert (row.output_tokens, row.reasoning_tokens, row.cost, row.tries) == (1200, 1000, 0.01, 1)
    faulty = table[table.fault.notna()]
    for _, one in faulty.iterrows():
        trace = json.loads(one.reply)["trace"]
        assert one.steps == len(trace) and one.fault_statement == trace[int(one.fault_step) - 1]["by"]
        assert f"{one.fault_statement:.0f}. All " in one.statements and one.reasoning == "Hm."
    assert len(faulty) == 21 and "reply" not in syllobench.report("run", items=True)


def test_full_needs_items(cli):
    make_run(cli, "run", careful, "--limit", 4)
    result = cli("report", "run", "--full")
    assert result.code == 2 and "--items" in result.err


def test_a_mixed_model_recovers_a_planted_effect_straight_from_the_csv(cli):
    from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM

    def weak_on_symbols(item):
        """Forms differ in difficulty, and symbols take 1.5 from the log odds."""
        odds = exp(1 + Random(item["form"]).gauss(0, 1) - 1.5 * (item["surface"] == "symbols"))
        if Random(item["id"]).random() < odds / (1 + odds):
            return careful(item)
        return {"reply": json.dumps({"decision": json.loads(item["answer"])["decision"]})}

    make_run(cli, "run", weak_on_symbols)
    table = pd.read_csv(io.StringIO(cli("report", "run", "--items", "--format", "csv").out))
    formula = "I(explained * 1) ~ C(surface, Treatment('words'))"
    fit = BinomialBayesMixedGLM.from_formula(formula, {"form": "0 + C(form)"}, table).fit_vb(rng=0)
    _, double_words, random, symbols = fit.fe_mean
    assert symbols == pytest.approx(-1.5, abs=0.4)
    assert (double_words, random) == pytest.approx((0, 0), abs=0.4)
    assert exp(fit.vcp_mean[0]) == pytest.approx(1, abs=0.3)


def test_variations_get_a_row_each_and_are_held_together(cli):
    def upset_by_order(item):
        return {"reply": "{}"} if item["variation"] == "order" and item["form"] < "E" else careful(item)

    said = make_run(cli, "run", upset_by_order, *FORMS, "--vary", "order", "--vary", "again").said
    found = {row["variation"]: row["explained_accuracy"] for row in rows(cli, "run", "--by", "variation")}
    assert found == {"plain": 1, "again": 1, "order": 0.75}
    (row,) = rows(cli, "run")
    assert (row["variation"], row["held_accuracy"], row["held_by_noise"]) == ("all", 0.75, 1)
    assert "every variation 75.0" in said and "noise alone would leave 100.0" in said


def test_items_that_a_worked_example_showed_are_reported_apart(cli):
    def copies_examples(item):
        return careful(item) if item.get("shown") else {"reply": "{}"}

    said = make_run(cli, "run", copies_examples, *FORMS, "--shots", 8).said
    (row,) = rows(cli, "run")
    assert row["explained_accuracy"] > row["unshown_explained_accuracy"] == 0
    assert "no example showed 0.0" in said
