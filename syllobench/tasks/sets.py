"""What the tasks share that come down to one question: can this set of statements hold together?"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import permutations
from typing import ClassVar, Literal, NamedTuple

from pydantic import create_model

from ..draw import Draw
from ..english.narration import narrate_trace, narrate_world
from ..evidence import CaseTrace, Diagram, Individuals, Trace
from ..logic import (
    FORMS,
    RELATIONS,
    Link,
    Statement,
    check_diagram,
    check_individuals,
    decide,
    diagram_of,
    realise,
    shape_of,
    solve,
    terms_of,
)
from .answer import Answer, Claim
from .parts import Baseline, Offers, Reported
from .problem import WORDINGS, Marked, Problem, Rules, Truth
from .shortcuts import (
    COPY_DIAGRAM,
    COPY_WORLD,
    HEURISTICS,
    Table,
    copied_diagram,
    copied_world,
    diagram_tables,
    seems_satisfiable,
    world_tables,
)
from .task import Strategy, Task, table_baseline


class SetAnswer(Answer):
    """Its `decision` is a Literal of two: the word for a satisfiable set, then that for an unsatisfiable."""

    diagram: Diagram = None
    individuals: Individuals = None
    trace: Trace = None


class SatisfiabilityAnswer(SetAnswer):
    decision: Literal["satisfiable", "unsatisfiable"]


class Wording(NamedTuple):
    """What `verify` says of each answer, and after a trace."""

    satisfiable: str
    unsatisfiable: str
    clash: str


class SetTask(Task):
    Answer: ClassVar[type[SetAnswer]] = SatisfiabilityAnswer
    offers = Offers(
        explains=("diagram", "individuals"),
        variations=("again", "order", "distractors", "suggestion", *WORDINGS),
    )
    reported = Reported(hard_means="copying the statements does not explain")
    wording: ClassVar[Wording] = Wording(
        "these statements can all be true together",
        "these statements cannot all be true together",
        "So they cannot all be true.",
    )

    def set_of(self, problem: Problem) -> Sequence[Statement]:
        """The set whose satisfiability settles the question."""
        return problem.statements

    def decision(self, satisfiable: bool) -> str:
        return self.Answer.literals()[not satisfiable]

    def answer(self, rules: Rules) -> type[SetAnswer]:
        return _with_cases(self.Answer) if rules.compound else self.Answer

    def fields(self, rules: Rules) -> Sequence[str]:
        return (rules.explain, "trace") if rules.explained else ()

    def calls_for(self, decision: str, rules: Rules) -> str:
        return rules.explain if decision == self.decision(True) else "trace"

    def about(self, problem: Problem, decision: str) -> Sequence[Statement]:
        return self.set_of(problem)

    def truth(self, problem: Problem, rules: Rules) -> Truth:
        return _truth(self, shape_of(self.set_of(problem)), rules)

    def reference(self, problem: Problem, rules: Rules) -> Claim:
        statements = self.set_of(problem)
        satisfiable, world, trace = solve(statements, empty_terms=rules.empty_terms)
        drawn = satisfiable and rules.explain == "diagram"
        diagram = diagram_of(world, [one.pair for one in statements]) if drawn else ()
        return Claim(self.decision(satisfiable), {"diagram": diagram, "individuals": world, "trace": trace})

    def narrate(self, problem: Problem, rules: Rules) -> Iterator[str]:
        statements = self.set_of(problem)
        satisfiable, world, trace = solve(statements, empty_terms=rules.empty_terms)
        decision = self.decision(satisfiable)
        yield f"{decision.capitalize()}: {self.wording[not satisfiable]}."
        yield "A term may have no members." if rules.empty_terms else "Every term is taken to have a member."
        yield from _form_of(problem.statements)
        yield ""
        yield from filter(None, [self.aside(problem, decision)])
        if satisfiable:
            yield from narrate_world(statements, world, drawn=not (rules.empty_terms or rules.compound))
        else:
            yield from narrate_trace(statements, trace)
            yield self.wording.clash

    def baselines(self, marked: Sequence[Marked], rules: Rules) -> list[Baseline]:
        satisfiable = [one.truth.group for one in marked].count(self.decision(True)) / len(marked)
        easy = sum([not one.truth.hard for one in marked]) / len(marked)
        constant = Baseline("constant", "constant answer", max(satisfiable, 1 - satisfiable))
        if not rules.explained:
            return [constant]
        copy = Baseline("copy", "copy baseline", satisfiable, easy)
        return [constant, copy, *table_baseline(self, marked, rules, self.decision(True))]

    def tables(self, problem: Problem, rules: Rules) -> frozenset[Table]:
        if not rules.explained or self.truth(problem, rules).group != self.decision(True):
            return frozenset()
        shape = shape_of(self.set_of(problem))
        return diagram_tables(shape) if rules.explain == "diagram" else world_tables(shape, rules.empty_terms)

    def by_table(self, problem: Problem, rules: Rules, table: Table) -> Claim:
        copy = copied_diagram if rules.explain == "diagram" else copied_world
        return Claim(self.decision(True), {rules.explain: copy(self.set_of(problem), table)})

    def strategies(self) -> dict[str, Strategy]:
        def shortcut(name: str, problem: Problem, *_: object) -> Claim:
            return Claim(self.decision(seems_satisfiable(name, self.set_of(problem))), {"individuals": None})

        def copy(problem: Problem, rules: Rules, _: object) -> Claim:
            return self.by_table(problem, rules, COPY_DIAGRAM if rules.explain == "diagram" else COPY_WORLD)

        return super().strategies() | {
            "majority": lambda *_: Claim(self.decision(True), {"individuals": None}),
            "copy": copy,
            "random": self._random,
            **{name: partial(shortcut, name) for name in HEURISTICS},
        }

    def drawn(self, rules: Rules, satisfiable: bool, diagram: Sequence[Link]) -> Claim:
        """From a subject that can only draw. Asked for individuals, it gives those of its drawing."""
        world = realise(diagram) if diagram and rules.explain == "individuals" else None
        return Claim(self.decision(satisfiable), {"diagram": diagram, "individuals": world})

    def _random(self, problem: Problem, rules: Rules, source: Callable[[], Draw]) -> Claim:
        draw, terms = source(), terms_of(problem.statements)
        diagram = [Link(*one.pair, draw.choice(RELATIONS)) for one in problem.statements if not one.compound]
        world = tuple(tuple(term for term in terms if draw.below(2)) for _ in terms)
        return Claim(self.decision(bool(draw.below(2))), {"diagram": diagram, "individuals": world})


def _form_of(statements: Sequence[Statement]) -> Iterator[str]:
    """What logicians call the statements, if anything."""
    terms = terms_of(statements)
    if len(terms) == len(statements) == 3:
        for form in FORMS.values():
            if any(form.statements(*order) == statements for order in permutations(terms)):
                known = f", known as {form.traditional_name}" if form.traditional_name else ""
                yield f"This is form {form}{known}."


@cache
def _with_cases(model: type[SetAnswer]) -> type[SetAnswer]:
    return create_model(model.__name__, __base__=model, trace=(CaseTrace, None))


@lru_cache(maxsize=4096)
def _truth(task: SetTask, shape: tuple[Statement, ...], rules: Rules) -> Truth:
    if rules.explain == "diagram":
        fault = check_diagram(shape, copied_diagram(shape))
    else:
        fault = check_individuals(shape, copied_world(shape), empty_terms=rules.empty_terms)
    decision = task.decision(decide(shape, empty_terms=rules.empty_terms))
    return Truth((decision,), decision, hard=fault is not None)
