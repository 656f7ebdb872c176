"""The right answer to a scene: its geometry, looked up in a composition table that the kernel derives."""

from functools import cache

import torch
from torch import Tensor

from ...logic import Link, Relation, realise
from .encoding import OUTPUTS
from .scenes import is_complete, relations_in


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
