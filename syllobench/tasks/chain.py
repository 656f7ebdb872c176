"""Long sets of plain statements: a path to follow, among branches that lead nowhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..errors import UsageError
from ..options import option, require_range
from .parts import Measure, Scale
from .problem import Problem, Recipe, Rules
from .sets import SetTask
from .strands import chains
from .syllogisms import SatisfiabilityAnswer


@dataclass(frozen=True, kw_only=True)
class ChainOptions:
    lengths: tuple[int, ...] = option(
        (), "Statements in a chain, 3 to 100. Repeat for several.", flag="--length"
    )
    distractors: int = option(0, "Needless statements added to each chain.")

    def __post_init__(self) -> None:
        if not self.lengths:
            raise UsageError("--task chain needs --length N, from 3 to 100.")
        for length in self.lengths:
            require_range("--length", length, 3, 100)
        require_range("--distractors", self.distractors, 0, 100)
        object.__setattr__(self, "lengths", tuple(sorted(set(self.lengths))))


class Chain(SetTask):
    name = "chain"
    prompt = '{% include "satisfiability.txt" %}'
    Answer = SatisfiabilityAnswer
    Options = ChainOptions
    scale = Scale("length", "statements")

    def problems(self, recipe: Recipe) -> Sequence[Problem]:
        options: ChainOptions = recipe.options
        made = partial(chains, distractors=options.distractors, training=recipe.training)
        return [
            Problem(f"chain{length}-{index:03}", tuple(chain), {"length": length})
            for length in options.lengths
            for index, chain in enumerate(made(length, recipe.draw("chains", length)))
        ]

    def measures(self, rules: Rules) -> Sequence[Measure]:
        """Diagram accuracy is null: a bare "unsatisfiable" would be half of the score."""
        return [Measure("diagram_accuracy", "Diagram accuracy", lambda _: ())]
