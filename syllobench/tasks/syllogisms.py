"""The 256 forms, or a dataset in their place, and the two questions of them: are they satisfiable, and valid?"""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from ..intake.dataset import read_dataset
from ..intake.stated_labels import Asked
from ..logic import FORMS, Statement
from .parts import Beliefs, Map, Measure, Place
from .problem import Marked, Problem, Recipe, Rules
from .sets import SetAnswer, SetTask, Wording
from .shortcuts import HEURISTICS, seems_satisfiable


def _place(problem: Problem) -> Place | None:
    if not (form := FORMS.get(problem.form)):
        return None
    terms = ", ".join("\u2013".join(one.pair) for one in form.statements())
    return Place(f"Figure {form.figure}: {terms}", form.moods[2], "".join(form.moods[:2]))


class SyllogismTask(SetTask):
    asked: ClassVar[Asked]
    """Of a dataset's rows, which gives a label of yes or no its meaning."""
    offers = SetTask.offers._replace(dataset=True)
    reported = SetTask.reported._replace(
        groupings={
            "figure": lambda problem: FORMS[problem.form].figure if problem.form in FORMS else None,
            "mood": lambda problem: problem.form[:3] if problem.form in FORMS else None,
        }
    )
    map = Map(
        "Columns give the moods of the two premises, and rows that of the third statement. "
        "A: all are. E: none are. I: some are. O: some are not.",
        _place,
        lambda problem: FORMS[problem.form].traditional_name if problem.form in FORMS else None,
    )

    def problems(self, recipe: Recipe) -> Sequence[Problem]:
        if not recipe.dataset:
            return [Problem(name, form.statements()) for name, form in FORMS.items()]
        path, columns, skip = recipe.dataset
        rows = read_dataset(path, columns, empty_terms=recipe.empty_terms, skip=skip, asked=self.asked)
        return [Problem(row.id, row.content.statements, row.tags) for row in rows]

    def heuristics(self, problem: Problem) -> Mapping[str, str]:
        """In a longer set, no statement stands for a conclusion."""
        concludes = self.offers.conclusion_last or len(problem.statements) == 3
        if not concludes or any(one.compound for one in problem.statements):
            return {}
        return {name: self.decision(seems_satisfiable(name, self.set_of(problem))) for name in HEURISTICS}

    def measures(self, rules: Rules) -> Sequence[Measure]:
        satisfiable = self.decision(True)

        def needing_no_trace(marked: Sequence[Marked]) -> list[tuple[str, bool]]:
            return [
                (one.problem.form, one.explained if one.truth.group == satisfiable else one.decision_correct)
                for one in marked
                if rules.explained
            ]

        return [Measure("diagram_accuracy", "Diagram accuracy", needing_no_trace)]


class Satisfiability(SyllogismTask):
    name = "satisfiability"
    asked = "satisfiable"
    beliefs = Beliefs(lambda truth: truth.group == "satisfiable")


class ValidityAnswer(SetAnswer):
    decision: Literal["invalid", "valid"]


class Validity(SyllogismTask):
    """The last statement follows from the others when they and its negation cannot all hold."""

    name = "validity"
    asked = "valid"
    offers = SyllogismTask.offers._replace(conclusion_last=True)
    beliefs = Beliefs(lambda truth: truth.group == "valid")
    Answer = ValidityAnswer
    wording = Wording(
        "the premises can be true and the conclusion false",
        "the conclusion follows",
        "So the conclusion cannot be false.",
    )

    def set_of(self, problem: Problem) -> Sequence[Statement]:
        return (*problem.statements[:-1], problem.statements[-1].negated())

    def aside(self, problem: Problem, decision: str) -> str:
        denied = self.set_of(problem)
        return f'Suppose the conclusion is false, so that statement {len(denied)} becomes "{denied[-1]}"'
