"""A run's verdicts and totals, built up reply by reply: live, or from the log."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UsageError
from ..intake.bulk import no_collection
from ..items.item import Item
from ..items.prompts import feedback_prompt
from ..runs.agenda import Agenda
from ..runs.manifest import digest_of
from ..runs.spending import Spending
from ..runs.store import Run
from ..subjects.blame import cut_by_server, why_no_text
from ..subjects.protocol import Reply
from .judge import Verdict, judge, unanswered

if TYPE_CHECKING:
    from ..horizon.search import Climb


class Scorecard:
    @no_collection()
    def __init__(self, run: Run, items: Sequence[Item] | None = None) -> None:
        self.run = run
        self.name = run.name
        self.manifest = run.manifest
        replies: Iterable[Reply] = run.replies()
        if run.manifest.grows_to:
            # In this order, since a run that is still growing stores an item before its reply.
            replies, items = list(replies), run.items()
        self._items = {item.id: item for item in items or run.items()}
        self._cap = run.manifest.sampling.cap()
        self._first: dict[str, Verdict] = {}
        self.agenda = Agenda(self._items.values())
        self.spending = Spending()
        self.later: dict[str, list[Verdict]] = {}
        """The verdicts on an item's further tries, under feedback."""
        self.answered = self.right = self.explained = 0
        self.versions: dict[str, int] = {}
        if run.manifest.grows_to:
            self.extend([])
            self.agenda.grows = lambda: bool((climb := self.climb) and climb.next_sizes())
        for reply in replies:
            if reply.id not in self._items:
                raise UsageError(
                    f"{run.folder} is damaged: it has a reply to {reply.id!r}, which is not an item."
                )
            self.add(reply)
        if run.ended_early:
            self.drop_unasked()

    @classmethod
    def load(cls, folder: Path) -> "Scorecard":
        return cls(Run(folder))

    @property
    def verdicts(self) -> list[Verdict]:
        """Of the first try at each item."""
        return [self._first.get(key) or unanswered(item) for key, item in self._items.items()]

    @property
    def explained_in_round(self) -> dict[str, int]:
        """The feedback round that mended each item that was wrong at first."""
        return {key: len(tries) for key, tries in self.later.items() if tries[-1].explained}

    @property
    def size(self) -> int:
        return len(self._items)

    @property
    def missing(self) -> int:
        return self.size - self.answered

    @property
    def accuracies(self) -> dict[str, float]:
        """Simple and, if it is asked for, explained accuracy so far; empty until an item is answered."""
        counts = {"simple": self.right} | (
            {"explained": self.explained} if self.manifest.rules.explained else {}
        )
        return {name: count / self.answered for name, count in counts.items() if self.answered}

    @property
    def climb(self) -> "Climb | None":
        """Of a horizon run."""
        if not self.manifest.grows_to:
            return None
        from ..horizon.search import Climb

        return Climb(self.verdicts, self.manifest.grows_to)

    def extend(self, items: Sequence[Item]) -> None:
        """The card's manifest, unlike the stored one, describes all the items that the run has grown to."""
        self._items |= {item.id: item for item in items}
        self.agenda.extend(items)
        self.manifest = replace(self.manifest, items=self.size, digest=digest_of([*self._items.values()]))

    def drop_unasked(self) -> None:
        """A run that ended early on purpose consists of the items that it asked."""
        for key in self._items.keys() - self._first.keys():
            del self._items[key]
            self.agenda.drop(key)

    def add(self, reply: Reply) -> None:
        self.spending.add(reply)
        # Logs of format 1 hold a reply that the server cut as if the model had ended it.
        if self.manifest.base_url and (cut := cut_by_server(reply, self._cap)):
            cut.mark(reply)
        question = self.agenda.question(reply.id)
        if question is None or question.round != reply.round:
            return  # Answered before: the first reply stands.
        if reply.error:
            self.agenda.failed(reply)
            if reply.round == 0:
                fault = "rejected" if reply.rejected else "no_reply"
                self._first[reply.id] = unanswered(question.item, fault, reply.error)
            return

        if version := reply.version:
            self.versions[version] = self.versions.get(version, 0) + 1
        verdict = judge(question.item, reply.text, reply.finish)
        if why := why_no_text(reply):
            verdict = verdict._replace(reason=why)
        if reply.round == 0:
            self._first[reply.id] = verdict
            self.answered += 1
            self.right += verdict.decision_correct
            self.explained += verdict.explained
        else:
            self.later.setdefault(reply.id, []).append(verdict)
        reason = verdict.reason if reply.round < self.manifest.sampling.feedback else None
        self.agenda.answered(reply, reason and feedback_prompt(reason))
