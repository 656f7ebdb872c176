"""What a run's requests have used and cost."""

from ..subjects.blame import may_be_billed
from ..subjects.protocol import Reply


class Spending:
    def __init__(self) -> None:
        self.replies = self.unpriced = self.input_tokens = self.output_tokens = 0
        self.estimated_tries = 0
        """Tries that ended in a fault, the server's or the model's, and may have been billed without giving usage."""
        self.spent = self.dearest = self.slowest = 0.0
        self._weight = self._unbounded = 0
        self._squares = self._bounded = 0.0

    @property
    def cost(self) -> float | None:
        """In dollars; unknown if any reply's is."""
        return None if self.unpriced else self.spent

    @property
    def priced(self) -> int:
        return self.replies - self.unpriced

    @property
    def mean(self) -> float:
        return self.spent / max(1, self.priced)

    @property
    def weighted_mean(self) -> float:
        """The cost of the reply that a dollar picked at random went to."""
        return self._squares / (self.spent or 1)

    @property
    def mean_weight(self) -> float:
        """Of the questions whose replies have a price."""
        return self._weight / max(1, self.priced)

    @property
    def estimated(self) -> float:
        """Dollars for `estimated_tries`, each at the mean reply's cost. It is no part of `spent`."""
        return self.estimated_tries * self.mean

    @property
    def reckoned(self) -> float:
        """What a budget counts. A try of unknown cost counts as the most that its cap allowed, or as the mean."""
        return self.spent + self._bounded + self._unbounded * self.mean

    def add(self, reply: Reply, weight: int = 1) -> None:
        if not may_be_billed(reply):
            return
        if unstated := (reply.error or reply.cause) and not (reply.output_tokens or reply.cost):
            self.estimated_tries += 1
        else:
            self.replies += 1
            self.unpriced += reply.cost is None
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        if unstated or reply.cost is None:
            self._bounded += reply.cost_at_most or 0
            self._unbounded += reply.cost_at_most is None
        else:
            self.spent += reply.cost
            self._squares += reply.cost**2
            self._weight += weight
            self.dearest = max(self.dearest, reply.cost)
            self.slowest = max(self.slowest, reply.latency or 0)
