"""Euler Net: one convolutional tower reads both premises, and a dense layer composes them."""

import torch
from torch import Tensor, nn

from ...errors import UsageError
from .scenes import GREEN, OUTPUTS, Colour, draw

BATCH = 64
"""Half the original's: twice the updates for the same work, and on a CPU quicker to draw."""


class EulerNet(nn.Module):
    """`width` is the number of filters in the first three convolutions; the last four have twice as many."""

    def __init__(self, width: int) -> None:
        super().__init__()
        wide = 2 * width
        self.tower = nn.Sequential(
            # The stride quarters the work of every layer; anti-aliasing keeps the fine detail readable.
            *_convolution(3, width, stride=2),
            *_convolution(width, width, pool=True),
            *_convolution(width, width),
            *_convolution(width, wide, pool=True),
            *_convolution(wide, wide),
            *_convolution(wide, wide, pool=True),
            *_convolution(wide, wide),
        )
        self.head = nn.Sequential(nn.Linear(2 * wide, 64), nn.ReLU(), nn.Linear(64, len(OUTPUTS)))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, images: Tensor, *, fast: bool = False) -> Tensor:
        """Four logits for each pair of images. `fast` runs the tower in bfloat16 where hardware has it."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=fast and _has_bfloat16(self.device)):
            features = self.tower(images.flatten(0, 1).permute(0, 3, 1, 2))
        # A relation does not depend on where in the image it is seen.
        logits: Tensor = self.head(features.float().mean((2, 3)).reshape(len(images), -1))
        return logits

    @torch.no_grad()
    def predict(self, scenes: Tensor, *, middle: Colour = GREEN, fast: bool = False) -> Tensor:
        """Draws the scenes and returns four probabilities for each, on the CPU."""
        self.eval()
        batches = [self(draw(batch, self.device, middle), fast=fast) for batch in torch.split(scenes, BATCH)]
        return torch.cat(batches).sigmoid().cpu()


def find_device(name: str) -> torch.device:
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one."""
    gpus = torch.cuda.device_count()
    if name == "auto":
        name = "cuda" if gpus else "cpu"
    known = ["cpu", *(["cuda"] if gpus else []), *(f"cuda:{index}" for index in range(gpus))]
    if name not in known:
        raise UsageError(f'PyTorch finds no device "{name}" here. Choose from: auto, {", ".join(known)}.')
    return torch.device(name)


def _convolution(inputs: int, outputs: int, *, stride: int = 1, pool: bool = False) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False),
        # Pooling first leaves a quarter as much to normalise.
        *([nn.MaxPool2d(2)] if pool else []),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def _has_bfloat16(device: torch.device) -> bool:
    """Only native support counts: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    # The check is private to PyTorch, so a release without it just trains in float32.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
