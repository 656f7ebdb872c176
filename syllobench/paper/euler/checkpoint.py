"""A network on disk. One safetensors file holds weights, optimiser, settings and scores, so none can lag."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import torch
from filelock import FileLock, Timeout
from pydantic import BaseModel, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise
from torch import Tensor

from ...errors import UsageError
from ...files import write_atomically
from .labels import Accuracy
from .network import EulerNet

FILE = "model.safetensors"


class Training(BaseModel, frozen=True):
    """Everything that decides what a network learns. A checkpoint resumes only under the same settings."""

    examples: int
    held_out: int
    """The size of the validation set and of each test set."""
    epochs: int
    width: PositiveInt
    seed: int


class Improving(BaseModel, frozen=True):
    """A search ends on finding `mistakes`, the paper's maxSize, or on trying `candidates`, for its maxTime."""

    loops: int
    mistakes: int
    candidates: int
    threshold: float
    """A greater loss is a mistake."""
    seed: int


class Record(BaseModel):
    """How a network was made, and how far that has got."""

    format: Literal[1] = 1
    training: Training
    improving: Improving | None = None
    parent: str | None = None
    """The digest of the network that `improving` started from."""
    validation: list[Accuracy] = []
    """One for each finished epoch."""
    tests: list[dict[str, Accuracy]] = []
    """Held-out scores when training ended, then after each loop."""
    mistakes: list[int] = []
    """How many each loop found."""

    def settings(self) -> dict[str, object]:
        if self.improving is None:
            return {"command": "train", **self.training.model_dump()}
        return {"command": "improve", "starting network": self.parent, **self.improving.model_dump()}


@dataclass
class Checkpoint:
    network: EulerNet
    record: Record
    optimiser: dict[int, dict[str, Tensor]] = field(default_factory=dict)
    """Adam's state for each parameter, while training is unfinished."""

    @property
    def digest(self) -> str:
        """Identifies the weights, wherever the file is and whatever else it holds."""
        digest = hashlib.sha256()
        for name, tensor in sorted(self.network.state_dict().items()):
            digest.update(name.encode() + tensor.cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        """Replaces the folder's checkpoint in one step, so an interruption leaves the previous one whole."""
        tensors = {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for index, state in self.optimiser.items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        metadata = {"syllobench": self.record.model_dump_json(), "digest": self.digest}
        with writing(folder):
            write_atomically(folder / FILE, serialise(tensors, metadata))


def load(path: Path, device: torch.device | str = "cpu") -> Checkpoint:
    """Reads a checkpoint, given its folder or its file."""
    try:
        file = path / FILE if path.is_dir() else path
        if not file.exists():
            raise UsageError(f"There is no checkpoint at {path}. Make one with `syllobench euler train`.")
        with safe_open(file, "pt") as stored:
            metadata, names = stored.metadata() or {}, stored.keys()
            tensors = {name: stored.get_tensor(name) for name in names}
    except (OSError, SafetensorError) as error:
        raise UsageError(f"Cannot read the checkpoint {path}: {error}") from error

    try:
        record = Record.model_validate_json(metadata["syllobench"])
        checkpoint = Checkpoint(EulerNet(record.training.width), record)
        weights = {}
        for name, tensor in tensors.items():
            match name.split("/"):
                case ["network", key]:
                    weights[key] = tensor
                case ["optimiser", index, key]:
                    checkpoint.optimiser.setdefault(int(index), {})[key] = tensor
        checkpoint.network.load_state_dict(weights)
    except (KeyError, ValidationError, RuntimeError) as error:
        raise UsageError(f"{file} is not an Euler Net checkpoint that this version can read.") from error
    if checkpoint.digest != metadata.get("digest"):
        raise UsageError(f"The checkpoint {file} is damaged: its weights do not match their digest.")
    checkpoint.network.to(device)
    return checkpoint


@contextmanager
def resume(folder: Path, fresh: Checkpoint) -> Iterator[Checkpoint]:
    """Holds the folder for one writer, and gives the work already in it, or else `fresh`."""
    lock = FileLock(folder / ".lock", blocking=False)
    with writing(folder):
        if not (folder / FILE).exists() and any(folder.glob("[!.]*")):
            raise UsageError(f"{folder} holds other files and no checkpoint. Choose another --out.")
        try:
            lock.acquire()
        except Timeout as error:
            raise UsageError(f"Another process is writing to {folder}.") from error
    try:
        found = load(folder, fresh.network.device) if (folder / FILE).exists() else fresh
        before = found.record.settings()
        for name, value in fresh.record.settings().items():
            if before[name] != value:
                raise UsageError(
                    f"{folder} was made with other settings ({name.replace('_', '-')}: {before[name]}, "
                    f"not {value}). Repeat those settings, or choose another --out."
                )
        yield found
    finally:
        lock.release()


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Makes the folder, and reports a failure to write in it as the user's to fix."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror or error}.") from error
