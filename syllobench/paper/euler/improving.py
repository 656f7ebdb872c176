"""Super Euler Net: search for the network's mistakes, label them by geometry, retrain, and repeat."""

from pathlib import Path

import torch
from torch import Generator, Tensor
from torch.nn.functional import binary_cross_entropy

from ...errors import UsageError
from . import scenes
from .accuracy import on_held_out
from .checkpoint import Checkpoint, load, resume
from .fitting import Progress, fit, learning_rate, quietly
from .hyperparameters import Improving
from .labels import label
from .network import EulerNet, find_device
from .training import training_set

_STANDARD_PER_MISTAKE = 9
_PEAK_RATE = 2e-3
_SEARCH_BATCH = 512


def improve(
    start: Path, settings: Improving, out: Path, device: str = "auto", progress: Progress = quietly
) -> Checkpoint:
    """Improves the network at `start` into the folder `out`, saving after each loop and resuming likewise."""
    fresh = load(start, find_device(device))
    if fresh.record.improving:
        raise UsageError(
            f"{start} is already improved. Start from a folder made by `syllobench euler train`."
        )
    if not fresh.record.tests:
        raise UsageError(f"Training in {start} is unfinished. Run `syllobench euler train` again to resume.")
    fresh.record.improving, fresh.record.parent = settings, fresh.digest

    with resume(out, fresh) as checkpoint:
        while len(checkpoint.record.mistakes) < settings.loops:
            _run_one_loop(checkpoint, settings, progress)
            checkpoint.save(out)
    return checkpoint


def find_mistakes(network: EulerNet, settings: Improving, source: Generator) -> Tensor:
    """The paper's Algorithm 1: random scenes on which the network's loss exceeds the threshold."""
    found = []
    for tried in range(0, settings.candidates, _SEARCH_BATCH):
        candidates = scenes.unrestricted(min(_SEARCH_BATCH, settings.candidates - tried), source)
        outputs = network.predict(candidates, fast=True)
        loss = binary_cross_entropy(outputs, label(candidates).float(), reduction="none").mean(1)
        found.append(candidates[loss > settings.threshold])
        if sum(map(len, found)) >= settings.mistakes:
            break
    return torch.cat(found)[: settings.mistakes]


def _run_one_loop(checkpoint: Checkpoint, settings: Improving, progress: Progress) -> None:
    network, record = checkpoint.network, checkpoint.record
    loop, loops = len(record.mistakes), settings.loops
    source = scenes.stream(settings.seed, "loop", loop)

    progress(f"Loop {loop + 1} of {loops}: searching", loop / loops)
    mistakes = find_mistakes(network, settings, source)
    if len(mistakes):
        standard = training_set(record.training)
        chosen = torch.randint(len(standard), (_STANDARD_PER_MISTAKE * len(mistakes),), generator=source)
        fit(
            network,
            torch.optim.Adam(network.parameters(), foreach=True),
            torch.cat([mistakes, standard[chosen]]),
            source,
            rate=lambda done: learning_rate(_PEAK_RATE * (1 - loop / loops), done),
            report=lambda done: progress(f"Loop {loop + 1} of {loops}: training", (loop + done) / loops),
        )
    record.mistakes.append(len(mistakes))
    record.tests.append(on_held_out(network, record.training.held_out, record.training.seed))
