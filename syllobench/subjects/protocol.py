"""What a subject is given, and what it gives back."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from ..items.item import Item


class Question(NamedTuple):
    item: Item
    history: tuple[tuple[str, str], ...] = ()
    """Each earlier reply with the feedback on it."""

    @property
    def round(self) -> int:
        return len(self.history)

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
    estimated_cost: float | None = None
    """For a try that may have been billed and gave no usage."""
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


class Flight:
    """What a run has sent and not yet heard back about. The subject keeps it, and the budget reads it."""

    def __init__(self) -> None:
        self.queued = 0
        """In batches."""
        self._starts: list[float] = []

    @property
    def open(self) -> int:
        return len(self._starts)

    @property
    def seconds(self) -> float:
        """How long the open requests have been open, all together."""
        return self.open * time.monotonic() - sum(self._starts)

    def older_than(self, seconds: float) -> int:
        return bisect_left(self._starts, time.monotonic() - seconds)

    def begin(self) -> float:
        self._starts.append(began := time.monotonic())
        return began

    def end(self, began: float) -> None:
        del self._starts[bisect_left(self._starts, began)]


class RunControl(Protocol):
    """The run, as a subject sees it."""

    folder: Path
    stopping: asyncio.Event
    """Once set, start nothing new, deliver what is in flight, and return."""
    retries: int
    flight: Flight

    def deliver(self, reply: Reply) -> None: ...

    def stop(self, halt: Halt) -> None: ...

    def affordable(self, *, batch: bool = False) -> int:
        """How many more questions the budget allows. Stops the run if none ever will be."""
        ...


class Subject(Protocol):
    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        """Delivers one reply or failure for each question, in any order, unless the run stops."""
        ...
