"""One sitting of one run: asks for what is missing, and logs each reply before anything else."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..draw import Draw
from ..items.item import Item
from ..runs.budget import Budget
from ..runs.in_flight import InFlight, abandoned, forget
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Halt, Hold, Question, Reply, Subject

INTERRUPTED = Halt("Interrupted.")


class Enough(NamedTuple):
    """The run ends here on purpose, and is complete without the items that it has not asked."""

    reason: str


Schedule = Callable[[Scorecard, Sequence[Question]], Sequence[Question] | Enough]
"""Picks what to ask next, given the scores so far and what is due."""
GiveUp = Callable[[Scorecard], Halt | None]
"""Called after each reply. It can stop a run that is no longer worth its cost."""


def everything(_: Scorecard, due: Sequence[Question]) -> Sequence[Question]:
    """Shuffled, so that running scores and a run cut short are a fair sample."""
    return Draw("order").shuffled(due)


class Session:
    """The run that a subject works for."""

    def __init__(
        self, writer: Writer, card: Scorecard, budget: Budget, give_up: GiveUp | None = None
    ) -> None:
        self._writer = writer
        self._budget = budget
        self._give_up = give_up
        self._failed: set[tuple[str, int]] = set()
        self.card = card
        self.spending = card.spending
        self.folder = writer.run.folder
        self.account = budget.join(card.spending, self.folder)
        self.stopping = asyncio.Event()
        self.halt: Halt | None = None
        self.retries = 0
        self.abandon: Callable[[], object] = lambda: None
        """Drops the requests in flight."""
        for reply in abandoned(self.folder):
            writer.append(reply)
            card.add(reply)
        forget(self.folder)

    @property
    def answered(self) -> bool:
        return self.card.answered > 0

    async def work(
        self, subject: Subject, schedule: Schedule, grow: Callable[[Scorecard], Sequence[Item]] | None
    ) -> None:
        self._in_flight = InFlight(self.folder)
        try:
            while not (self.stopping.is_set() or self.card.void) and await self._ask(subject, schedule, grow):
                pass
        finally:
            self._in_flight.close()
            self.account.working = False
            self.account.reopen()
            self._budget.changed.set()

    async def _ask(
        self, subject: Subject, schedule: Schedule, grow: Callable[[Scorecard], Sequence[Item]] | None
    ) -> bool:
        """One pass over what the schedule picks of what is due. Says whether there may be more."""
        due = [ask for ask in self.card.agenda.questions() if (ask.item.id, ask.round) not in self._failed]
        if not due and not has_open_batch(self.folder):
            # In a thread, since large problems take seconds to make, and other runs share the loop.
            if not (grow and (more := await asyncio.to_thread(grow, self.card))):
                return False
            self._writer.extend(more)
            self.card.extend(more)
        elif isinstance(picked := schedule(self.card, due), Enough):
            self._writer.end_early(picked.reason)
            self.card.drop_unasked()
            return False
        else:
            await subject.answer(picked, self)
        return True

    def deliver(self, reply: Reply) -> None:
        if reply.round and (question := self.card.agenda.question(reply.id)) and question.history:
            reply.feedback = question.history[-1][1]
        self._writer.append(reply)
        self.card.add(reply)
        if reply.error:
            self._failed.add((reply.id, reply.round))
        if self.card.void:
            self.stop(Halt(self.card.void))
        elif self._give_up and (halt := self._give_up(self.card)):
            self.stop(halt)

    def stop(self, halt: Halt) -> None:
        self.halt = self.halt or halt
        self.stopping.set()
        self._budget.changed.set()

    def reserve(self, key: str, hold: Hold, live: Question | None = None) -> bool:
        allowed = self._budget.allows(self.account, hold)
        if isinstance(allowed, Halt):
            self.stop(allowed)
        if allowed is not True:
            return False
        if self._budget.is_limited:
            self.account.add(key, hold, live=live is not None)
        if live:
            self._in_flight.begin(live, hold.at_most)
        return True

    def release(self, key: str) -> None:
        self._in_flight.end(key)
        self.account.remove(key)
        self._budget.changed.set()

    async def next_change(self) -> None:
        if not self.stopping.is_set():
            self._budget.changed.clear()
            await self._budget.changed.wait()
