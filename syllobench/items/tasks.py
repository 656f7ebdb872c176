"""The questions that can be asked. A new task is one entry in TASKS."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..logic import FORMS, Statement
from .chains import chain_problems
from .problem import Problem

if TYPE_CHECKING:
    from .spec import ItemSpec


class Task(NamedTuple):
    name: str
    problems: Callable[["ItemSpec"], Sequence[Problem]]
    when_satisfiable: str = "satisfiable"
    when_unsatisfiable: str = "unsatisfiable"
    negates_last: bool = False

    def claims(self, statements: Sequence[Statement]) -> tuple[Statement, ...]:
        """The set whose satisfiability settles the question."""
        if self.negates_last:
            return (*statements[:-1], statements[-1].negated())
        return tuple(statements)

    def decide(self, word: str) -> str | None:
        stated = {self.when_satisfiable: True, self.when_unsatisfiable: False}.get(word.removeprefix("not "))
        return None if stated is None else self.decision(stated != word.startswith("not "))

    def decision(self, satisfiable: bool) -> str:
        return self.when_satisfiable if satisfiable else self.when_unsatisfiable


def _forms(_: "ItemSpec") -> list[Problem]:
    return [Problem(name, form.statements()) for name, form in FORMS.items()]


def _chains(spec: "ItemSpec") -> list[Problem]:
    return [
        problem
        for length in spec.lengths
        for problem in chain_problems(length, spec.distractors, spec.draw("chains", length))
    ]


TASKS = {
    task.name: task
    for task in (
        Task("satisfiability", _forms),
        Task("validity", _forms, when_satisfiable="invalid", when_unsatisfiable="valid", negates_last=True),
        Task("chain", _chains),
    )
}
