"""Two ways to count right answers, and the held-out sets that they are counted on."""

from typing import NamedTuple

from torch import Tensor

from . import scenes
from .labels import label
from .network import EulerNet


class Accuracy(NamedTuple):
    bits: float
    """The share of output bits that are right, which is what the paper reports."""
    answers: float
    """The share of inputs with all four bits right."""


def accuracy(outputs: Tensor, labels: Tensor) -> Accuracy:
    right = (outputs > 0.5) == labels
    return Accuracy(right.double().mean().item(), right.all(1).double().mean().item())


def on_held_out(network: EulerNet, count: int, seed: int) -> dict[str, Accuracy]:
    """Accuracy on two fixed sets that no stage trains on, and on the two parts of the second."""
    standard = scenes.standard(count, scenes.stream(seed, "standard test"))
    unrestricted = scenes.unrestricted(count, scenes.stream(seed, "unrestricted test"))
    outputs, labels = network.predict(unrestricted), label(unrestricted)
    complete = scenes.is_complete(unrestricted)
    return {
        "standard": accuracy(network.predict(standard), label(standard)),
        "unrestricted": accuracy(outputs, labels),
        "unrestricted, two circles": accuracy(outputs[complete], labels[complete]),
        "unrestricted, a single circle": accuracy(outputs[~complete], labels[~complete]),
    }
