"""Looks for one individual by case analysis, and writes a short trace when there can be none.

The search supposes a fact, draws what follows, and on a clash takes back the latest supposition that the
clash rests on. It logs every step; the trace is the part of the log that the final clash rests on.
"""

from collections.abc import Sequence
from heapq import nlargest
from typing import Literal, NamedTuple

from .meaning import Case
from .proofs import Solution, Step
from .statements import Fact

EFFORT = 1_000_000
"""The search gives up after this many operations on sets of cases, which take about half a second."""
_TRIED = 8


class _Entry(NamedTuple):
    """A line of the log."""

    fact: int
    by: int | Literal["suppose", "otherwise"]
    grounds: Sequence[int]
    """The earlier lines that it follows from."""
    suppositions: int
    """Those that it rests on, as a bit for each depth."""


class Search:
    """A fact is a number, whose lowest bit is `member`. A set of cases is an integer with a bit for each.

    `lacking[n]` holds the cases that the individual could still be in, and is n facts short of. So a case in
    `lacking[1]` forces a step, and one in `lacking[0]` is a clash.
    """

    def __init__(self, terms: Sequence[str], cases: Sequence[tuple[int, Case]]) -> None:
        """Each case that is ruled out comes with the `by` that cites it. The origin's come first."""
        self._terms = terms
        number: dict[Fact, int] = {(t, m): 2 * i + m for i, t in enumerate(terms) for m in (False, True)}
        self._cases = [(by, [*dict.fromkeys(number[fact] for fact in case)]) for by, case in cases]
        self._having = [0] * len(number)
        self._lacking = [0] * max(4, 1 + max(len(case) for _, case in self._cases))
        for index, (_, case) in enumerate(self._cases):
            if not any(fact ^ 1 in case for fact in case):
                self._lacking[len(case)] |= 1 << index
                for fact in case:
                    self._having[fact] |= 1 << index
        self._effort = 0
        self._log: list[_Entry] = []
        self._known: dict[int, int] = {}  # each fact's line, oldest first

    def run(self) -> Solution | None:
        """A world of one individual, or a trace, or None past the limit of effort."""
        opened: list[tuple[int, int, list[int]]] = []
        while self._effort < EFFORT:
            if not (clash := self._draw_consequences()):
                if not any(self._lacking):
                    return self._individual()
                before = len(self._log), len(self._known), self._lacking
                self._learn(_Entry(self._most_telling(), "suppose", (), 1 << len(opened)))
                opened.append(before)
                continue
            rests_on = self._log[clash[0]].suppositions | self._log[clash[1]].suppositions
            if not rests_on:
                return Solution(False, trace=self._steps_to(clash))
            depth = rests_on.bit_length() - 1
            line, kept, self._lacking = opened[depth]
            del opened[depth:]
            while len(self._known) > kept:
                self._known.popitem()
            self._learn(_Entry(self._log[line].fact ^ 1, "otherwise", clash, rests_on ^ 1 << depth))
        return None

    def run_without_suppositions(self) -> Solution:
        """Short of a clash, the individual is in just the terms that it is forced into, which may be wrong."""
        clash = self._draw_consequences()
        return Solution(False, trace=self._steps_to(clash)) if clash else self._individual()

    def _individual(self) -> Solution:
        inside = [term for index, term in enumerate(self._terms) if 2 * index + 1 in self._known]
        return Solution(True, world=(tuple(inside),))

    def _learn(self, entry: _Entry) -> None:
        self._known[entry.fact] = len(self._log)
        self._log.append(entry)
        self._lacking = self._after(entry.fact, self._lacking)

    def _after(self, fact: int, lacking: list[int]) -> list[int]:
        self._effort += len(lacking)
        nearer = self._having[fact]
        unmoved = ~(nearer | self._having[fact ^ 1])
        return [now & unmoved | above & nearer for now, above in zip(lacking, [*lacking[1:], 0], strict=True)]

    def _draw_consequences(self) -> tuple[int, int] | None:
        """Breadth first, so that a clash is reached by a short route. Gives the two lines that clash."""
        known, wave = self._known, 0
        while not (broken := self._lacking[0]):
            if not (wave := wave & self._lacking[1] or self._lacking[1]):
                return None
            by, case = self._cases[_first(wave)]
            self._learn(self._escape(next(fact for fact in case if fact not in known), by, case))
        by, case = self._cases[_first(broken)]
        latest = max(case, key=known.__getitem__)
        self._log.append(self._escape(latest, by, case))
        return known[latest], len(self._log) - 1

    def _escape(self, fact: int, by: int, case: list[int]) -> _Entry:
        """The rest of the case holds, so this fact does not."""
        grounds, suppositions = [self._known[other] for other in case if other != fact], 0
        for line in grounds:
            suppositions |= self._log[line].suppositions
        return _Entry(fact ^ 1, by, grounds, suppositions)

    def _most_telling(self) -> int:
        """The term that forces most both ways, since a proof has to refute both. The likeliest are tried out."""
        having, known = self._having, self._known
        near, live = self._lacking[2], sum(self._lacking)
        self._effort += len(having)
        promise = {}
        for fact in range(0, len(having), 2):
            if fact not in known and fact + 1 not in known:
                outside, inside = having[fact], having[fact + 1]
                a = 4 * (outside & near).bit_count() + (outside & live).bit_count()
                b = 4 * (inside & near).bit_count() + (inside & live).bit_count()
                if a or b:
                    promise[fact + (b >= a > 0 or not b)] = 8 * a * b + a + b
        likeliest = nlargest(_TRIED, promise, key=promise.__getitem__)
        return max(likeliest, key=lambda fact: self._progress(fact) * self._progress(fact ^ 1))

    def _progress(self, fact: int) -> float:
        """How much nearer to a clash the fact and its consequences would bring things."""
        lacking, drawn = self._after(fact, self._lacking), {fact}
        while lacking[1] and not lacking[0]:
            _, case = self._cases[_first(lacking[1])]
            fact = next(one for one in case if one not in self._known and one not in drawn) ^ 1
            drawn.add(fact)
            lacking = self._after(fact, lacking)
        if lacking[0]:
            return 1000 / len(drawn)  # A clash beats any progress, and the sooner the better.
        return 1 + (lacking[2] & ~self._lacking[2]).bit_count()

    def _steps_to(self, clash: tuple[int, int]) -> tuple[Step, ...]:
        needed = {0, *clash}  # The first line says who the individual is.
        for line in reversed(range(len(self._log))):
            if line in needed:
                needed.update(self._log[line].grounds)
        entries = (self._log[line] for line in sorted(needed))
        return tuple(Step(self._terms[fact >> 1], bool(fact & 1), by) for fact, by, _, _ in entries)


def _first(cases: int) -> int:
    return (cases & -cases).bit_length() - 1
