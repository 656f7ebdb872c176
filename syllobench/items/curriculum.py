"""Chooses and orders the problems of training items, so that a reward teaches reasoning and not copying."""

from collections.abc import Hashable, Sequence
from itertools import count
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..tasks import Problem, Rules, Tag, Task

_ONE_COPYABLE_IN = 4
"""Some are kept: they are where a weak model earns its first rewards."""


class Lesson(NamedTuple):
    repeat: int
    """Which set of terms it gets."""
    problem: Problem


class Curriculum:
    def __init__(self, task: Task, rules: Rules, problems: Sequence[Problem], draw: Draw) -> None:
        self._task, self._rules, self._problems, self._draw = task, rules, problems, draw
        self._copyable = {problem.form for problem in problems if self._copying_explains(problem)}

    def arrange(self, lessons: Sequence[Lesson], repeats: int, *, same_answers: bool) -> list[Lesson]:
        """As many lessons, smallest first. Surplus copyable ones give way to others under further terms."""
        kinds: dict[Hashable, list[Lesson]] = {}
        for lesson in lessons:
            kinds.setdefault(self._kind(lesson.problem, same_answers), []).append(lesson)
        arranged = []
        for kind, alike in kinds.items():
            copyable = [one for one in alike if one.problem.form in self._copyable]
            kept = self._draw.sample(copyable, min(len(copyable), len(alike) // _ONE_COPYABLE_IN))
            arranged += kept + [one for one in alike if one.problem.form not in self._copyable]
            if surplus := len(copyable) - len(kept):
                harder = [
                    problem
                    for problem in self._problems
                    if problem.form not in self._copyable and self._kind(problem, same_answers) == kind
                ]
                arranged += self._in_turn(harder, surplus, repeats)
        return sorted(self._draw.shuffled(arranged), key=lambda lesson: self._size(lesson.problem))

    def _in_turn(self, problems: Sequence[Problem], wanted: int, first_repeat: int) -> list[Lesson]:
        if not problems:
            raise UsageError("Copying the statements explains too many of these problems to train on them.")
        rounds = (
            Lesson(repeat, one) for repeat in count(first_repeat) for one in self._draw.shuffled(problems)
        )
        return [next(rounds) for _ in range(wanted)]

    def _size(self, problem: Problem) -> Tag:
        return problem.tags[self._task.scale.tag] if self._task.scale else 0

    def _kind(self, problem: Problem, by_answer: bool) -> Hashable:
        return self._size(problem), by_answer and self._task.truth(problem, self._rules).group

    def _copying_explains(self, problem: Problem) -> bool:
        if not (self._rules.explained and (copy := self._task.strategies().get("copy"))):
            return False
        claim = copy(problem, self._rules, lambda: self._draw)
        return self._task.check(problem, self._rules, claim, claim.decision) is None
