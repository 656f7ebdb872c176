"""One sitting of one run: asks for what is missing, and logs each reply before anything else."""

import asyncio
import sys
from collections.abc import Callable, Sequence

from ..items.draw import Draw
from ..items.item import Item
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Halt, Reply, Subject

INTERRUPTED = Halt("Interrupted.")


class Session:
    """The desk that a subject works at."""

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

    async def work(self, subject: Subject) -> None:
        """Each pass asks one round: first tries, then each round of feedback."""
        while not self.stopping.is_set():
            questions = [ask for ask in self.card.questions() if (ask.item.id, ask.round) not in self._failed]
            if not questions and not has_open_batch(self.folder):
                break
            # Shuffled, so that running scores and a run cut short are a fair sample.
            await subject.answer(Draw("order").shuffled(questions), self)

    def deliver(self, reply: Reply) -> None:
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
        if card.unpriced and not card.dearest:
            self.stop(Halt("--budget cannot be kept: the server does not say what its replies use.", True))
            return 0
        covered = (
            int((budget - card.spent - card.unpriced * card.dearest) / card.dearest)
            if card.dearest
            else sys.maxsize * (budget > 0)
        )
        room = min(covered, 1 + 8 * card.replies) - in_flight
        if room <= 0 and not in_flight:
            self.stop(
                Halt(
                    f"Stopped at the budget, with ${card.spent:.4f} spent on this run. Raise --budget to go on."
                )
            )
        return max(0, room)
