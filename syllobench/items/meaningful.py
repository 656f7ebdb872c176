"""Real nouns that make the last statement of a form believable or unbelievable.

The two versions of a form differ in the truth of the last statement alone: each premise is as believable
in one as in the other. The nouns form trees, so any two of them are nested or disjoint.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import Literal

from ..draw import Draw
from ..logic import Relation, Statement, makes_true, terms_of
from ..logic.relations import converse
from ..resources import DATASETS

BELIEFS = ("believable", "unbelievable")
_IN_A_TREE: tuple[Relation, ...] = ("inside", "contains", "disjoint")

_Truth = Literal["true", "understated", "false"]
_Shape = dict[tuple[str, str], Relation]
"""How each term of a form lies to each other one."""


def meaningful_names(
    form: str, statements: tuple[Statement, ...], terms: tuple[str, ...], believable: bool, draw: Draw
) -> list[str]:
    return next(_nouns_lying_as(draw.choice(_shapes(form, statements)[believable]), terms, draw))


@cache
def _shapes(form: str, statements: tuple[Statement, ...]) -> dict[bool, list[_Shape]]:
    """The shapes in which the last statement is plainly true, and false, with the premises held alike."""
    by_premises: dict[tuple[_Truth, ...], dict[bool, list[_Shape]]] = {}
    for shape in _tree_shapes(terms_of(statements)):
        *premises, last = (_truth(statement, shape) for statement in statements)
        if last != "understated":
            by_premises.setdefault(tuple(premises), {}).setdefault(last == "true", []).append(shape)
    matched = [premises for premises, versions in by_premises.items() if len(versions) == 2]
    fewest = min(premises.count("understated") for premises in matched)
    # The form alone makes this choice, as its two versions are drawn apart and have to agree.
    return by_premises[Draw(form).choice([p for p in matched if p.count("understated") == fewest])]


def _truth(statement: Statement, shape: _Shape) -> _Truth:
    relation = shape[statement.pair]
    if not makes_true(relation, statement.mood):
        return "false"
    # "Some poodles are dogs" is true, but people balk at it, since all of them are.
    return "true" if statement.universal or relation == "contains" else "understated"


def _tree_shapes(terms: tuple[str, ...]) -> Iterator[_Shape]:
    """The 16 ways in which three terms can lie in a tree."""
    pairs = list(combinations(terms, 2))
    for relations in product(_IN_A_TREE, repeat=len(pairs)):
        shape: _Shape = {}
        for (a, b), relation in zip(pairs, relations, strict=True):
            shape[a, b], shape[b, a] = relation, converse(relation)
        above = {a: {b for b in terms if shape.get((a, b)) == "inside"} for a in terms}
        transitive = all(above[b] <= above[a] for a in terms for b in above[a])
        one_branch = all(shape[pair] != "disjoint" for a in terms for pair in combinations(above[a], 2))
        if transitive and one_branch:
            yield shape


def _nouns_lying_as(shape: _Shape, terms: tuple[str, ...], draw: Draw) -> Iterator[list[str]]:
    """Nouns of one tree that lie as the shape says, so that no version mixes topics more than the other."""
    related = _related()
    a, b, c = terms
    for first in draw.shuffled(list(related)):
        for second in draw.shuffled(related[first][shape[a, b]]):
            fits_second = set(related[second][shape[b, c]])
            if thirds := [noun for noun in related[first][shape[a, c]] if noun in fits_second]:
                yield [first, second, draw.choice(thirds)]


@cache
def _related() -> dict[str, dict[Relation, list[str]]]:
    """For each noun, the nouns of its tree that it is inside, contains, and is disjoint from."""
    _, *lines = (DATASETS / "taxonomy.tsv").read_text(encoding="utf-8").splitlines()
    parent = {term: above for term, _, above in (line.split("\t") for line in lines)}
    lineage: dict[str, list[str]] = {}
    for noun in parent:
        lineage[noun] = [noun]
        while parent[lineage[noun][-1]] in parent:
            lineage[noun].append(parent[lineage[noun][-1]])

    related: dict[str, dict[Relation, list[str]]] = {}
    for noun, line in lineage.items():
        others = [other for other in lineage if lineage[other][-1] == line[-1] and other not in line]
        related[noun] = {
            "inside": line[1:],
            "contains": [other for other in others if noun in lineage[other]],
            "disjoint": [other for other in others if noun not in lineage[other]],
        }
    return related
