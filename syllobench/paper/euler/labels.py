"""The right answer to a scene, from a composition table that the kernel derives, and how it is scored."""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from ...logic import Link, Relation, realise
from .scenes import OUTPUTS, is_complete, relations_in


@cache
def composition_table() -> Tensor:
    """Indexed by red to green, green to blue, and red to blue: whether some sets lie like that."""

    def possible(first: Relation, second: Relation, third: Relation) -> bool:
        links = [Link("red", "green", first), Link("green", "blue", second), Link("red", "blue", third)]
        return realise(links) is not None

    return torch.tensor([[[possible(a, b, c) for c in OUTPUTS] for b in OUTPUTS] for a in OUTPUTS])


def label(scenes: Tensor) -> Tensor:
    """Four bits a scene. All are off when a circle is missing or broken: the paper's "unintended" class."""
    first, second = relations_in(scenes).unbind(1)
    return composition_table()[first, second] & is_complete(scenes)[:, None]


class Accuracy(NamedTuple):
    bits: float
    """The share of output bits that are right, which is what the paper reports."""
    answers: float
    """The share of inputs with all four bits right."""


def accuracy(outputs: Tensor, labels: Tensor) -> Accuracy:
    right = (outputs > 0.5) == labels
    return Accuracy(right.double().mean().item(), right.all(1).double().mean().item())
