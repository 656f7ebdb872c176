"""Chains: long sets of plain statements, with a path to follow among branches. Half are satisfiable.

A chain is one or two strands of "All" statements, tied so that an individual is carried up to a clash:

    one strand    x -> ... -> y      Some x are not y.
    two strands   x -> ... -> u      Some x are y.
                  y -> ... -> v      No u are v.

A satisfiable chain is made in the same way, and then its first strand is turned round. That changes no
mood. This strand also runs on past the terms where it is tied, so each of them is the subject of one "All"
and the predicate of another, whichever way it runs. Without these tails the schoolbook rule that every
term is distributed once would decide a chain by counting. Branches then grow from anywhere, and lead nowhere.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from ..draw import Draw
from ..errors import UsageError
from ..logic import MOODS, Mood, Statement, terms_of
from ..options import option, require_range
from .parts import Measure, Scale
from .problem import Problem, Recipe, Rules
from .sets import SetTask

# How many chains of each answer have one strand, and two. Copying fails on every satisfiable chain of one
# strand: there y lies inside x, so the two cannot partly overlap.
_CHAINS_BY_STRANDS = {1: 80, 2: 48}
_SHORTEST_CLASH = 3
_SHARE = 5
"""Tails take one statement in this many, and so do branches."""
_BRANCH_MOODS: tuple[Mood, ...] = ("A", "A", "A", "A", "A", "E", "I", "O")
_VARIED_FROM = 10
"""Shorter chains have too few shapes to keep them all apart."""
_ROLES_SUFFICE_FROM = 50
"""Chains this long are told apart by their terms' own roles, which is quicker."""
_PRIME = 2**61 - 1
_Growth = Callable[[list[str], int, Draw], list[Statement]]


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


def chains(length: int, draw: Draw, *, distractors: int, training: bool) -> list[list[Statement]]:
    kinds = [
        (strands, satisfiable)
        for strands, count in _CHAINS_BY_STRANDS.items()
        for satisfiable in (True, False) * count
    ]
    kinds = draw.shuffled(kinds)
    taken: set[int] = set()

    def admit(statements: list[Statement]) -> bool:
        """Each shape belongs to training or to the benchmark, so that no seed can bring the two together."""
        if len(statements) < _VARIED_FROM:
            return True
        shape = _fingerprint(statements)
        if shape % 2 != training or (length >= _VARIED_FROM and shape in taken):
            return False
        taken.add(shape)
        return True

    def grown(stem: list[Statement], grow: _Growth, count: int) -> list[Statement]:
        if not count:
            return stem
        terms = terms_of(stem)
        while True:
            if admit(statements := stem + grow(list(terms), count, draw)):
                return statements

    bare = []
    for strands, satisfiable in kinds:
        tied = _tied_strands(length, strands, satisfiable, draw)
        bare.append(grown(tied, _branches, length - len(tied)))
    # Distractors are drawn last, so that a form is the same chain with any number of them.
    return [draw.shuffled(grown(chain, _distractors, distractors)) for chain in bare]


def _tied_strands(length: int, strands: int, satisfiable: bool, draw: Draw) -> list[Statement]:
    in_tails = min(max(2, length // _SHARE), length - _SHORTEST_CLASH)
    in_branches = min(length // _SHARE, length - _SHORTEST_CLASH - in_tails)
    # The shorter tail gives away most, so they are as even as can be.
    before, after = draw.shuffled([in_tails // 2, (in_tails + 1) // 2])
    # There are as many ties as strands. The statements left over lie between the ties.
    between = length - strands - in_tails - in_branches
    span = between if strands == 1 else 1 + draw.below(max(1, between - 1))

    terms = [f"x{place}" for place in range(before + span + after + 1)]
    start, finish = terms[before], terms[before + span]
    statements = [Statement("A", a, b) for a, b in pairwise(terms[::-1] if satisfiable else terms)]
    if strands == 1:
        return [*statements, Statement("O", start, finish)]
    second = [f"y{place}" for place in range(between - span + 1)]
    statements += [Statement("A", a, b) for a, b in pairwise(second)]
    return [
        *statements,
        _either_way("I", [start, second[0]], draw),
        _either_way("E", [finish, second[-1]], draw),
    ]


def _branches(terms: list[str], count: int, draw: Draw) -> list[Statement]:
    """Like distractors, but mostly "All", and often running on in one direction as a strand does."""
    statements: list[Statement] = []
    for number in range(count):
        new = f"w{number}"
        if statements and statements[-1].mood == "A" and draw.below(2):
            tip = terms[-1]
            outwards = statements[-1].predicate == tip
            statements.append(Statement("A", tip, new) if outwards else Statement("A", new, tip))
        else:
            statements.append(_either_way(draw.choice(_BRANCH_MOODS), [draw.choice(terms), new], draw))
        terms.append(new)
    return statements


def _distractors(terms: list[str], count: int, draw: Draw) -> list[Statement]:
    """Each brings a new term, and a new term can always be placed so that its one statement is true."""
    statements = []
    for number in range(count):
        statements.append(_either_way(draw.choice(MOODS), [draw.choice(terms), f"z{number}"], draw))
        terms.append(f"z{number}")
    return statements


def _either_way(mood: Mood, terms: list[str], draw: Draw) -> Statement:
    return Statement(mood, terms[0], terms[1]) if draw.below(2) else Statement(mood, terms[1], terms[0])


# What each mood adds to its subject and its predicate. "No" and "Some" mean the same either way round.
_ROLES = {"A": (1009, 20011), "E": (300007, 300007), "I": (4000037, 4000037), "O": (50000017, 600000001)}


def _fingerprint(statements: Sequence[Statement]) -> int:
    """A number that renaming, reordering and conversion leave alone."""
    colour: dict[object, int] = {}
    for mood, a, b in statements:
        first, second = _ROLES[mood]
        colour[a] = colour.get(a, 0) + first
        colour[b] = colour.get(b, 0) + second
    wider = colour.copy()  # Each term then takes in its neighbours' roles.
    if len(statements) < _ROLES_SUFFICE_FROM:
        for mood, a, b in statements:
            first, second = _ROLES[mood]
            wider[a] += first * colour[b] ** 2
            wider[b] += second * colour[a] ** 2
    return sum([value**3 for value in wider.values()]) % _PRIME
