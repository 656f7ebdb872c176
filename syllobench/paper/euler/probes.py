"""The paper's stress tests. Each gives a row of scores for each case, and one input with its output."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import torch
from torch import Generator, Tensor

from ...logic import FORMS, solve
from . import scenes
from .labels import accuracy, label
from .network import EulerNet
from .scenes import GREEN, OUTPUTS, Colour, diagrams_of, draw
from .training import Progress

Row = dict[str, str | int | float]
"""Every float is a share, from 0 to 1."""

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


Case = tuple[Row, Example | None]


def probe(network: EulerNet, drawings: int, seed: int, progress: Progress) -> dict[str, list[Case]]:
    """Runs every probe, with `drawings` inputs for each case."""
    probes = {"single_circles": _single_circles, "arcs": _arcs, "colours": _colours, "forms": _forms}
    findings = {}
    for done, (name, cases) in enumerate(probes.items()):
        progress(f"Probing {name.replace('_', ' ')}", done / len(probes))
        findings[name] = list(cases(network, drawings, scenes.stream(seed, "probe", name)))
    return findings


def _single_circles(network: EulerNet, drawings: int, source: Generator) -> Iterator[Case]:
    """A premise with one circle says nothing, so every output should be off."""
    for name, drawn in _SINGLE_CIRCLES.items():
        inputs = scenes.standard(drawings, source)
        inputs[..., scenes.SWEEP] = torch.tensor(drawn)
        score = accuracy(network.predict(inputs), label(inputs))
        yield {"drawn": name, **score._asdict()}, _example(network, name, inputs)


def _arcs(network: EulerNet, drawings: int, source: Generator) -> Iterator[Case]:
    """Red inside green inside blue, with red and blue cut to arcs: when does an arc count as a circle?

    `confidence` is the mean output for "red inside blue". `concludes` is how often that output alone is on.
    """
    whole = scenes.showing(torch.full((drawings, 2), _INSIDE), source)
    for degrees in range(0, 361, 30):
        inputs = scenes.with_arcs(whole, degrees)
        outputs = network.predict(inputs)
        confidence, concludes = outputs[:, _INSIDE].mean().item(), accuracy(outputs, label(whole)).answers
        row: Row = {"degrees": degrees, "confidence": confidence, "concludes": concludes}
        yield row, _example(network, f"{degrees}°", inputs)


def _colours(network: EulerNet, drawings: int, source: Generator) -> Iterator[Case]:
    """The same diagrams with the middle term in another colour, which changes no relation."""
    inputs = scenes.standard(drawings, source)
    for name, colour in _MIDDLE_COLOURS.items():
        score = accuracy(network.predict(inputs, middle=colour), label(inputs))
        yield {"colour": name, **score._asdict()}, _example(network, name, inputs, colour)


class Group(NamedTuple):
    """The diagrams of some valid forms, which differ only by conversion."""

    premises: tuple[tuple[int, int], ...]
    """Each way to draw the premises: red to green, and green to blue."""
    label: tuple[bool, ...]
    """The paper's, in which every relation that makes the conclusion true is on."""


def valid_groups() -> dict[Group, str]:
    """Each with the names of its forms."""
    names: dict[Group, list[str]] = {}
    for form in FORMS.values():
        major, minor, conclusion = form.statements()
        if not solve([major, minor, conclusion.negated()]).satisfiable:
            premises = tuple(product(diagrams_of(minor, "S"), diagrams_of(major, "M")))
            true = tuple(index in diagrams_of(conclusion, "S") for index in range(len(OUTPUTS)))
            names.setdefault(Group(premises, true), []).append(form.traditional_name or str(form))
    return {group: ", ".join(forms) for group, forms in names.items()}


def _forms(network: EulerNet, drawings: int, source: Generator) -> Iterator[Case]:
    """The paper's Table 1: the valid forms by group, and a last row that pools their drawings."""
    groups, scored = valid_groups(), []
    for group in groups:
        inputs = scenes.showing(torch.tensor(group.premises).repeat(drawings, 1), source)
        scored.append((network.predict(inputs), label(inputs), torch.tensor([group.label] * len(inputs))))
    for (group, name), tensors in zip(groups.items(), scored, strict=True):
        example = _example(network, name, scenes.showing(torch.tensor(group.premises[:1]), source))
        yield _form_scores(name, *tensors), example._replace(wanted=torch.tensor(group.label))
    yield _form_scores("Overall", *map(torch.cat, zip(*scored, strict=True))), None


def _form_scores(name: str, outputs: Tensor, table: Tensor, wanted: Tensor) -> Row:
    """`table_bits` scores the composition table itself, which is what a faultless network would output.

    `follows` is how often the output entails the conclusion: some relation is on, and none that breaks it.
    """
    on = outputs > 0.5
    follows = (on.any(1) & ~(on & ~wanted).any(1)).double().mean().item()
    scores = accuracy(outputs, wanted)._asdict()
    return {"group": name, **scores, "table_bits": accuracy(table, wanted).bits, "follows": follows}


def _example(network: EulerNet, caption: str, inputs: Tensor, middle: Colour = GREEN) -> Example:
    first = inputs[:1]
    output = network.predict(first, middle=middle)
    return Example(caption, draw(first, middle=middle)[0], output[0], label(first)[0])
