"""What each figure draws, read from its Matplotlib objects or from the SVG that the command writes."""

import json
import re
from math import isnan
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
from matplotlib.image import imread

import syllobench
from syllobench.reporting.figures.charts import svg_figures
from syllobench.reporting.records.report import Report
from syllobench.scoring.loading import load_whole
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
from tests.server import USAGE, chat, prompt_of, solved

FEW = ("--surface", "words", "--limit", 16)
AWKWARD = r'$\frac{ <b> style="x" 日本 vendor/a-rather-long-name-of-a-model-70b-instruct-2025'
PEOPLE = "id,task,response\n1,All;a;b/All;b;c,All;a;c\n2,All;a;b/All;b;c,NVC\n2,No;a;b/No;b;c,NVC\n"


def written(cli, *options):
    """Every line of text in the figure that the command draws."""
    result = cli("report", *options, "--format", "svg")
    assert result.code == 0, result.err
    return " ".join(re.findall(r"<!-- (.*?) -->", result.out))


def dots(axes):
    """The points that have intervals, as pairs of coordinates."""
    return [tuple(point) for one in axes.containers for point in one.lines[0].get_xydata()]


def dashed(axes):
    return [line for line in axes.lines if line.get_linestyle() in (":", "--")]


def rows_of(axes):
    return [" ".join(label.get_text().split()) for label in axes.get_yticklabels()]


def legend_of(figure):
    return [" ".join(key.get_text().split()) for key in figure.legends[0].texts]


def spending(tokens, habit=careful, **more):
    return lambda item: {"reply": habit(item)["reply"], "output_tokens": tokens} | more


def test_the_gap_has_both_accuracies_in_lanes_of_their_own_beside_the_shortcuts(cli):
    cli("run", "--model", "builtin/copy", *FORMS, "--out", "run")
    (axes,) = syllobench.figure("run").axes
    (simple, upper), (explained, lower) = dots(axes)
    assert (simple, explained) == pytest.approx((100 * 232 / 256, 100 * 210 / 256)) and upper < lower
    assert [line.get_xdata()[0] for line in dashed(axes)] == pytest.approx([simple, explained])


def test_a_run_that_lacks_replies_is_named_as_incomplete(cli):
    make_run(
        cli, "run", lambda item: careful(item) if item["form"] < "I" else {"reply": None}, *FEW, model="m"
    )
    assert "m (incomplete)" in written(cli, "run")


def test_by_fault_draws_each_kind_of_fault_and_where_it_comes(cli):
    make_run(cli, "reports/a", converts_all, *FORMS)
    make_run(cli, "reports/b", slips_late, *CHAINS, "--limit", 64)
    assert "illicit_conversion" in written(cli, "--by", "fault")
    kinds, depths = syllobench.figure(by="fault").axes
    bars = {one.get_label(): [bar.get_width() for bar in one] for one in kinds.containers}
    assert bars["illicit_conversion"] == [pytest.approx(100 * 21 / 256), 0]
    assert bars["unrelated_statement"][0] == 0 < bars["unrelated_statement"][1]
    assert dots(depths)[1] == pytest.approx((80, 1), abs=5)


def test_faults_can_be_cut_by_size(cli):
    make_run(cli, "run", slips_late, *CHAINS, "--limit", 64)
    kinds, _ = syllobench.figure("run", by="length,fault").axes
    assert rows_of(kinds) == [f"slips_late, length {length}" for length in (4, 8, 16, 32)]
    assert [bar.get_width() > 0 for bar in kinds.patches] == [False, False, True, True]


def test_tokens_are_drawn_with_the_growth_that_fits_them(cli):
    make_run(cli, "run", doubles_tokens, *SORITES)
    assert re.search(r"double every 10\.\d terms", written(cli, "run", "--figure", "tokens"))
    fitted, measured = syllobench.figure("run", kind="tokens").axes[0].lines
    assert measured.get_ydata() == pytest.approx([200 * 2 ** (at / 10) for at in (6, 12, 20, 30)], rel=0.1)
    assert fitted.get_ydata()[-1] == pytest.approx(1600, rel=0.1)


def test_cost_joins_a_models_conditions_in_the_order_of_the_file(cli, server):
    tokens = {"low": 100, "medium": 900, "high": 300}
    server.behave = lambda body: chat(
        solved(prompt_of(body)), usage=USAGE | {"completion_tokens": tokens[body["reasoning_effort"]]}
    )
    Path("study.toml").write_text(
        "".join(f'[conditions.{one}]\nreasoning-effort = "{one}"\n' for one in tokens)
    )
    assert cli("run", "--config", "study.toml", "--model", "m", *FEW, "--out", "study").code == 0
    figure = syllobench.figure("study", kind="cost")
    (axes,) = figure.axes
    assert dots(axes) == [(100, 100), (900, 100), (300, 100)] and axes.get_xlabel() == "mean output tokens"
    assert list(axes.lines[-1].get_xdata()) == [100, 900, 300]
    assert legend_of(figure) == ["m", "best shortcut (explained)", "low", "medium", "high"]


def test_dollars_have_a_panel_for_the_runs_that_have_a_price(cli):
    make_run(cli, "reports/a", spending(100, cost=0.002), *FEW, model="hosted")
    make_run(cli, "reports/b", spending(300), *FEW, model="local")
    tokens, dollars = syllobench.figure(kind="cost").axes
    assert dots(tokens) == [(100, 100), (300, 100)] and dots(dollars) == [pytest.approx((2, 100))]


def test_cost_says_how_many_runs_it_leaves_out(cli):
    make_run(cli, "reports/a", careful, *FEW)
    cli("run", "--model", "builtin/solver", *FEW, "--out", "reports/b")
    assert "1 of 2" in written(cli, "--figure", "cost")


def test_a_suite_is_one_point_of_cost_and_a_row_for_each_part(cli):
    make_run(cli, "suite", spending(50), "--suite", "quick", model="m")
    assert dots(syllobench.figure("suite", kind="cost").axes[0]) == [(50, 100)]
    (axes,) = syllobench.figure("suite").axes
    assert rows_of(axes) == ["score", "forms", "belief", "conclusions", "variations", "sorites"]
    assert dots(axes) == [(100, row) for row in range(6)] and len(dashed(axes)) == 5
    assert "quick-1" in written(cli, "suite")


def test_profiles_come_best_first_with_their_ties(cli):
    for name, model in (("a", "random"), ("b", "solver")):
        cli("run", "--model", f"builtin/{model}", "--suite", "quick", "--out", f"reports/{name}")
    make_run(cli, "reports/c", careful, "--suite", "quick")
    score, *parts = syllobench.figure().axes
    assert rows_of(score) == ["1= builtin/solver", "1= careful", "3. builtin/random"] and len(parts) == 5


def test_variations_are_drawn_as_changes_from_plain(cli):
    def upset_by_order(item):
        return {"reply": "{}"} if item["variation"] == "order" and item["form"] < "E" else careful(item)

    make_run(cli, "run", upset_by_order, *FORMS, "--vary", "order", "--vary", "again")
    (axes,) = syllobench.figure("run", by="variation").axes
    assert {(rows_of(axes)[round(y)], x) for x, y in dots(axes)} == {("again", 0), ("order", -25)}


def test_sizes_are_named_on_a_logarithmic_axis_and_runs_stand_apart(cli):
    for name in "ab":
        make_run(cli, f"reports/{name}", careful, *CHAINS, "--limit", 32, model=name)
    _, axes = syllobench.figure().axes
    assert axes.get_xscale() == "log" and list(axes.get_xticks()) == [32, 16, 8, 4]
    assert len({x for x, _ in dots(axes)}) == 8 and {y for _, y in dots(axes)} == {100}


def test_no_line_passes_through_a_size_with_no_replies(cli):
    make_run(cli, "run", lambda item: {"reply": None} if item["terms"] == 12 else careful(item), *SORITES)
    assert [isnan(y) for _, y in dots(syllobench.figure("run").axes[0])] == [False, True, False, False]


def test_many_runs_get_a_panel_of_sizes_each(cli):
    for name in "abcde":
        make_run(cli, f"reports/{name}", careful, *CHAINS, "--limit", 8, model=name)
    assert [axes.get_title() for axes in syllobench.figure().axes] == list("abcde")


def test_belief_is_drawn_by_the_right_answer(cli):
    cli("run", "--model", "builtin/copy", "--task", "validity", "--surface", "meaningful", "--out", "run")
    figure = syllobench.figure("run", by="belief")
    assert rows_of(figure.axes[0]) == ["truth: invalid", "truth: valid"]
    assert [x for x, _ in dots(figure.axes[0])] == [100, 100, 0, 0]
    assert legend_of(figure) == ["believable", "unbelievable"]


def test_a_datasets_belief_tag_is_drawn(cli):
    rows = [f"All a are b.,All b are {c}.,All a are {c}.,valid,{tag}\n" for c, tag in ("c0", "d1")]
    Path("tagged.csv").write_text("premise1,premise2,conclusion,label,plausibility\n" + "".join(rows))
    cli("run", "--model", "builtin/solver", "--dataset", "tagged.csv", "--as-written", "--out", "run")
    figure = syllobench.figure("run", kind="belief")
    assert [x for x, _ in dots(figure.axes[0])] == [100, 100]
    assert legend_of(figure) == ["plausibility: 0", "plausibility: 1"]


def test_the_map_has_a_cell_for_each_form(cli):
    cli("run", "--model", "builtin/copy", *FORMS, "--out", "run")
    cells = syllobench.figure("run", by="form").axes[0].images[0].get_array()
    assert cells.shape == (16, 16) and cells.sum() == 100 * 210


def test_maps_with_and_without_explanations_show_one_thing(cli):
    for explain in ("diagram", "none"):
        options = ("--task", "conclusion", "--surface", "words", "--explain", explain)
        cli("run", "--model", "builtin/atmosphere", *options, "--out", f"reports/{explain}")
    one, other, scale = syllobench.figure("reports", kind="map").axes
    assert one.images[0].get_array().sum() == other.images[0].get_array().sum() == 1600
    assert scale.get_xlabel().startswith("simple accuracy")


@pytest.mark.parametrize(("width", "pixels"), [("one", 660), ("two", 1380)])
def test_nothing_is_clipped_at_either_width(cli, width, pixels):
    make_run(cli, "reports/a", careful, "--task", "conclusion", *FEW, "--vary", "order", model=AWKWARD)
    make_run(cli, "reports/b", doubles_tokens, *SORITES, model=AWKWARD)
    Path("people.csv").write_text(PEOPLE)
    for kind in ("gap", "cost", "tokens", "faults", "variation", "size", "map", "humans"):
        options = ("--humans", "people.csv", "--figure", kind, "--width", width)
        assert cli("report", *options, "--output", "f.png") == (0, "", "")
        picture = imread("f.png")
        assert picture.shape[1] == pixels
        assert picture[:, [0, -1]].min() == picture[[0, -1]].min() == 1, kind


def test_a_name_stays_text_when_the_caller_saves_the_figure(cli):
    make_run(cli, "run", careful, *FEW, model=r"_$\frac{$")
    for kind in ("gap", "cost"):
        syllobench.figure("run", kind=kind).savefig("f.svg")
        assert r"<!-- _$\frac{$ -->" in Path("f.svg").read_text()


@pytest.mark.parametrize(
    "kind", ["cost", "tokens", "variation", "profile", "size", "horizon", "belief", "humans"]
)
def test_a_figure_that_does_not_fit_the_runs_says_what_it_needs(cli, kind):
    cli("run", "--model", "builtin/solver", *FEW)
    result = cli("report", "--figure", kind, "--output", "f.pdf")
    assert result.code == 2 and "needs" in result.err and not Path("f.pdf").exists()


def test_a_figure_too_tall_to_print_is_refused(cli):
    cli("run", "--model", "builtin/solver")
    result = cli("report", "--figure", "gap", "--by", "form,surface", "--output", "f.png")
    assert result.code == 2 and "fewer" in result.err


def test_a_page_is_given_the_figures_that_say_something_with_no_style_and_no_id_twice(cli):
    make_run(cli, "run", careful, *SORITES, model=AWKWARD)
    found = svg_figures(Report(load_whole([Path("run")])))
    assert list(found) == ["gap", "tokens", "size"]
    elements = [element for svg in found.values() for element in fromstring(svg).iter()]
    assert not [one for one in elements if one.tag in ("style", "b") or "style" in one.attrib]
    ids = [one.get("id") for one in elements if one.get("id")]
    assert len(ids) == len(set(ids)) and "http" not in json.dumps(found)
    assert any('<b> style="x"' in (one.text or "") for one in elements)


def test_faults_that_have_no_step_leave_no_empty_panel(cli):
    make_run(cli, "run", lambda item: {"reply": "No idea."}, *FEW)
    (axes,) = syllobench.figure("run", kind="faults").axes
    assert [bar.get_width() for bar in axes.patches] == [100]


def test_the_gap_is_not_cut_by_fault(cli):
    make_run(cli, "run", careful, *FEW)
    assert rows_of(syllobench.figure("run", kind="gap", by="fault").axes[0]) == ["careful"]
