"""What a subject is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ..items.item import Item

if TYPE_CHECKING:
    import asyncio


class Question(NamedTuple):
    item: Item
    history: tuple[tuple[str, str], ...] = ()
    """Each earlier reply with the feedback on it."""

    @property
    def round(self) -> int:
        return len(self.history)

    @property
    def weight(self) -> int:
        """For budgets, which assume that a reply's cost may grow with the square of the problem's size."""
        return max(1, len(self.item.statements)) ** 2 * (self.round + 1)

    @property
    def messages(self) -> list[dict[str, str]]:
        messages = self.item.messages
        for reply, feedback in self.history:
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": feedback}]
        return messages


Finish = Literal["stop", "length", "refusal"]


@dataclass(slots=True, kw_only=True)
class Reply:
    """One line of a run's log. With an `error` it records a failure, which is never scored."""

    id: str
    round: int = 0
    feedback: str | None = None
    """What the model was told before this try."""
    text: str = ""
    reasoning: str | None = None
    finish: Finish = "stop"
    model: str | None = None
    provider: str | None = None
    """Who served it, where a router says."""
    service_tier: str | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    cost_at_most: float | None = None
    """The most that the cap allowed, for a try that may have been billed and did not say for what."""
    latency: float | None = None
    tries: int = 1
    """This try, and those just before it that have no line of their own."""
    tools: str | None = None
    """The tools that the server ran for the model."""
    at: int | None = None
    """When it was logged, in seconds since 1970."""
    error: str | None = None
    rejected: bool = False
    """The server refused this prompt, or filtered its reply."""
    cause: str | None = None
    """The name of the row in `blame.TABLE` that ended this try, if one did."""

    @property
    def version(self) -> str | None:
        """Providers differ in precision and templates, so each counts as a version of its own."""
        return " via ".join(filter(None, (self.model, self.provider))) or None


class Halt(NamedTuple):
    """Why a run stops early."""

    reason: str
    misconfigured: bool = False
    outage: bool = False
    """The server is down, so the command's other runs on it would only wait as long again."""


class Hold(NamedTuple):
    """Requests for which a budget sets money aside."""

    requests: int
    weight: int = 0
    at_most: float | None = 0.0
    """In dollars, where a cap and a price bound their cost."""

    def plus(self, other: "Hold", times: int = 1) -> "Hold":
        at_most = (
            None if self.at_most is None or other.at_most is None else self.at_most + times * other.at_most
        )
        return Hold(self.requests + times * other.requests, self.weight + times * other.weight, at_most)


class RunControl(Protocol):
    """The run, as a subject sees it."""

    folder: Path
    stopping: "asyncio.Event"
    """Once set, start nothing new, deliver what is in flight, and return."""
    retries: int

    @property
    def answered(self) -> bool:
        """The model has replied to something, in this sitting or an earlier one."""

    def deliver(self, reply: Reply) -> None: ...

    def stop(self, halt: Halt) -> None: ...

    def reserve(self, key: str, hold: Hold, live: Question | None = None) -> bool:
        """Sets money aside under a key, if the budget allows it now. Stops the run if it never will.

        `live` is a question that is about to be sent on its own, under its item's id.
        """

    def release(self, key: str) -> None:
        """Once whatever the requests cost has been delivered."""

    async def next_change(self) -> None:
        """Waits until a request ends, or the run stops."""


class Subject(Protocol):
    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        """Delivers one reply or failure for each question, in any order, unless the run stops."""
        ...
