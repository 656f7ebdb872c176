"""Any Python callable as a subject."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence

from .protocol import Halt, Question, Reply, RunControl

Function = Callable[[str], str | Awaitable[str]]
"""From a prompt to the text of the reply."""

_FAILURES_IN_A_ROW = 8


class FunctionSubject:
    def __init__(self, function: Function, concurrency: int) -> None:
        self._function = function
        self._concurrency = concurrency
        self._failures = 0

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        waiting = iter(questions)
        async with asyncio.TaskGroup() as group:
            for _ in range(self._concurrency):
                group.create_task(self._work(waiting, run))

    async def _work(self, waiting: Iterator[Question], run: RunControl) -> None:
        while not run.stopping.is_set() and (question := next(waiting, None)):
            reply, began = Reply(id=question.item.id, round=question.round), time.monotonic()
            try:
                reply.text = await self._call(
                    "\n\n".join(message["content"] for message in question.messages)
                )
                self._failures = 0
            except Exception as error:  # The caller's fault, not the model's: the item stays missing.
                reply.error = f"{type(error).__name__}: {error}"
                self._failures += 1
                if self._failures >= _FAILURES_IN_A_ROW:
                    run.stop(Halt(f"The function keeps failing with {reply.error}", misconfigured=True))
            reply.latency = round(time.monotonic() - began, 3)
            run.deliver(reply)

    async def _call(self, prompt: str) -> str:
        # A blocking function must not hold up the loop; an async one only makes its coroutine there.
        text = await asyncio.to_thread(self._function, prompt)
        if inspect.isawaitable(text):
            text = await text
        if not isinstance(text, str):
            raise TypeError(f"it returned {type(text).__name__}, not the text of a reply")
        return text
