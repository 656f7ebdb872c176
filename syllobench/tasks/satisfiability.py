"""Can the statements all be true together?"""

from collections.abc import Mapping
from typing import Literal

from .parts import Beliefs
from .problem import Problem
from .sets import SetAnswer
from .syllogisms import SyllogismTask


class SatisfiabilityAnswer(SetAnswer):
    decision: Literal["satisfiable", "unsatisfiable"]


class Satisfiability(SyllogismTask):
    name = "satisfiability"
    asked = "satisfiable"
    beliefs = Beliefs(lambda truth: truth.group == "satisfiable")
    Answer = SatisfiabilityAnswer

    def heuristics(self, problem: Problem) -> Mapping[str, str]:
        """Only in a syllogism does the last statement stand for a conclusion."""
        return self.shortcuts(problem) if len(problem.statements) == 3 else {}
