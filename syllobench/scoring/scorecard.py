"""A run's verdicts and totals, built up reply by reply: live, or from the log."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import UsageError
from ..items.item import Item
from ..items.prompts import feedback_prompt
from ..runs.store import Run
from ..subjects.protocol import Question, Reply
from .judge import Verdict, judge, unanswered


class Scorecard:
    def __init__(self, run: Run, items: Sequence[Item] | None = None) -> None:
        self.run = run
        self.name = run.name
        self.manifest = run.manifest
        self._items = {item.id: item for item in items or run.items()}
        self._first: dict[str, Verdict] = {}
        self._retry: dict[str, Question] = {}
        self._rejected: set[str] = set()
        self.explained_in_round: dict[str, int] = {}
        """The feedback round that mended each item that was wrong at first."""
        self.answered = self.right = self.explained = 0
        self.replies = self.unpriced = self.input_tokens = self.output_tokens = 0
        self.spent = self.dearest = 0.0
        self.last_reply_at = run.manifest.created.timestamp()
        self.versions: dict[str, int] = {}
        for reply in run.replies():
            if reply.id not in self._items:
                raise UsageError(
                    f"{run.folder} is damaged: it has a reply to {reply.id!r}, which is not an item."
                )
            self.add(reply)

    @classmethod
    def load(cls, folder: Path) -> "Scorecard":
        return cls(Run(folder))

    @property
    def verdicts(self) -> list[Verdict]:
        """Of the first try at each item."""
        return [self._first.get(key) or unanswered(item) for key, item in self._items.items()]

    @property
    def missing(self) -> int:
        return len(self._items) - self.answered

    @property
    def accuracies(self) -> dict[str, float]:
        """Simple and explained accuracy so far; empty until an item is answered."""
        counts = {"simple": self.right, "explained": self.explained} if self.answered else {}
        return {name: count / self.answered for name, count in counts.items()}

    @property
    def cost(self) -> float | None:
        """In dollars; unknown if any reply's is."""
        return None if self.unpriced else self.spent

    @property
    def awaiting_feedback(self) -> dict[str, int]:
        """The round that each item with a further try to come is waiting for."""
        return {key: question.round for key, question in self._retry.items()}

    @property
    def feedback_due(self) -> int:
        return len(self._retry)

    def questions(self) -> list[Question]:
        """What is still to be asked."""
        answered = {key for key, verdict in self._first.items() if verdict.answered}
        due = [Question(item) for key, item in self._items.items() if key not in answered]
        return [ask for ask in (*due, *self._retry.values()) if not self._is_rejected(ask.item.id)]

    def _is_rejected(self, key: str) -> bool:
        """Until the model has answered something, a rejection may be the fault of the settings."""
        return self.answered > 0 and key in self._rejected

    @property
    def finished(self) -> bool:
        """Nothing is left but prompts that the server rejects for good."""
        return not self.questions()

    def add(self, reply: Reply) -> None:
        self._count_usage(reply)
        item = self._items[reply.id]
        first = self._first.get(reply.id)
        question = self._retry.get(reply.id) if first and first.answered else Question(item)
        if question is None or question.round != reply.round:
            return  # Answered before: the first reply stands.
        if reply.rejected:
            self._rejected.add(reply.id)
        else:
            self._rejected.discard(reply.id)
        if reply.error:
            if reply.round == 0:
                self._first[reply.id] = unanswered(
                    item, "rejected" if reply.rejected else "no_reply", reply.error
                )
            return

        if reply.model:
            self.versions[reply.model] = self.versions.get(reply.model, 0) + 1
        verdict = judge(item, reply.text, reply.finish)
        if reply.round == 0:
            self._first[reply.id] = verdict
            self.answered += 1
            self.right += verdict.decision_correct
            self.explained += verdict.explained
        elif verdict.explained:
            self.explained_in_round[reply.id] = reply.round
        if verdict.reason and reply.round < self.manifest.sampling.feedback:
            # Some servers refuse an empty turn.
            turn = (reply.text or "(no reply)", feedback_prompt(verdict.reason))
            self._retry[reply.id] = Question(item, (*question.history, turn))
        else:
            self._retry.pop(reply.id, None)

    def _count_usage(self, reply: Reply) -> None:
        if reply.error and reply.output_tokens is None:
            return
        self.replies += 1
        self.last_reply_at = reply.at or self.last_reply_at
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        self.unpriced += reply.cost is None
        self.spent += reply.cost or 0.0
        self.dearest = max(self.dearest, reply.cost or 0.0)
