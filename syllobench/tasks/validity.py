"""Does the last statement follow from the others? It does when they and its negation cannot all hold."""

from collections.abc import Sequence
from typing import Literal

from ..logic import Statement
from .parts import Beliefs
from .problem import Problem
from .sets import SetAnswer, Wording
from .syllogisms import SyllogismTask


class ValidityAnswer(SetAnswer):
    decision: Literal["invalid", "valid"]


class Validity(SyllogismTask):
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
