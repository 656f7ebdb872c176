"""One sitting of one run: asks for what is missing, and logs each reply before anything else."""

import asyncio
from collections.abc import Callable, Sequence

from ..items.item import Item
from ..runs.budget import Budget
from ..runs.spending import Spending
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Flight, Halt, Reply, Subject
from .schedule import Enough, Schedule

INTERRUPTED = Halt("Interrupted.")


class Session:
    """The run that a subject works for."""

    def __init__(self, writer: Writer, card: Scorecard, budget: Budget) -> None:
        self._writer = writer
        self._budget = budget
        self._failed: set[tuple[str, int]] = set()
        self.card = card
        self.folder = writer.run.folder
        self.stopping = asyncio.Event()
        self.halt: Halt | None = None
        self.retries = 0
        self.flight = Flight()
        self.abandon: Callable[[], object] = lambda: None
        """Drops the requests in flight."""
        budget.join(self)

    async def work(
        self, subject: Subject, schedule: Schedule, grow: Callable[[Scorecard], Sequence[Item]] | None
    ) -> None:
        """Each pass asks what the schedule picks of what is due: first tries, then each round of feedback."""
        while not self.stopping.is_set():
            questions = [
                ask for ask in self.card.agenda.questions() if (ask.item.id, ask.round) not in self._failed
            ]
            if not questions and not has_open_batch(self.folder):
                # In a thread, since large problems take seconds to make, and other runs share the loop.
                if not (grow and (more := await asyncio.to_thread(grow, self.card))):
                    break
                self._writer.extend(more)
                self.card.extend(more)
                continue
            picked = schedule(self.card, questions)
            if isinstance(picked, Enough):
                self._writer.end_early(picked.reason)
                self.card.drop_unasked()
                break
            await subject.answer(picked, self)

    def deliver(self, reply: Reply) -> None:
        if reply.round and (question := self.card.agenda.question(reply.id)) and question.history:
            reply.feedback = question.history[-1][1]
        self._writer.append(reply)
        self.card.add(reply)
        if reply.error:
            self._failed.add((reply.id, reply.round))
        else:
            self._failed.discard((reply.id, reply.round))

    def stop(self, halt: Halt) -> None:
        self.halt = self.halt or halt
        self.stopping.set()

    @property
    def spending(self) -> Spending:
        return self.card.spending

    def affordable(self, *, batch: bool = False) -> int:
        allowance = self._budget.allowance(self, batch=batch)
        if isinstance(allowance, Halt):
            self.stop(allowance)
            return 0
        return allowance
