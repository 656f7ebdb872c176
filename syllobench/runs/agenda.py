"""What a run has still to ask."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..items.item import Item
from ..subjects.blame import FILTERED, TOO_LARGE, TOO_LONG
from ..subjects.protocol import Question, Reply

_TOO_LONG = (TOO_LONG.name, TOO_LARGE.name)


class Agenda:
    def __init__(self, items: Iterable[Item], *, growing: bool = False) -> None:
        self._growing = growing
        self._due = {item.id: Question(item) for item in items}
        self._rejected: set[str] = set()
        self._failures: dict[str, Reply] = {}
        self._answered = False
        self.grows: Callable[[], bool] = lambda: False
        """Whether the answers so far call for further items."""

    def extend(self, items: Iterable[Item]) -> None:
        self._due |= {item.id: Question(item) for item in items}

    def question(self, key: str) -> Question | None:
        """The try that this item is waiting for."""
        return self._due.get(key)

    def questions(self) -> list[Question]:
        # Until the model has answered something, a rejection may be the fault of the settings.
        return [ask for key, ask in self._due.items() if not (self._answered and key in self._rejected)]

    @property
    def finished(self) -> bool:
        """Nothing is left but prompts that the server rejects for good."""
        return not self.questions() and not self.grows()

    @property
    def awaiting_feedback(self) -> dict[str, int]:
        """The round that each item with a further try to come is waiting for."""
        return {key: ask.round for key, ask in list(self._due.items()) if ask.round}

    @property
    def beyond_reach(self) -> set[str]:
        """The items of a horizon run that have grown too long for the server to take."""
        if not (self._growing and self._answered):
            return set()
        return {key for key, reply in self._failures.items() if reply.cause in _TOO_LONG and not reply.round}

    def failed(self, reply: Reply) -> None:
        """Only a rejection whose reason the server states is for good.

        A prompt that is too long stays due for one more command, so that the user can raise the limit.
        A horizon run is looking for that limit.
        """
        earlier = self._failures.get(reply.id)
        too_long = reply.cause in _TOO_LONG and (self._growing or (earlier and earlier.rejected))
        if reply.rejected and (too_long or reply.cause in (FILTERED.name, None)):
            self._rejected.add(reply.id)
        else:
            self._rejected.discard(reply.id)
        self._failures[reply.id] = replace(reply, text="", reasoning=None)

    def usual_failure(self) -> Reply | None:
        """One of the commonest cause, among the failures of questions that are still unanswered."""
        failures = [reply for key, reply in self._failures.items() if key in self._due]
        causes = Counter(reply.cause for reply in failures)
        return max(failures, key=lambda reply: causes[reply.cause], default=None)

    def reopen(self) -> None:
        """Makes the rejected prompts due again."""
        self._rejected &= self.beyond_reach

    def answered(self, reply: Reply, feedback: str | None) -> None:
        """With `feedback`, the item is due again."""
        self._answered = True
        self._rejected.discard(reply.id)
        self._failures.pop(reply.id, None)
        item, history = self._due.pop(reply.id)
        if feedback:
            if history and reply.feedback:
                history = (*history[:-1], (history[-1][0], reply.feedback))
            # Some servers refuse an empty turn.
            self._due[reply.id] = Question(item, (*history, (reply.text or "(no reply)", feedback)))

    def drop(self, key: str) -> None:
        self._due.pop(key, None)
