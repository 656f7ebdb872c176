"""Shortcuts that people take with syllogisms. Each says whether a conclusion seems to follow."""

from collections.abc import Callable, Sequence

from ..logic import Statement, solve


def _atmosphere(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """A negative premise suggests a negative conclusion, and a particular one a particular."""
    return (conclusion.affirmative, conclusion.universal) == (
        all(premise.affirmative for premise in premises),
        all(premise.universal for premise in premises),
    )


def _matching(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """The conclusion repeats the mood of the premise that asserts least: E, then I or O, then A."""
    caution = {"E": 2, "I": 1, "O": 1, "A": 0}
    most = max((caution[premise.mood] for premise in premises), default=0)
    return any(premise.mood == conclusion.mood and caution[premise.mood] == most for premise in premises)


def _conversion(premises: Sequence[Statement], conclusion: Statement) -> bool:
    """Every premise is taken to hold backwards too; the reasoning from there is sound."""
    backwards = [Statement(mood, b, a) for mood, a, b in premises]
    return not solve([*premises, *backwards, conclusion.negated()]).satisfiable


HEURISTICS: dict[str, Callable[[Sequence[Statement], Statement], bool]] = {
    "atmosphere": _atmosphere,
    "matching": _matching,
    "conversion": _conversion,
}


def seems_satisfiable(heuristic: str, claims: Sequence[Statement]) -> bool:
    """A set seems to clash when the denial of its last statement seems to follow from the rest."""
    return not HEURISTICS[heuristic](claims[:-1], claims[-1].negated())
