"""Chooses and orders the problems of training items, so that a reward teaches reasoning and not a fixed table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..tasks import Problem, Rules, Tag, Task
from ..tasks.tables import Table

_ONE_FOR_A_TABLE_IN = 4
"""Some problems that a table explains are kept: they are where a weak model earns its first rewards."""


class Lesson(NamedTuple):
    repeat: int
    """Which set of terms it gets."""
    problem: Problem


class Curriculum(NamedTuple):
    task: Task
    rules: Rules
    problems: Sequence[Problem]
    draw: Draw
    same_answers: bool
    """Whether a lesson gives way to one with the same kind of answer, where that can be."""

    def arrange(self, lessons: Sequence[Lesson], repeats: int) -> list[Lesson]:
        """As many lessons, smallest first. Any that would take a table past its share give way to others."""
        arranged = []
        for size in sorted({self._size(lesson.problem) for lesson in lessons}):
            alike = self.draw.shuffled([lesson for lesson in lessons if self._size(lesson.problem) == size])
            arranged += self.draw.shuffled(self._within_share(alike, repeats))
        return arranged

    def _within_share(self, lessons: Sequence[Lesson], repeats: int) -> list[Lesson]:
        """The lessons that take the place of others get further sets of terms."""
        size, most = self._size(lessons[0].problem), len(lessons) // _ONE_FOR_A_TABLE_IN
        problems = [problem for problem in self.problems if self._size(problem) == size]
        tables = {problem.form: self.task.tables(problem, self.rules) for problem in problems}
        earned: Counter[Table] = Counter()

        def admit(problem: Problem) -> bool:
            fits = all(earned[table] < most for table in tables[problem.form])
            if fits:
                earned.update(tables[problem.form])
            return fits

        def others(candidates: Sequence[Problem], wanted: int) -> Iterator[Lesson]:
            while wanted and candidates:
                repeat = next(further)
                admitted: list[Problem] = []
                for problem in self.draw.shuffled(candidates):
                    if len(admitted) < wanted and admit(problem):
                        admitted.append(problem)
                yield from (Lesson(repeat, problem) for problem in admitted)
                candidates, wanted = admitted, wanted - len(admitted)

        further = count(repeats)
        kept = [lesson for lesson in lessons if admit(lesson.problem)]
        if self.same_answers:
            for answer, wanted in (self._answers(lessons) - self._answers(kept)).items():
                kept += others([one for one in problems if self._answer(one) == answer], wanted)
        kept += others(problems, len(lessons) - len(kept))
        if len(kept) < len(lessons):
            raise UsageError("A fixed table explains too many of these problems to train on them.")
        return kept

    def _size(self, problem: Problem) -> Tag:
        return problem.tags[self.task.scale.tag] if self.task.scale else 0

    def _answer(self, problem: Problem) -> str:
        return self.task.truth(problem, self.rules).group

    def _answers(self, lessons: Sequence[Lesson]) -> Counter[str]:
        return Counter([self._answer(lesson.problem) for lesson in lessons])
