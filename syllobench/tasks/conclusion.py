"""What follows from two premises? The 64 pairs, named as psychologists name them.

They call the outer terms A and C, in order of mention, and an answer by its mood and direction: Aac is
"All A are C", and NVC is "no valid conclusion".
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product

from ..english.narration import narrate_trace
from ..english.sentences import read_statements
from ..errors import UsageError
from ..evidence import Diagrams, Trace
from ..evidence.diagrams import candidates, outer_terms, ruled_out
from ..logic import MOODS, RELATIONS, Link, Statement, check_diagram, shape_of, solve, term_key, terms_of
from .answer import Answer, Claim
from .parts import Baseline, Beliefs, Map, Measure, Offers, Place, Reported, in_group
from .problem import WORDINGS, Marked, Problem, Recipe, Rules, Truth, worded
from .shortcuts import HEURISTICS, Table, copied_diagram, tables_where
from .task import Strategy, Task, table_baseline

NOTHING, SOMETHING = "nothing follows", "a conclusion"
NVC = "NVC"
_STOPS = ". 。"
CODES = (*(f"{mood}{way}" for mood in MOODS for way in ("ac", "ca")), NVC)
_FIGURES = {1: ("SM", "MP"), 2: ("MS", "PM"), 3: ("SM", "PM"), 4: ("MS", "MP")}
_NOTHING_SPELLED = (NOTHING, "no valid conclusion", "no conclusion", "no conclusion follows", "nvc")

Premises = tuple[Statement, ...]
_PAIRS = {
    shape_of(premises): Problem(f"{first}{second}{figure}", premises)
    for first, second in product(MOODS, MOODS)
    for figure, (one, other) in _FIGURES.items()
    for premises in [(Statement(first, *one), Statement(second, *other))]
}


class ConclusionAnswer(Answer):
    diagrams: Diagrams = None
    trace: Trace = None

    @classmethod
    def choices(cls, problem: Problem) -> Sequence[str]:
        """In the order of CODES."""
        return [*map(str, candidates(problem.statements)), NOTHING]

    @classmethod
    def meaning(cls, written: str, problem: Problem) -> str | None:
        if (bare := written.rstrip(_STOPS)) in _NOTHING_SPELLED:
            return NOTHING
        possible = {term_key(str(one)): str(one) for one in candidates(problem.statements)}
        if found := possible.get(term_key(f"{bare}.")):
            return found
        # The prompt asks for a conclusion that is written as the premises are, which may be another way.
        for one, wording in product(candidates(problem.statements), WORDINGS):
            if term_key(worded(wording, one).rstrip(_STOPS)) == term_key(bare):
                return str(one)
        try:  # Beside the premises, so that "every cat" is read as being about their "cats".
            sentences = [*map(str, problem.statements), written]
            stated = read_statements(sentences, names=True, question=lambda _: None)[-1]
        except UsageError:
            return None
        return possible.get(term_key(str(stated)))


def _believed(problem: Problem) -> Sequence[Statement]:
    """The conclusion that follows or, where none does, the one that the atmosphere suggests."""
    shape = shape_of(problem.statements)
    place = next(iter(_valid(shape)), _suggested(shape)["atmosphere"])
    return (*problem.statements, candidates(problem.statements)[place])


class Conclusion(Task):
    name = "conclusion"
    Answer = ConclusionAnswer
    offers = Offers(
        explains=("diagram",),
        empty_terms=False,
        variations=("again", "order", "suggestion", *WORDINGS),
        people=True,
    )
    reported = Reported(
        groupings={"figure": lambda problem: int(problem.form[2]), "mood": lambda problem: problem.form[:2]},
        breakdowns=("answer", "decision"),
    )
    beliefs = Beliefs(lambda truth: truth.group == SOMETHING, _believed)
    map = Map(
        "Columns give the moods of the two premises. A: all are. E: none are. I: some are. O: some are not. "
        "Rows give the order of their terms. 1: AB, BC. 2: BA, CB. 3: AB, CB. 4: BA, BC.",
        lambda problem: Place("", problem.form[2], problem.form[:2]),
    )

    def problems(self, recipe: Recipe) -> Sequence[Problem]:
        return list(_PAIRS.values())

    def typed(self, statements: Premises) -> Problem:
        plain = len(statements) == 2 and not any(
            one.compound or one.subject == one.predicate for one in statements
        )
        if not plain or len(terms_of(statements)) != 3:
            raise UsageError("A conclusion is drawn from two plain premises that share exactly one term.")
        return Problem(_PAIRS[shape_of(statements)].form, statements)

    def truth(self, problem: Problem, rules: Rules) -> Truth:
        choices, valid = self.Answer.choices(problem), _valid(shape_of(problem.statements))
        return (
            Truth(tuple(choices[place] for place in valid), SOMETHING)
            if valid
            else Truth((NOTHING,), NOTHING)
        )

    def reference(self, problem: Problem, rules: Rules) -> Claim:
        decision, premises = self.truth(problem, rules).decisions[0], problem.statements
        if decision != NOTHING:
            return Claim(decision, {"trace": solve(self.about(problem, decision)).trace})
        term = terms_of(premises)
        diagrams = [
            [Link(term[int(a)], term[int(b)], relation) for a, b, relation in diagram]
            for diagram in _counter_examples(shape_of(premises))
        ]
        return Claim(NOTHING, {"diagrams": diagrams})

    def calls_for(self, decision: str, rules: Rules) -> str:
        return "diagrams" if decision == NOTHING else "trace"

    def about(self, problem: Problem, decision: str) -> Sequence[Statement]:
        denial = [one.negated() for one in candidates(problem.statements) if str(one) == decision]
        return (*problem.statements, *denial)

    def aside(self, problem: Problem, decision: str) -> str | None:
        if decision == NOTHING:
            return None
        return f'Suppose the conclusion is false, so that statement 3 is "{self.about(problem, decision)[2]}"'

    def narrate(self, problem: Problem, rules: Rules) -> Iterator[str]:
        truth, (decision, shown) = self.truth(problem, rules), self.reference(problem, rules)
        outer = " and ".join(outer_terms(problem.statements))
        yield f"Nothing follows about {outer}." if decision == NOTHING else f"About {outer}, this follows:"
        yield from (f"  {one}" for one in truth.decisions if one != NOTHING)
        yield from ("Every term is taken to have a member.", f"This is pair {problem.form}.", "")
        if aside := self.aside(problem, decision):
            yield aside
            yield from narrate_trace(self.about(problem, decision), shown["trace"])
            yield f'So "{decision}" cannot be false.'
        conclusions = candidates(problem.statements)
        for diagram in shown.get("diagrams", ()):
            yield f"Both premises are true when {', '.join(map(str, diagram))}. Then these are false:"
            yield from (f"  {one}" for one in conclusions if one in ruled_out(conclusions, diagram))

    def code(self, problem: Problem, decision: str) -> str:
        """A and C are those of the form, so premises that were swapped are put back."""
        if problem.tags.get("variation") == "order":
            problem = problem._replace(statements=problem.statements[::-1])
        return CODES[self.Answer.choices(problem).index(decision)]

    def measures(self, rules: Rules) -> Sequence[Measure]:
        def observe(group: str, score: str, marked: Sequence[Marked]) -> list[tuple[str, bool]]:
            return in_group(group, score, marked) if rules.explained or score != "explained" else []

        return [
            Measure(f"{field}_{name}_accuracy", "", partial(observe, group, score))
            for field, group in (("conclusion", SOMETHING), ("nothing_follows", NOTHING))
            for name, score in (("simple", "decision_correct"), ("explained", "explained"))
        ]

    def baselines(self, marked: Sequence[Marked], rules: Rules) -> list[Baseline]:
        return super().baselines(marked, rules) + table_baseline(self, marked, rules, NOTHING)

    def tables(self, problem: Problem, rules: Rules) -> frozenset[Table]:
        return _tables(shape_of(problem.statements)) if rules.explained else frozenset()

    def by_table(self, problem: Problem, rules: Rules, table: Table) -> Claim:
        return Claim(NOTHING, {"diagrams": _tabled(problem.statements, table)})

    def heuristics(self, problem: Problem) -> Mapping[str, str]:
        choices = self.Answer.choices(problem)
        return {name: choices[place] for name, place in _suggested(shape_of(problem.statements)).items()}

    def strategies(self) -> dict[str, Strategy]:
        def shortcut(name: str, problem: Problem, *_: object) -> Claim:
            return Claim(self.heuristics(problem)[name])

        return super().strategies() | {
            "majority": lambda *_: Claim(NOTHING),
            "copy": lambda problem, *_: Claim(NOTHING, {"diagrams": [copied_diagram(problem.statements)]}),
            **{name: partial(shortcut, name) for name in HEURISTICS},
        }


def _tabled(premises: Premises, table: Table) -> list[list[Link]]:
    """With the outer terms equal and then disjoint, every conclusion is false once."""
    (a, c), links = outer_terms(premises), copied_diagram(premises, table)
    return [[*links, Link(a, c, "equal")], [*links, Link(a, c, "disjoint")]]


@cache
def _tables(premises: Premises) -> frozenset[Table]:
    def works(table: Table) -> bool:
        return not any(check_diagram(premises, diagram) for diagram in _tabled(premises, table))

    return tables_where(works, premises)


@cache
def _valid(premises: Premises) -> list[int]:
    """The places in CODES of the conclusions that follow. The universal ones come first."""
    conclusions = enumerate(candidates(premises))
    return [place for place, one in conclusions if not solve([*premises, one.negated()]).satisfiable]


@cache
def _suggested(premises: Premises) -> dict[str, int]:
    """The place in CODES of the first conclusion that each heuristic accepts.

    People read in the direction of the premises, so where those run from C to A, that way comes first.
    """
    conclusions = candidates(premises)
    a, c = outer_terms(premises)
    backwards = premises[0].predicate == a and premises[1].subject == c
    order = [place ^ backwards for place in range(len(conclusions))]
    return {
        name: next((place for place in order if accepts(premises, conclusions[place])), CODES.index(NVC))
        for name, accepts in HEURISTICS.items()
    }


@cache
def _counter_examples(premises: Premises) -> list[list[Link]]:
    """Few diagrams of the premises that between them make all eight conclusions false."""
    a, c = outer_terms(premises)
    pairs = [*(one.pair for one in premises), (a, c)]
    drawn = (
        [Link(*pair, relation) for pair, relation in zip(pairs, three, strict=True)]
        for three in product(RELATIONS, repeat=3)
    )
    possible = [diagram for diagram in drawn if not check_diagram(premises, diagram)]
    standing, chosen = candidates(premises), []
    while standing:
        chosen.append(max(possible, key=lambda diagram: len(ruled_out(standing, diagram))))
        standing = [one for one in standing if one not in ruled_out(standing, chosen[-1])]
    return chosen
