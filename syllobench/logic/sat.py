"""Asks a SAT library whether an individual can exist. It gives no reasons, and no score rests on its worlds."""

from collections.abc import Iterable, Sequence

from .meaning import Case

CONFLICTS = 500_000
"""The dead ends that the library may meet on one set of statements."""


class TooHard(ValueError):
    """The statements could not be decided within the limit."""


class Decider:
    """Holds the cases that nobody is in. More can be added between questions."""

    def __init__(self, terms: Sequence[str], cases: Iterable[Case], *, patient: bool = False) -> None:
        """`patient` lifts the limit on dead ends."""
        from pysat.solvers import Minisat22  # type: ignore[import-untyped]

        self._terms, self._patient = terms, patient
        self._number = {term: number for number, term in enumerate(terms, 1)}
        self._switch = len(terms)
        self._library = Minisat22()
        for case in cases:
            self.rule_out(case)

    def rule_out(self, case: Case) -> None:
        self._library.add_clause(self._clause(case))

    def individual(self, outside: Sequence[Case] = ()) -> tuple[str, ...] | None:
        """The terms of someone who is in none of these cases either, if there can be anyone."""
        self._switch += 1  # A variable of its own turns these cases on for this question alone.
        for case in outside:
            self._library.add_clause([-self._switch, *self._clause(case)])
        if not self._patient:
            self._library.conf_budget(max(1, CONFLICTS - self._library.accum_stats()["conflicts"]))
        possible = self._library.solve_limited([self._switch] if outside else [])
        if possible is None:
            raise TooHard(f"These statements are too hard to decide: the search met {CONFLICTS:,} dead ends.")
        if not possible:
            return None
        # The library leaves out the last terms when no case mentions them.
        signs = self._library.get_model()
        return tuple([term for term, sign in zip(self._terms, signs, strict=False) if sign > 0])

    def _clause(self, case: Case) -> list[int]:
        return [-self._number[term] if member else self._number[term] for term, member in case]
