"""Trains Euler Net on clear diagrams, and makes Super Euler Net by retraining it on its own mistakes."""

import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Generator, Tensor
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits

from ...errors import UsageError
from . import scenes
from .checkpoint import Checkpoint, Improving, Record, Training, load, resume
from .labels import Accuracy, accuracy, label
from .network import BATCH, EulerNet, find_device
from .scenes import draw

Progress = Callable[[str, float], None]
"""Told what is going on, and the share of the whole job that is done."""

_TRAINING_RATE, _RETRAINING_RATE = 6e-3, 2e-3
_WARM_UP = 0.05
_STANDARD_PER_MISTAKE = 9
_SEARCH_BATCH = 512


def train(settings: Training, out: Path, device: str, progress: Progress) -> Checkpoint:
    """Trains into the folder `out`, saving after each epoch and going on from whatever is saved there."""
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(scenes.stream(settings.seed, "weights").get_state())
        network = EulerNet(settings.width).to(find_device(device))

    with resume(out, Checkpoint(network, Record(training=settings))) as checkpoint:
        while len(checkpoint.record.validation) < settings.epochs:
            _train_one_epoch(checkpoint, progress)
            checkpoint.save(out)
        if not checkpoint.record.tests:
            progress("Testing", 1)
            checkpoint.record.tests.append(_on_held_out(checkpoint.network, settings))
            checkpoint.optimiser = {}
            checkpoint.save(out)
    return checkpoint


def _train_one_epoch(checkpoint: Checkpoint, progress: Progress) -> None:
    network, settings = checkpoint.network, checkpoint.record.training
    epoch, epochs = len(checkpoint.record.validation), settings.epochs
    optimiser = torch.optim.Adam(network.parameters(), foreach=True)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": checkpoint.optimiser})
    _fit(
        network,
        optimiser,
        _training_set(settings),
        scenes.stream(settings.seed, "epoch", epoch),
        rate=lambda done: _learning_rate(_TRAINING_RATE, (epoch + done) / epochs),
        report=lambda done: progress(f"Epoch {epoch + 1} of {epochs}", (epoch + done) / epochs),
    )
    checkpoint.optimiser = optimiser.state_dict()["state"]
    validation = scenes.standard(settings.held_out, scenes.stream(settings.seed, "validation"))
    checkpoint.record.validation.append(accuracy(network.predict(validation), label(validation)))


def improve(start: Path, settings: Improving, out: Path, device: str, progress: Progress) -> Checkpoint:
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
        standard = _training_set(record.training)
        chosen = torch.randint(len(standard), (_STANDARD_PER_MISTAKE * len(mistakes),), generator=source)
        _fit(
            network,
            torch.optim.Adam(network.parameters(), foreach=True),
            torch.cat([mistakes, standard[chosen]]),
            source,
            rate=lambda done: _learning_rate(_RETRAINING_RATE * (1 - loop / loops), done),
            report=lambda done: progress(f"Loop {loop + 1} of {loops}: training", (loop + done) / loops),
        )
    record.mistakes.append(len(mistakes))
    record.tests.append(_on_held_out(network, record.training))


def _training_set(settings: Training) -> Tensor:
    return scenes.standard(settings.examples, scenes.stream(settings.seed, "training"))


def _learning_rate(peak: float, done: float) -> float:
    """A short climb to the peak, then half a cosine down to zero."""
    return peak * min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def _fit(
    network: EulerNet,
    optimiser: torch.optim.Optimizer,
    inputs: Tensor,
    source: Generator,
    rate: Callable[[float], float],
    report: Callable[[float], None],
) -> None:
    """One shuffled pass. `rate` and `report` are given the share of the pass that is done."""
    network.train()
    labels = label(inputs).float()
    # Batches of even size: a last one of two or three scenes would upset batch norm's running statistics.
    batches = torch.randperm(len(inputs), generator=source).tensor_split(math.ceil(len(inputs) / BATCH))
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = rate((step + 0.5) / len(batches))
        logits = network(draw(inputs[batch], network.device), fast=True)
        loss = binary_cross_entropy_with_logits(logits, labels[batch].to(network.device))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        report((step + 1) / len(batches))


def _on_held_out(network: EulerNet, settings: Training) -> dict[str, Accuracy]:
    """Accuracy on two fixed sets that no stage trains on, and on the two parts of the second."""
    standard = scenes.standard(settings.held_out, scenes.stream(settings.seed, "standard test"))
    unrestricted = scenes.unrestricted(settings.held_out, scenes.stream(settings.seed, "unrestricted test"))
    outputs, labels = network.predict(unrestricted), label(unrestricted)
    complete = scenes.is_complete(unrestricted)
    return {
        "standard": accuracy(network.predict(standard), label(standard)),
        "unrestricted": accuracy(outputs, labels),
        "unrestricted, two circles": accuracy(outputs[complete], labels[complete]),
        "unrestricted, a single circle": accuracy(outputs[~complete], labels[~complete]),
    }
