"""What a run's requests have used and cost."""

from ..subjects.protocol import Reply


class Spending:
    def __init__(self) -> None:
        self.replies = self.unpriced = self.input_tokens = self.output_tokens = 0
        self.spent = self.dearest = self.slowest = 0.0
        self.estimated = 0.0
        """Dollars for tries that may have been billed and did not say. It is no part of `spent`."""
        self.estimated_tries = 0
        self.last_reply_at: int | None = None
        self._squares = self._seconds = 0.0

    @property
    def cost(self) -> float | None:
        """In dollars; unknown if any reply's is."""
        return None if self.unpriced else self.spent

    @property
    def reckoned(self) -> float:
        """What a budget counts. A reply of unknown cost is taken to be as dear as any."""
        return self.spent + self.estimated + self.unpriced * self.dearest

    @property
    def tries(self) -> int:
        """Those whose cost is known or estimated."""
        return self.replies - self.unpriced + self.estimated_tries

    @property
    def mean(self) -> float:
        return (self.spent + self.estimated) / max(1, self.tries)

    @property
    def weighted_mean(self) -> float:
        """The cost of the try that a dollar picked at random went to."""
        return self._squares / (self.spent + self.estimated or 1)

    @property
    def per_second(self) -> float:
        """Of one open request."""
        return (self.spent + self.estimated) / self._seconds if self._seconds else 0.0

    def add(self, reply: Reply) -> None:
        if not reply.error:
            self.last_reply_at = reply.at or self.last_reply_at
        if reply.estimated_cost is not None:
            self.estimated_tries += 1
            self.estimated += reply.estimated_cost
        elif not reply.error or reply.output_tokens or reply.cost:
            self.replies += 1
            self.unpriced += reply.cost is None
            self.spent += reply.cost or 0.0
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        if dollars := reply.cost or reply.estimated_cost:
            self.dearest = max(self.dearest, dollars)
            self.slowest = max(self.slowest, reply.latency or 0.0)
            self._squares += dollars**2
            self._seconds += reply.latency or 0.0
