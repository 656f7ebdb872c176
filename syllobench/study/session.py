"""One sitting of one run: asks for what is missing, and logs each reply before anything else."""

import asyncio
import sys
from collections.abc import Callable, Sequence

from ..items.item import Item
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Halt, Reply, Subject
from .schedule import Enough, Schedule

INTERRUPTED = Halt("Interrupted.")


class Session:
    """The run that a subject works for."""

    def __init__(self, writer: Writer, items: Sequence[Item]) -> None:
        self._writer = writer
        self.budget: float | None = None
        self._failed: set[tuple[str, int]] = set()
        self.card = Scorecard(writer.run, items)
        self.folder = writer.run.folder
        self.stopping = asyncio.Event()
        self.halt: Halt | None = None
        self.last_error: Reply | None = None
        self.retries = 0
        self.abandon: Callable[[], object] = lambda: None
        """Drops the requests in flight."""

    async def work(self, subject: Subject, schedule: Schedule) -> None:
        """Each pass asks what the schedule picks of what is due: first tries, then each round of feedback."""
        while not self.stopping.is_set():
            questions = [
                ask for ask in self.card.agenda.questions() if (ask.item.id, ask.round) not in self._failed
            ]
            if not questions and not has_open_batch(self.folder):
                break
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
            self.last_error = reply
        else:
            self._failed.discard((reply.id, reply.round))

    def stop(self, halt: Halt) -> None:
        self.halt = self.halt or halt
        self.stopping.set()

    def affordable(self, in_flight: int) -> int:
        """An open or unpriced request is reckoned as the dearest so far, and trust grows with each reply."""
        card, budget = self.card, self.budget
        if budget is None:
            return sys.maxsize
        if card.spending.unpriced and not card.spending.dearest:
            self.stop(Halt("--budget cannot be kept: the server does not say what its replies use.", True))
            return 0
        covered = (
            int(
                (budget - card.spending.spent - card.spending.unpriced * card.spending.dearest)
                / card.spending.dearest
            )
            if card.spending.dearest
            else sys.maxsize * (budget > 0)
        )
        room = min(covered, 1 + 8 * card.spending.replies) - in_flight
        if room <= 0 and not in_flight:
            self.stop(
                Halt(
                    f"Stopped at the budget, with ${card.spending.spent:.4f} spent on this run. "
                    "Raise --budget to go on."
                )
            )
        return max(0, room)
