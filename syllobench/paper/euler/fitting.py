"""Gradient descent on labelled scenes, shared by training and improving."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from .labels import label
from .network import BATCH, EulerNet
from .painting import draw

Progress = Callable[[str, float], None]
"""Told what is going on, and the share of the whole job that is done."""

_WARM_UP = 0.05


def quietly(activity: str, done: float) -> None:
    """The `Progress` of a caller who does not watch."""


def learning_rate(peak: float, done: float) -> float:
    """A short climb to the peak, then half a cosine down to zero."""
    return peak * min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def fit(
    network: EulerNet,
    optimiser: torch.optim.Optimizer,
    scenes: Tensor,
    source: torch.Generator,
    rate: Callable[[float], float],
    report: Callable[[float], None],
) -> None:
    """One shuffled pass. `rate` and `report` are given the share of the pass that is done."""
    network.train()
    labels = label(scenes).float()
    # Batches of even size: a last one of two or three scenes would upset batch norm's running statistics.
    batches = torch.randperm(len(scenes), generator=source).tensor_split(math.ceil(len(scenes) / BATCH))
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = rate((step + 0.5) / len(batches))
        logits = network(draw(scenes[batch], network.device), fast=True)
        loss = binary_cross_entropy_with_logits(logits, labels[batch].to(network.device))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        report((step + 1) / len(batches))
