"""A trained network as a subject of the benchmark."""

from pathlib import Path

import pytest

pytest.importorskip("torch")

from syllobench.errors import UsageError
from syllobench.logic import FORMS, Statement, check_diagram, solve
from syllobench.paper.euler.labels import label
from syllobench.paper.euler.network import EulerNet
from syllobench.paper.euler.reasoner import Reasoner


def wrong_forms(reasoner: Reasoner) -> set[str]:
    """Forms with a wrong decision or a wrong diagram."""
    wrong = set()
    for name, form in FORMS.items():
        statements = form.statements()
        satisfiable, diagram = reasoner.decide(statements)
        if satisfiable != solve(statements).satisfiable or (
            satisfiable and check_diagram(statements, diagram)
        ):
            wrong.add(name)
    return wrong


def test_a_small_network_beats_the_constant_answer(trained: Path) -> None:
    assert len(wrong_forms(Reasoner(trained))) < 24


def test_a_faultless_network_misses_only_the_form_that_needs_equal(trained: Path, monkeypatch) -> None:
    monkeypatch.setattr(EulerNet, "predict", lambda _, scenes: label(scenes).float())
    assert wrong_forms(Reasoner(trained)) == {"AAA-4"}


def test_the_answer_comes_from_the_network_alone(trained: Path, monkeypatch) -> None:
    monkeypatch.setattr(EulerNet, "predict", lambda _, scenes: 1 - label(scenes).float())
    assert Reasoner(trained).decide(FORMS["AAA-1"].statements()) == (False, ())


def test_answers_repeat_and_use_the_items_own_terms(trained: Path) -> None:
    statements = FORMS["III-3"].statements("green", "blue", "red")
    first, second = Reasoner(trained, seed=5), Reasoner(trained / "model.safetensors", seed=5)
    second.decide(FORMS["OOO-2"].statements())
    assert first.digest == second.digest
    assert first.decide(statements) == second.decide(statements)
    pairs = [link[:2] for link in first.decide(statements)[1]]
    assert pairs == [("green", "blue"), ("blue", "red"), ("green", "red")]


@pytest.mark.parametrize("pairs", ["", "ab bc", "ab bc cd", "ab ba ac", "aa ab bc", "ab bc ac ac"])
def test_other_shapes_are_refused(trained: Path, pairs: str) -> None:
    with pytest.raises(UsageError, match="only syllogisms"):
        Reasoner(trained).decide([Statement("A", *pair) for pair in pairs.split()])
