"""Trains Euler Net on clear diagrams of two premises."""

from pathlib import Path

import torch
from torch import Tensor

from . import scenes
from .accuracy import accuracy, on_held_out
from .checkpoint import Checkpoint, Record, resume
from .fitting import Progress, fit, learning_rate, quietly
from .hyperparameters import Training
from .labels import label
from .network import EulerNet, find_device

_PEAK_RATE = 6e-3


def train(settings: Training, out: Path, device: str = "auto", progress: Progress = quietly) -> Checkpoint:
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
            checkpoint.record.tests.append(on_held_out(checkpoint.network, settings.held_out, settings.seed))
            checkpoint.optimiser = {}
            checkpoint.save(out)
    return checkpoint


def training_set(settings: Training) -> Tensor:
    return scenes.standard(settings.examples, scenes.stream(settings.seed, "training"))


def _train_one_epoch(checkpoint: Checkpoint, progress: Progress) -> None:
    network, settings = checkpoint.network, checkpoint.record.training
    epoch, epochs = len(checkpoint.record.validation), settings.epochs
    optimiser = torch.optim.Adam(network.parameters(), foreach=True)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": checkpoint.optimiser})
    fit(
        network,
        optimiser,
        training_set(settings),
        scenes.stream(settings.seed, "epoch", epoch),
        rate=lambda done: learning_rate(_PEAK_RATE, (epoch + done) / epochs),
        report=lambda done: progress(f"Epoch {epoch + 1} of {epochs}", (epoch + done) / epochs),
    )
    checkpoint.optimiser = optimiser.state_dict()["state"]
    validation = scenes.standard(settings.held_out, scenes.stream(settings.seed, "validation"))
    checkpoint.record.validation.append(accuracy(network.predict(validation), label(validation)))
