"""One sitting of one run: asks for what is missing, and logs each reply before anything else."""

import asyncio
from collections.abc import Callable

from ..runs.budget import Budget
from ..runs.in_flight import InFlight, abandoned, forget
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Halt, Hold, Question, Reply
from .plan import Enough, Plan

INTERRUPTED = Halt("Interrupted.")


class Session:
    """The run that a subject works for."""

    def __init__(self, plan: Plan, writer: Writer, card: Scorecard, budget: Budget) -> None:
        self._plan = plan
        self._writer = writer
        self._budget = budget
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

    async def work(self) -> None:
        self._in_flight = InFlight(self.folder)
        try:
            while not (self.stopping.is_set() or self.card.void) and await self._ask():
                pass
        finally:
            self._in_flight.close()
            self.account.working = False
            self.account.reopen()
            self._budget.changed.set()

    async def _ask(self) -> bool:
        """One pass over what the schedule picks of what is due. Says whether there may be more."""
        plan = self._plan
        assert plan.subject
        due = [ask for ask in self.card.agenda.questions() if (ask.item.id, ask.round) not in self._failed]
        if not due and not has_open_batch(self.folder):
            # In a thread, since large problems take seconds to make, and other runs share the loop.
            if not (plan.grow and (more := await asyncio.to_thread(plan.grow, self.card))):
                return False
            self._writer.extend(more)
            self.card.extend(more)
        elif isinstance(picked := plan.schedule(self.card, due), Enough):
            self._writer.end_early(picked.reason)
            self.card.drop_unasked()
            return False
        else:
            await plan.subject.answer(picked, self)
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
        elif self._plan.give_up and (halt := self._plan.give_up(self.card)):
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
