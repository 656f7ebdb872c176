"""Puts a trained Euler Net to the benchmark's question: can three statements hold together?"""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import torch

from ...errors import UsageError
from ...logic import Link, Statement
from . import scenes
from .checkpoint import load
from .scenes import OUTPUTS, diagrams_of


class Reasoner:
    """Draws the premises in every way that makes them true, and lets the network say what may follow.

    Composing two relations is left wholly to the network: no table or solver is consulted.
    """

    def __init__(self, checkpoint: Path, seed: int = 0) -> None:
        loaded = load(checkpoint)
        self.digest: str = loaded.digest
        self._network, self._seed = loaded.network, seed

    def decide(self, statements: Sequence[Statement]) -> tuple[bool, tuple[Link, ...]]:
        """Whether the statements are satisfiable, and if so the diagram that the network is surest of."""
        red, green, blue = _terms(statements)
        *premises, third = statements
        minor, major = sorted(premises, key=lambda premise: blue in premise[1:])
        pairs = list(product(diagrams_of(minor, red), diagrams_of(major, green)))
        # Seeded by the item, so that an answer does not depend on what was asked before it.
        source = scenes.stream(self._seed, "item", *map(str, statements))
        outputs = self._network.predict(scenes.showing(torch.tensor(pairs), source)).tolist()

        confidence, (first, second), outer = max(
            (output[outer], pair, outer)
            for pair, output in zip(pairs, outputs, strict=True)
            for outer in diagrams_of(third, red)
        )
        if confidence <= 0.5:
            return False, ()
        return True, (
            Link(red, green, OUTPUTS[first]),
            Link(green, blue, OUTPUTS[second]),
            Link(red, blue, OUTPUTS[outer]),
        )


def _terms(statements: Sequence[Statement]) -> tuple[str, str, str]:
    """The third statement's subject, the middle term, and the third statement's predicate."""
    pairs = {frozenset(statement.pair) for statement in statements}
    terms = frozenset().union(*pairs)
    if not (len(statements) == len(pairs) == len(terms) == 3 and all(len(pair) == 2 for pair in pairs)):
        raise UsageError(
            "Euler Net reads only syllogisms: three statements, one for each pair of three terms."
        )
    subject, predicate = statements[2].pair
    (middle,) = terms - {subject, predicate}
    return subject, middle, predicate
