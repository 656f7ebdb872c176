"""Chooses and orders the problems of training items, so that a reward teaches reasoning and not a fixed table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..tasks import Problem, Rules, Tag, Task
from ..tasks.shortcuts import Table
from .item import Cell
from .surfaces import TRAINING

_ONE_FOR_A_TABLE_IN = 4
"""Some problems that a table explains are kept: they are where a weak model earns its first rewards."""


class Curriculum(NamedTuple):
    task: Task
    rules: Rules
    problems: Sequence[Problem]
    draw: Draw
    same_answers: bool
    """Whether a cell gives way to one with the same kind of answer, where that can be."""

    def arrange(self, cells: Sequence[Cell], repeats: int) -> list[Cell]:
        """As many cells, smallest first. Any that would take a table past its share give way to others."""
        arranged = []
        for size in sorted({self._size(cell.problem) for cell in cells}):
            alike = self.draw.shuffled([cell for cell in cells if self._size(cell.problem) == size])
            arranged += self.draw.shuffled(self._within_share(alike, repeats))
        return arranged

    def _within_share(self, cells: Sequence[Cell], repeats: int) -> list[Cell]:
        """The cells that take the place of others get further sets of terms."""
        size, most = self._size(cells[0].problem), len(cells) // _ONE_FOR_A_TABLE_IN
        problems = [problem for problem in self.problems if self._size(problem) == size]
        tables = {problem.form: self.task.tables(problem, self.rules) for problem in problems}
        earned: Counter[Table] = Counter()

        def admit(problem: Problem) -> bool:
            fits = all(earned[table] < most for table in tables[problem.form])
            if fits:
                earned.update(tables[problem.form])
            return fits

        def others(candidates: Sequence[Problem], wanted: int) -> Iterator[Cell]:
            while wanted and candidates:
                repeat = next(further)
                admitted: list[Problem] = []
                for problem in self.draw.shuffled(candidates):
                    if len(admitted) < wanted and admit(problem):
                        admitted.append(problem)
                yield from (Cell(repeat, TRAINING, None, problem) for problem in admitted)
                candidates, wanted = admitted, wanted - len(admitted)

        further = count(repeats)
        kept = [cell for cell in cells if admit(cell.problem)]
        if self.same_answers:
            for answer, wanted in (self._answers(cells) - self._answers(kept)).items():
                kept += others([one for one in problems if self._answer(one) == answer], wanted)
        kept += others(problems, len(cells) - len(kept))
        if len(kept) < len(cells):
            raise UsageError("A fixed table explains too many of these problems to train on them.")
        return kept

    def _size(self, problem: Problem) -> Tag:
        return problem.tags[self.task.scale.tag] if self.task.scale else 0

    def _answer(self, problem: Problem) -> str:
        return self.task.truth(problem, self.rules).group

    def _answers(self, cells: Sequence[Cell]) -> Counter[str]:
        return Counter([self._answer(cell.problem) for cell in cells])
