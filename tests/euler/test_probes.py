"""`euler probe`, and the claim that the paper's Table 1 follows from the encoding alone."""

import shutil
from pathlib import Path

import pytest

pytest.importorskip("torch")

from syllobench.paper.euler.probes import valid_groups
from syllobench.paper.euler.scenes import OUTPUTS

PAPER_TABLE_1 = {
    100.0: "Barbara Calemes Celarent Cesare Darapti Fesapo Felapton Camestres",
    83.3: "Ferio Ferison Fresison Festino",
    75.0: "Bocardo Darii Disamis Datisi Dimatis",
    66.7: "Baroco",
    50.0: "Barbari Bamalip Camestros Cesaro Calemos Celaront",
}


@pytest.fixture(scope="module")
def folder(trained: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return shutil.copytree(trained, tmp_path_factory.mktemp("probed") / "net")


@pytest.fixture(scope="module")
def tables(euler, folder: Path) -> dict:
    return euler("probe", folder, "--drawings", 30)


def test_the_composition_table_alone_gives_every_figure_of_the_papers_table_1(tables: dict) -> None:
    *groups, overall = tables["forms"]
    assert len(groups) == 14
    ours = {name: round(100 * row["table_bits"], 1) for row in groups for name in row["group"].split(", ")}
    assert ours == {name: figure for figure, names in PAPER_TABLE_1.items() for name in names.split()}
    assert round(100 * overall["table_bits"], 2) == 76.04


def test_no_valid_form_puts_red_and_blue_both_inside_green() -> None:
    both_inside = (OUTPUTS.index("inside"), OUTPUTS.index("contains"))
    assert all(both_inside not in group.premises for group in valid_groups())


def test_a_network_that_reasons_well_still_scores_about_76_percent(tables: dict) -> None:
    overall = tables["forms"][-1]
    assert overall["follows"] > 0.85
    assert overall["bits"] == pytest.approx(overall["table_bits"], abs=0.04)


def test_the_stress_tests_find_weaknesses(tables: dict) -> None:
    colours = {row["colour"]: row["answers"] for row in tables["colours"]}
    assert colours["green"] > 0.8 > 0.6 > colours["magenta"]
    assert min(row["answers"] for row in tables["single_circles"]) < 0.5
    none, *_, whole = tables["arcs"]
    assert (none["degrees"], whole["degrees"]) == (0, 360)
    assert whole["concludes"] > 0.9
    assert min(row["concludes"] for row in tables["arcs"]) < whole["concludes"]


def test_each_probe_has_a_figure(tables: dict, folder: Path) -> None:
    for name in tables:
        assert (folder / "probes" / f"{name.replace('_', '-')}.png").read_bytes().startswith(b"\x89PNG")
