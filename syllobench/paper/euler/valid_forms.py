"""The paper's Table 1: the 24 valid forms, and how much of their score the output encoding explains."""

from itertools import product
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Generator, Tensor

from ...logic import FORMS, Form, solve
from . import scenes
from .accuracy import Accuracy, accuracy
from .encoding import OUTPUTS, diagrams_of
from .labels import label
from .network import EulerNet


class Group(NamedTuple):
    """Valid forms that differ only by conversion, and so have the same diagrams."""

    forms: tuple[Form, ...]
    premises: tuple[tuple[int, int], ...]
    """Each way to draw the premises: red to green, and green to blue."""
    conclusion: tuple[int, ...]
    """Each relation of red to blue that makes the conclusion true."""

    @property
    def label(self) -> Tensor:
        return torch.tensor([index in self.conclusion for index in range(len(OUTPUTS))])


class GroupScore(NamedTuple):
    name: str
    network: Accuracy
    """Against the paper's label, in which every relation that makes the conclusion true is on."""
    table: Accuracy
    """The same for the composition table itself, which is what a faultless network would output."""
    follows: float
    """How often the network's output entails the conclusion: some relation is on, and none that breaks it."""


def valid_groups() -> list[Group]:
    grouped: dict[tuple[tuple[tuple[int, int], ...], tuple[int, ...]], list[Form]] = {}
    for form in FORMS.values():
        major, minor, conclusion = form.statements()
        if not solve([major, minor, conclusion.negated()]).satisfiable:
            premises = tuple(product(diagrams_of(minor, "S"), diagrams_of(major, "M")))
            grouped.setdefault((premises, tuple(diagrams_of(conclusion, "S"))), []).append(form)
    return [Group(tuple(forms), *diagrams) for diagrams, forms in grouped.items()]


def score_group(network: EulerNet, group: Group, drawings: int, source: Generator) -> GroupScore:
    drawn = scenes.showing(torch.tensor(group.premises).repeat(drawings, 1), source)
    outputs = network.predict(drawn)
    wanted = group.label
    on = outputs > 0.5
    follows = on.any(1) & ~(on & ~wanted).any(1)
    name = ", ".join(form.traditional_name or str(form) for form in group.forms)
    return GroupScore(
        name, accuracy(outputs, wanted), accuracy(label(drawn), wanted), follows.double().mean().item()
    )


def overall(groups: list[Group], scores: list[GroupScore]) -> GroupScore:
    """Pools the drawings, so a group counts once for each way to draw its premises."""
    weights = [len(group.premises) for group in groups]

    def pooled(parts: list[Accuracy]) -> Accuracy:
        return Accuracy(*(fmean(column, weights) for column in zip(*parts, strict=True)))

    return GroupScore(
        "Overall",
        pooled([score.network for score in scores]),
        pooled([score.table for score in scores]),
        fmean([score.follows for score in scores], weights),
    )
