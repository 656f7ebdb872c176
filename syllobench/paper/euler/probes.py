"""The paper's stress tests. Each gives scores over many drawings, and a few inputs with their outputs."""

from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Generator, Tensor

from . import scenes
from .accuracy import Accuracy, accuracy
from .encoding import OUTPUTS
from .fitting import Progress, quietly
from .labels import label
from .network import EulerNet
from .painting import GREEN, Colour, draw
from .valid_forms import GroupScore, overall, score_group, valid_groups

Row = TypeVar("Row")

_INSIDE = OUTPUTS.index("inside")
# Which of red, green and green, blue are drawn.
_SINGLE_CIRCLES = {
    "green | green": ((0, 1), (1, 0)),
    "red | blue": ((1, 0), (0, 1)),
    "green | green, blue": ((0, 1), (1, 1)),
    "red | green, blue": ((1, 0), (1, 1)),
    "red, green | green": ((1, 1), (1, 0)),
    "red, green | blue": ((1, 1), (0, 1)),
}
_MIDDLE_COLOURS: dict[str, Colour] = {
    "green": GREEN,
    "green, 5% red": (0.05, 1, 0),
    "green, 10% red": (0.1, 1, 0),
    "green, 25% red": (0.25, 1, 0),
    "yellow": (1, 1, 0),
    "dark green": (0, 0.5, 0),
    "cyan": (0, 1, 1),
    "white": (1, 1, 1),
    "magenta": (1, 0, 1),
}


class Example(NamedTuple):
    caption: str
    images: Tensor
    output: Tensor
    wanted: Tensor


class Probe(NamedTuple, Generic[Row]):
    rows: list[Row]
    examples: list[Example]


class Score(NamedTuple):
    name: str
    accuracy: Accuracy


class ArcScore(NamedTuple):
    degrees: int
    confidence: float
    """The mean output for "red inside blue"."""
    concludes: float
    """The share of drawings in which that output alone is on, as it is for whole circles."""


class Findings(NamedTuple):
    single_circles: Probe[Score]
    arcs: Probe[ArcScore]
    colours: Probe[Score]
    forms: Probe[GroupScore]


def probe(network: EulerNet, drawings: int, seed: int, progress: Progress = quietly) -> Findings:
    """Runs every probe, with `drawings` inputs for each case."""

    def begin(name: str) -> Generator:
        progress(f"Probing {name.replace('_', ' ')}", Findings._fields.index(name) / len(Findings._fields))
        return scenes.stream(seed, "probe", name)

    return Findings(
        single_circles(network, drawings, begin("single_circles")),
        arcs(network, drawings, begin("arcs")),
        colours(network, drawings, begin("colours")),
        forms(network, drawings, begin("forms")),
    )


def single_circles(network: EulerNet, drawings: int, source: Generator) -> Probe[Score]:
    """A premise with one circle says nothing, so every output should be off."""
    found: Probe[Score] = Probe([], [])
    for name, drawn in _SINGLE_CIRCLES.items():
        inputs = scenes.standard(drawings, source)
        inputs[..., scenes.SWEEP] = torch.tensor(drawn)
        found.rows.append(Score(name, accuracy(network.predict(inputs), label(inputs))))
        found.examples.append(_example(network, name, inputs[:1]))
    return found


def arcs(network: EulerNet, drawings: int, source: Generator) -> Probe[ArcScore]:
    """Red inside green inside blue, with red and blue cut to arcs: when does an arc count as a circle?"""
    whole = scenes.showing(torch.full((drawings, 2), _INSIDE), source)
    found: Probe[ArcScore] = Probe([], [])
    for degrees in range(0, 361, 30):
        inputs = scenes.with_arcs(whole, degrees)
        outputs = network.predict(inputs)
        concludes = accuracy(outputs, label(whole)).answers
        found.rows.append(ArcScore(degrees, outputs[:, _INSIDE].mean().item(), concludes))
        found.examples.append(_example(network, f"{degrees}°", inputs[:1]))
    return found


def colours(network: EulerNet, drawings: int, source: Generator) -> Probe[Score]:
    """The same diagrams with the middle term in another colour, which changes no relation."""
    inputs = scenes.standard(drawings, source)
    return Probe(
        [
            Score(name, accuracy(network.predict(inputs, middle=colour), label(inputs)))
            for name, colour in _MIDDLE_COLOURS.items()
        ],
        [_example(network, name, inputs[:1], colour) for name, colour in _MIDDLE_COLOURS.items()],
    )


def forms(network: EulerNet, drawings: int, source: Generator) -> Probe[GroupScore]:
    """The valid forms by group, and a last row for all of them."""
    groups = valid_groups()
    scores = [score_group(network, group, drawings, source) for group in groups]
    examples = []
    for group, score in zip(groups, scores, strict=True):
        example = _example(network, score.name, scenes.showing(torch.tensor(group.premises[:1]), source))
        examples.append(example._replace(wanted=group.label))
    return Probe([*scores, overall(groups, scores)], examples)


def _example(network: EulerNet, caption: str, scene: Tensor, middle: Colour = GREEN) -> Example:
    output = network.predict(scene, middle=middle)
    return Example(caption, draw(scene, middle=middle)[0], output[0], label(scene)[0])
