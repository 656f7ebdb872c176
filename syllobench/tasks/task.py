"""What a task must say of itself, and what it may. Everything else in syllobench asks it through this."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ..draw import Draw
from ..logic import Fault, Statement
from .answer import Answer as BaseAnswer
from .answer import Claim
from .parts import Baseline, Beliefs, Ladder, Map, Measure, Offers, Reported, Scale
from .problem import Marked, Problem, Recipe, Rules, Truth
from .shortcuts import Table, best_table

Strategy = Callable[[Problem, Rules, Callable[[], Draw]], Claim]
"""A way of answering with no model. The last argument makes a random source for the item."""


@dataclass(frozen=True, kw_only=True)
class NoOptions:
    pass


class Task(ABC):
    name: ClassVar[str]
    Answer: ClassVar[type[BaseAnswer]]
    prompt: ClassVar[str] = ""
    """A Jinja template of the instructions, given `rules` and `task`. By default, prompts/NAME.txt."""
    Options: ClassVar[type[Any]] = NoOptions
    """A dataclass of `option` fields, each of which becomes a flag, a TOML key and a keyword."""

    offers: ClassVar[Offers] = Offers()
    reported: ClassVar[Reported] = Reported()
    beliefs: ClassVar[Beliefs | None] = None
    map: ClassVar[Map | None] = None
    scale: ClassVar[Scale | None] = None
    ladder: ClassVar[Ladder | None] = None

    # Asking

    @abstractmethod
    def problems(self, recipe: Recipe) -> Sequence[Problem]: ...

    def examples(self, recipe: Recipe) -> Sequence[Problem]:
        """Those that worked examples are chosen from."""
        return self.problems(Recipe(recipe.options, training=True, empty_terms=recipe.empty_terms))

    def example_text(self, problem: Problem) -> str:
        return problem.listing()

    def variant(self, problems: Sequence[Problem]) -> str:
        """For `Rules.variant`."""
        return ""

    def stamp(self, problem: Problem) -> str:
        """What its answer rests on that its prompt does not show. Runs that differ in it are not alike."""
        return ""

    def typed(self, statements: tuple[Statement, ...]) -> Problem:
        """A problem of statements that someone typed. Raises UsageError if they are not of this task."""
        return Problem("typed", statements)

    def answer(self, rules: Rules) -> type[BaseAnswer]:
        return self.Answer

    def fields(self, rules: Rules) -> Sequence[str]:
        """The explanations that a reply is asked for."""
        return list(self.answer(rules).evidence()) if rules.explained else []

    # Judging

    @abstractmethod
    def reference(self, problem: Problem, rules: Rules) -> Claim:
        """A correct answer."""

    def shown_reference(self, problem: Problem, rules: Rules) -> Claim:
        """The correct answer that reports show. It must be quick, so it may lack its explanation."""
        return self.reference(problem, rules)

    def truth(self, problem: Problem, rules: Rules) -> Truth:
        decision = self.reference(problem, rules).decision
        return Truth((decision,), decision)

    @abstractmethod
    def calls_for(self, decision: str, rules: Rules) -> str:
        """The field of the answer that explains this decision."""

    def about(self, problem: Problem, decision: str) -> Sequence[Statement]:
        """The statements that an explanation of this decision is checked against."""
        return problem.statements

    def aside(self, problem: Problem, decision: str) -> str | None:
        """What a reader must know to follow that explanation."""
        return None

    def check(self, problem: Problem, rules: Rules, claim: Claim, decision: str) -> Fault | None:
        """What keeps the claim's explanations from showing that `decision` is right."""
        field = self.calls_for(decision, rules)
        kind, content = self.answer(rules).evidence()[field], claim.explanations.get(field)
        if isinstance(content, Fault):
            return content
        if content is None or kind.is_blank(content, rules.empty_terms):
            return Fault("no_explanation", f'The decision calls for "{field}", and the reply gives none.')
        return kind.check(self.about(problem, decision), content, rules.empty_terms)

    def write(self, claim: Claim, rules: Rules) -> str:
        return self.answer(rules).write(claim, self.fields(rules))

    def narrate(self, problem: Problem, rules: Rules) -> Iterator[str]:
        """The answer and why, for `verify`."""
        yield self.write(self.reference(problem, rules), rules)

    # Reporting

    def code(self, problem: Problem, decision: str) -> str:
        """A name for the decision that is the same on every surface."""
        return decision

    def measures(self, rules: Rules) -> Sequence[Measure]:
        return ()

    def baselines(self, marked: Sequence[Marked], rules: Rules) -> list[Baseline]:
        right = Counter(
            [self.code(one.problem, decision) for one in marked for decision in one.truth.decisions]
        )
        return [Baseline("constant", "constant answer", max(right.values()) / len(marked))]

    def tables(self, problem: Problem, rules: Rules) -> frozenset[Table]:
        """The fixed tables that explain the problem."""
        return frozenset()

    def heuristics(self, problem: Problem) -> Mapping[str, str]:
        """The decision that each of people's shortcuts leads to, where they apply."""
        return {}

    def strategies(self) -> dict[str, Strategy]:
        """The built-in subjects that can answer it, each as builtin/NAME."""
        return {
            "solver": lambda problem, rules, _: self.reference(problem, rules),
            "majority": lambda problem, rules, _: Claim(self.answer(rules).choices(problem)[0]),
            "random": lambda problem, rules, draw: Claim(draw().choice(self.answer(rules).choices(problem))),
        }


def table_baseline(task: Task, marked: Sequence[Marked], rules: Rules, claimed: str) -> list[Baseline]:
    """The most that one table explains of these problems, and of the hard ones. It always gives one decision."""
    if not rules.explained:
        return []
    tables = [task.tables(one.problem, rules) for one in marked]
    hard = [found for one, found in zip(marked, tables, strict=True) if one.truth.hard]
    simple = sum([claimed in one.truth.decisions for one in marked]) / len(marked)
    explained, of_hard = best_table(tables)[1] / len(marked), best_table(hard)[1] / max(1, len(hard))
    return [Baseline("table", "best fixed table", simple, explained, of_hard)]
