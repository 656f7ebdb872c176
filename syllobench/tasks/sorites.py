"""Lewis Carroll's sorites: shuffled statements about three terms each, which take a search to settle."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..draw import Draw
from ..errors import UsageError
from ..logic import Statement, Step, check_individuals, decide, solve, terms_of, without_suppositions
from ..options import option, require_range
from .answer import Claim
from .parts import Baseline, Ladder, Measure, Offers, Reported, Scale, in_group
from .problem import Marked, Problem, Recipe, Rules, Truth
from .sets import SetTask
from .task import Strategy, table_baseline
from .twins import twins

FEWEST_TERMS, MOST_TERMS = 6, 200
_MOST_TERMS_IN_ALL = 1_000_000
_SHOWN_UP_TO = 40
"""Terms. A smaller item is stored with a correct explanation, so that no report has to find one."""
_EXAMPLES = 64


@dataclass(frozen=True, kw_only=True)
class SoritesOptions:
    terms: tuple[int, ...] = option(
        (), f"Terms in a sorites, {FEWEST_TERMS} to {MOST_TERMS}. Repeat for several."
    )
    pairs: int = option(32, "Pairs of sorites of each size. One of a pair is satisfiable.")

    def __post_init__(self) -> None:
        if not self.terms:
            raise UsageError(f"--task sorites needs --terms N, from {FEWEST_TERMS} to {MOST_TERMS}.")
        for size in self.terms:
            require_range("--terms", size, FEWEST_TERMS, MOST_TERMS)
        object.__setattr__(self, "terms", tuple(sorted(set(self.terms))))
        require_range("--pairs, at these sizes,", self.pairs, 1, _MOST_TERMS_IN_ALL // sum(self.terms))


def sorites_pair(size: int, index: int, *, seed: int = 0, training: bool = False) -> tuple[Problem, Problem]:
    """Pair `index`, from 0, of those with `size` terms. It depends on these arguments alone."""
    return _pair(size, index, Recipe(None, seed, training).draw("sorites", size, index))


def _pair(size: int, index: int, draw: Draw) -> tuple[Problem, Problem]:
    family = f"sorites{size}-{index:03}"
    sets = draw.shuffled(list(zip(twins(size, draw), (True, False), strict=True)))
    first, second = (
        Problem(family + letter, statements, {"terms": size}, _known(statements, satisfiable), family)
        for letter, (statements, satisfiable) in zip("ab", sets, strict=True)
    )
    return first, second


def _known(statements: Sequence[Statement], satisfiable: bool) -> dict[str, Any]:
    """Terms are given by their order of mention, which is the same on every surface."""
    known: dict[str, Any] = {"satisfiable": satisfiable, "hard": _is_hard(statements)}
    if len(terms := terms_of(statements)) <= _SHOWN_UP_TO:
        _, world, trace = solve(statements, empty_terms=True)
        known["world"] = [list(map(terms.index, individual)) for individual in world]
        known["trace"] = [[terms.index(term), member, by] for term, member, by in trace]
    return known


def _is_hard(statements: Sequence[Statement]) -> bool:
    seems_satisfiable, world, _ = without_suppositions(statements)
    return seems_satisfiable and check_individuals(statements, world, empty_terms=True) is not None


class Sorites(SetTask):
    name = "sorites"
    Options = SoritesOptions
    offers = Offers(
        empty_terms=True,
        surfaces=("symbols",),
        variations=("again", "order", "distractors", "suggestion"),
        stratified=True,
        topped_up=False,  # Replies are dear, and topping up would only send the same symbols again.
    )
    scale = Scale("terms", "terms")
    ladder = Ladder(
        range(FEWEST_TERMS, MOST_TERMS + 1),
        lambda recipe, size, index: sorites_pair(size, index, seed=recipe.seed, training=recipe.training),
        {"terms": (FEWEST_TERMS,), "pairs": 1},
    )
    reported = Reported(
        groupings={"pair": lambda one: one.family},
        breakdowns=("answer",),
        hard_means="reasoning without suppositions does not explain",
    )

    def problems(self, recipe: Recipe) -> Sequence[Problem]:
        options: SoritesOptions = recipe.options
        return [
            problem
            for size in options.terms
            for index in range(options.pairs)
            for problem in sorites_pair(size, index, seed=recipe.seed, training=recipe.training)
        ]

    def examples(self, recipe: Recipe) -> Sequence[Problem]:
        """The smallest, whatever is asked: they show the form of a reply and leave room for the question."""
        pairs = [
            _pair(FEWEST_TERMS, index, Draw("sorites examples", index)) for index in range(2 * _EXAMPLES)
        ]
        return [first for first, _ in pairs if first.known["hard"]]

    def truth(self, problem: Problem, rules: Rules) -> Truth:
        statements = problem.statements
        known = problem.known or {
            "satisfiable": decide(statements, empty_terms=True),
            "hard": _is_hard(statements),
        }
        decision = self.decision(known["satisfiable"])
        return Truth((decision,), decision, known["hard"])

    def shown_reference(self, problem: Problem, rules: Rules) -> Claim:
        decision, known = self.truth(problem, rules).group, problem.known
        if "trace" not in (known or ()):
            return Claim(decision)
        if "variation" in problem.tags:  # What is stored numbers the plain statements.
            return self.reference(problem, rules)
        terms = terms_of(problem.statements)
        world = tuple([tuple([terms[place] for place in individual]) for individual in known["world"]])
        trace = [Step(terms[place], member, by) for place, member, by in known["trace"]]
        return Claim(decision, {"individuals": world, "trace": trace})

    def measures(self, rules: Rules) -> Sequence[Measure]:
        scores = {"simple": "decision_correct"} | ({"explained": "explained"} if rules.explained else {})
        parts = {half: (half.capitalize(), partial(in_group, half)) for half in self.Answer.literals()}
        parts["pair"] = "Both twins", partial(_in_pairs)
        shown, verb = ("explained", "explained") if rules.explained else ("simple", "decided")
        return [
            Measure(
                f"{part}_{name}_accuracy",
                f"{label} {verb}" if name == shown else "",
                partial(observe, score),
                headline=name == shown,
            )
            for part, (label, observe) in parts.items()
            for name, score in scores.items()
        ]

    def baselines(self, marked: Sequence[Marked], rules: Rules) -> list[Baseline]:
        easy = [not one.truth.hard for one in marked]
        # With no clash in sight it answers "satisfiable".
        decided = [not one.truth.hard or one.truth.group == self.decision(True) for one in marked]
        explained = sum(easy) / len(marked) if rules.explained else None
        direct = Baseline("direct", "no suppositions", sum(decided) / len(marked), explained)
        return [
            Baseline("guess", "guessing", 0.5),
            direct,
            *table_baseline(self, marked, rules, self.decision(True)),
        ]

    def strategies(self) -> dict[str, Strategy]:
        def direct(problem: Problem, *_: object) -> Claim:
            satisfiable, world, trace = without_suppositions(problem.statements)
            return Claim(self.decision(satisfiable), {"individuals": world, "trace": trace})

        return super().strategies() | {"direct": direct}


def _in_pairs(score: str, marked: Sequence[Marked]) -> list[tuple[str, bool]]:
    """A pair with a twin that has no reply is left out."""
    pairs: dict[tuple[str, Hashable], list[bool]] = defaultdict(list)
    for one in marked:
        pairs[one.problem.cluster, one.version].append(getattr(one, score))
    return [(cluster, all(pair)) for (cluster, _), pair in pairs.items() if len(pair) == 2]
