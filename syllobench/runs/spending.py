"""What a run's replies have used and cost."""

from ..subjects.protocol import Reply


class Spending:
    def __init__(self) -> None:
        self.replies = self.unpriced = self.input_tokens = self.output_tokens = 0
        self.spent = self.dearest = 0.0
        self.last_reply_at: int | None = None

    @property
    def cost(self) -> float | None:
        """In dollars; unknown if any reply's is."""
        return None if self.unpriced else self.spent

    def add(self, reply: Reply) -> None:
        if reply.error and reply.output_tokens is None:
            return
        self.replies += 1
        self.last_reply_at = reply.at or self.last_reply_at
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        self.unpriced += reply.cost is None
        self.spent += reply.cost or 0.0
        self.dearest = max(self.dearest, reply.cost or 0.0)
