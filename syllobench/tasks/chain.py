"""Long sets of statements, half of them satisfiable.

A chain is one or two strands of "All" statements, tied so that an individual is carried up to a clash:

    one strand    x -> ... -> y      Some x are not y.
    two strands   x -> ... -> u      Some x are y.
                  y -> ... -> v      No u are v.

A satisfiable chain is made in the same way, and then one whole strand is turned round. That changes no
mood. Strands also run on past the terms where they are tied, so each tied term is the subject of one "All"
and the predicate of another, whichever way its strand runs. Without these tails the schoolbook rule that
every term is distributed once would decide a chain by counting.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..draw import Draw
from ..errors import UsageError
from ..logic import MOODS, Mood, Statement, terms_of
from ..options import option, require_range
from .problem import Problem, Recipe, Rules
from .satisfiability import SatisfiabilityAnswer
from .sets import SetTask
from .task import Measure, Scale

# How many chains of each answer have one strand, and two. Copying fails on every satisfiable chain of one
# strand: there y lies inside x, so the two cannot partly overlap.
_CHAINS_BY_STRANDS = {1: 80, 2: 48}
_SHORTEST_CLASH = 3
_TAIL_SHARE = 5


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
        return [
            problem
            for length in options.lengths
            for problem in chain_problems(length, options.distractors, recipe.draw("chains", length))
        ]

    def measures(self, rules: Rules) -> Sequence[Measure]:
        """Diagram accuracy is null: a bare "unsatisfiable" would be half of the score."""
        return [Measure("diagram_accuracy", "Diagram accuracy", lambda _: ())]


def chain_problems(length: int, distractors: int, draw: Draw) -> list[Problem]:
    kinds = [
        (strands, satisfiable)
        for strands, count in _CHAINS_BY_STRANDS.items()
        for satisfiable in (True, False) * count
    ]
    chains = [_chain(length, strands, satisfiable, draw) for strands, satisfiable in draw.shuffled(kinds)]
    # Distractors are drawn last, so that a form is the same chain with any number of them.
    return [
        Problem(
            f"chain{length}-{index:03}",
            tuple(draw.shuffled(chain + _distractors(chain, distractors, draw))),
            {"length": length},
        )
        for index, chain in enumerate(chains)
    ]


def _chain(length: int, strands: int, satisfiable: bool, draw: Draw) -> list[Statement]:
    ends = 2 * strands
    in_tails = min(max(ends, length // _TAIL_SHARE), length - _SHORTEST_CLASH)
    # The shortest tail gives away most, so they are as even as can be.
    tails = draw.shuffled([(in_tails + end) // ends for end in range(ends)])
    # There are as many ties as strands. The statements left over lie between the ties.
    spans = _shares(length - strands - in_tails, strands, draw)
    turned = draw.choice([strand for strand, span in enumerate(spans) if span])

    statements: list[Statement] = []
    starts, finishes = [], []
    for strand, span in enumerate(spans):
        before, after = tails[2 * strand : 2 * strand + 2]
        terms = [f"{'xy'[strand]}{place}" for place in range(before + span + after + 1)]
        starts.append(terms[before])
        finishes.append(terms[before + span])
        if satisfiable and strand == turned:
            terms.reverse()
        statements += [Statement("A", a, b) for a, b in pairwise(terms)]
    if strands == 1:
        return [*statements, Statement("O", starts[0], finishes[0])]
    return [*statements, _either_way("I", starts, draw), _either_way("E", finishes, draw)]


def _shares(total: int, parts: int, draw: Draw) -> list[int]:
    """A random split in which every part gets something, if there is enough."""
    if total <= parts:
        return draw.shuffled([1] * total + [0] * (parts - total))
    cuts = sorted(draw.sample(range(1, total), parts - 1))
    return [high - low for low, high in pairwise([0, *cuts, total])]


def _distractors(chain: list[Statement], count: int, draw: Draw) -> list[Statement]:
    """Each brings a new term, and a new term can always be placed so that its one statement is true."""
    terms = list(terms_of(chain))
    statements = []
    for number in range(count):
        statements.append(_either_way(draw.choice(MOODS), [draw.choice(terms), f"z{number}"], draw))
        terms.append(f"z{number}")
    return statements


def _either_way(mood: Mood, terms: list[str], draw: Draw) -> Statement:
    subject, predicate = draw.shuffled(terms)
    return Statement(mood, subject, predicate)
