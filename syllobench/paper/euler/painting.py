"""Turns a batch of scenes into pixels, on the device that will read them."""

import torch
from torch import Tensor

from .scenes import SWEEP

SIDE = 64
Colour = tuple[float, float, float]
RED: Colour = (1.0, 0.0, 0.0)
GREEN: Colour = (0.0, 1.0, 0.0)
BLUE: Colour = (0.0, 0.0, 1.0)

_LINE_WIDTH = 1.5


def draw(scenes: Tensor, device: torch.device | str = "cpu", middle: Colour = GREEN) -> Tensor:
    """Images indexed by scene, image, row, column and channel: anti-aliased outlines on black."""
    has_arcs = bool(scenes[..., SWEEP].frac().any())
    x, y, radius, sweep = scenes.to(device)[..., None, None].unbind(3)
    pixels = torch.arange(SIDE, device=device) + 0.5
    across, down = pixels - x * SIDE, pixels[:, None] - y * SIDE

    # One full-sized tensor, changed in place: allocating a new one for each step costs more than the sums.
    ink = (across.square() + down.square()).sqrt_().sub_(radius * SIDE).abs_()
    ink.div_(-_LINE_WIDTH).add_(1).clamp_(min=0)
    if has_arcs:
        ink *= (torch.atan2(down, across) / (2 * torch.pi)) % 1 <= sweep

    colours = torch.tensor([[RED, middle], [middle, BLUE]], device=device) * (sweep[..., 0] > 0)
    # Light adds where outlines cross, so neither circle hides the other.
    return (ink.flatten(-2).mT @ colours).clamp_(max=1).view(-1, 2, SIDE, SIDE, 3)
