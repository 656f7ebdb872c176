"""Tells a fault of one item from a fault that every item would meet."""

from math import inf

from .. import blame
from ..blame import Next, RequestFault
from ..protocol import Question, Reply, RunControl
from .retries import Retries

REJECTED_IN_A_ROW = 10
_FAILED_IN_A_ROW = 4
_CUT_FROM_THE_START = 32
_ABOUT_NO_ITEM = (blame.THROTTLED, blame.UNREACHABLE)


class Triage:
    def __init__(self, retries: Retries, run: RunControl) -> None:
        self._retries = retries
        self._run = run
        self._rejected: dict[int, tuple[Question, RequestFault]] = {}
        self._streak_start = inf
        self._failed = self._successes_then = 0

    def is_general(
        self, place: int, question: Question, fault: RequestFault, began: float, successes_before: int
    ) -> bool:
        """For the fault that ended a question, at `place` in the order of sending. Its last try `began` then."""
        cause, successes = fault.cause, self._retries.successes
        if cause.then is Next.REJECT:
            about_prompt = cause in (blame.FILTERED, blame.TOO_LONG) and successes
            return not about_prompt and self._is_streak(place, question, fault)
        # Items that always fail linger, fill every slot and end together, which is no outage.
        telling = successes == successes_before or cause in _ABOUT_NO_ITEM
        self._failed = telling + (self._failed if successes == self._successes_then else 0)
        self._successes_then = successes
        if cause is blame.REPLY_CUT:
            return not successes and self._failed >= _CUT_FROM_THE_START
        stray = cause in blame.STRAY and successes
        if cause.then in (Next.STOP, Next.REFUSE) and not stray:
            return True
        # Refusals slow the pace to a few tries a minute, so the others' last tries are not waited for.
        shut = cause is blame.THROTTLED and self._retries.down
        failed = len(self._retries.failing) if shut else self._failed
        # Failures come back sooner than replies, so an older request may yet show that the server is well.
        return failed >= _FAILED_IN_A_ROW and not self._retries.connection.busy_since(began)

    def _is_streak(self, place: int, question: Question, fault: RequestFault) -> bool:
        """Rejections come back sooner than replies, so they are counted in order of sending."""
        self._rejected[place] = question, fault
        first = last = place
        while first - 1 in self._rejected:
            first -= 1
        while last + 1 in self._rejected:
            last += 1
        if last - first + 1 >= REJECTED_IN_A_ROW:
            self._streak_start = min(first, self._streak_start)
        return self._streak_start < inf

    def withdraw_rejections(self) -> None:
        """Those of a streak, and after it, are no evidence about their prompts."""
        for place, (question, fault) in self._rejected.items():
            if place >= self._streak_start:
                self._run.deliver(Reply(id=question.item.id, round=question.round, error=str(fault)))
