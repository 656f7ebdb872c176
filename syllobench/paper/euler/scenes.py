"""The network's inputs: their geometry, sampled from a seed, and their pixels.

Scenes are a tensor indexed by scene, image, circle and (x, y, radius, sweep). The first image holds red
and green, the second green and blue. Lengths are fractions of the image's side. `sweep` is how much of
the outline is drawn: 1 for a whole circle and 0 for none. Scenes stay on the CPU, so that one seed gives
the same data on every device; only their pixels are made on the training device.
"""

import hashlib

import torch
from torch import Generator, Tensor

from ...logic import Relation, Statement, makes_true
from ...logic.relations import converse

OUTPUTS: tuple[Relation, ...] = ("contains", "inside", "overlaps", "disjoint")
"""The network's four bits. Each says that red may lie in this relation to blue. Circles are never equal."""
SWEEP = 3
MIN_RADIUS = 0.1
CLEARANCE = 0.05
"""How far the circles of a standard image are from touching: about three pixels."""
SINGLE_SHARE = 0.25
"""The share of unrestricted scenes in which an image has a single circle."""

SIDE = 64
Colour = tuple[float, float, float]
RED: Colour = (1.0, 0.0, 0.0)
GREEN: Colour = (0.0, 1.0, 0.0)
BLUE: Colour = (0.0, 0.0, 1.0)
_LINE_WIDTH = 1.5


def stream(seed: int, *purpose: object) -> Generator:
    """A random source for one purpose, so that no two sets share data and any stage can be replayed."""
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    return Generator().manual_seed(int.from_bytes(digest[:8]))


def diagrams_of(statement: Statement, a: str) -> list[int]:
    """Which relations, from the term `a` to the statement's other term, make the statement true."""
    return [
        index
        for index, relation in enumerate(OUTPUTS)
        if makes_true(relation if a == statement.subject else converse(relation), statement.mood)
    ]


def standard(count: int, source: Generator) -> Tensor:
    """Euler Net's own data: clear diagrams, with the 16 pairs of relations equally likely."""
    return showing(torch.randint(len(OUTPUTS), (count, 2), generator=source), source)


def showing(relations: Tensor, source: Generator) -> Tensor:
    """Clear diagrams of the given relations, which are indices of `OUTPUTS`, one an image."""
    images = torch.empty(*relations.shape, 2, 4)
    for relation in range(len(OUTPUTS)):
        wanted = relations == relation
        count = int(wanted.sum())
        found = torch.empty(0, 2, 4)
        while len(found) < count:
            drawn = _random_images(8 * count + 64, source)
            found = torch.cat([found, drawn[_depths(drawn)[:, relation] >= CLEARANCE]])
        images[wanted] = found[:count]
    return images


def unrestricted(count: int, source: Generator) -> Tensor:
    """Any circles that fit the image, however nearly they touch, and sometimes only one."""
    scenes = _random_images(2 * count, source).view(count, 2, 2, 4)
    single = torch.rand(count, generator=source) < SINGLE_SHARE
    scenes[single] = with_single_circles(scenes[single], source)
    return scenes


def with_single_circles(scenes: Tensor, source: Generator) -> Tensor:
    """The scenes with one circle taken from either image or from both, in one of the eight ways."""
    kept = torch.tensor([[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]])
    ways = torch.cartesian_prod(torch.arange(3), torch.arange(3))[1:]
    scenes = scenes.clone()
    scenes[..., SWEEP] = kept[ways[torch.randint(len(ways), (len(scenes),), generator=source)]]
    return scenes


def with_arcs(scenes: Tensor, degrees: float) -> Tensor:
    """The scenes with red and blue cut down to arcs. At 0 degrees only the green circles are left."""
    scenes = scenes.clone()
    scenes[:, 0, 0, SWEEP] = scenes[:, 1, 1, SWEEP] = degrees / 360
    return scenes


def relations_in(images: Tensor) -> Tensor:
    """How the first circle of each image lies to the second, as an index of `OUTPUTS`."""
    return _depths(images).argmax(-1)


def is_complete(scenes: Tensor) -> Tensor:
    return (scenes[..., SWEEP] == 1).flatten(1).all(1)


def _random_images(count: int, source: Generator) -> Tensor:
    radius = MIN_RADIUS + (0.5 - MIN_RADIUS) * torch.rand(count, 2, 1, generator=source)
    centre = radius + (1 - 2 * radius) * torch.rand(count, 2, 2, generator=source)
    return torch.cat([centre, radius, torch.ones_like(radius)], -1)


def _depths(images: Tensor) -> Tensor:
    """How firmly each relation of `OUTPUTS` holds in each image. Only the true one is positive."""
    a, b = images.unbind(-2)
    distance = torch.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1])
    contains = a[..., 2] - b[..., 2] - distance
    inside = b[..., 2] - a[..., 2] - distance
    disjoint = distance - a[..., 2] - b[..., 2]
    overlaps = -torch.maximum(torch.maximum(contains, inside), disjoint)
    return torch.stack([contains, inside, overlaps, disjoint], -1)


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
