"""Subjects that need no network. Most are a task's own strategies."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..items.item import Item
from ..logic import Link, Statement, shape_of, terms_of
from ..options import require_choice
from ..tasks import TASKS, Claim, SetTask
from .protocol import Question, Reply, RunControl

_SPHERE = "builtin/sphere"


class Builtin(NamedTuple):
    claim: Callable[[Item], Claim]
    version: str | None = None

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        for question in questions:
            if run.stopping.is_set():
                return
            item = question.item
            text = item.task.write(self.claim(item), item.rules)
            run.deliver(Reply(id=item.id, round=question.round, text=text, model=self.version, cost=0.0))
            await asyncio.sleep(0)


def is_remote(model: str) -> bool:
    return not model.startswith(("builtin/", "euler/"))


def builtin_names() -> list[str]:
    return [
        *dict.fromkeys(f"builtin/{name}" for task in TASKS.values() for name in task.strategies()),
        _SPHERE,
    ]


def builtin(model: str) -> Builtin:
    require_choice("built-in model", model, builtin_names())
    if model == _SPHERE:
        return Builtin(_sphere)
    name = model.removeprefix("builtin/")
    strategies = {task: task.strategies() for task in TASKS.values()}

    def claim(item: Item) -> Claim:
        if not (strategy := strategies[item.task].get(name)):
            able = ", ".join(f"builtin/{name}" for name in strategies[item.task])
            raise UsageError(f"{model} does not answer --task {item.task.name}. These do: {able}.")
        return strategy(item.problem, item.rules, lambda: Draw(model, item.id))

    return Builtin(claim)


def euler_net(checkpoint: Path) -> Builtin:
    from ..paper.euler.reasoner import Reasoner

    reasoner = Reasoner(checkpoint)
    return Builtin(lambda item: _drawn(item, reasoner.decide), f"euler-{reasoner.digest}")


def _sphere(item: Item) -> Claim:
    def decide(statements: Sequence[Statement]) -> tuple[bool, Sequence[Link]]:
        diagram, terms = _placed(shape_of(statements)), terms_of(statements)
        return diagram is not None, [Link(terms[int(a)], terms[int(b)], how) for a, b, how in diagram or ()]

    return _drawn(item, decide)


@lru_cache(maxsize=4096)
def _placed(shape: tuple[Statement, ...]) -> tuple[Link, ...] | None:
    """Circles take no notice of names, so every surface and repeat of a form shares one search."""
    from ..spheres import place

    return place(shape, Draw(_SPHERE, *shape).below(2**32))


def _drawn(item: Item, decide: Callable[[Sequence[Statement]], tuple[bool, Sequence[Link]]]) -> Claim:
    if not isinstance(task := item.task, SetTask) or item.rules.compound:
        raise UsageError("A subject that draws circles can only say whether plain statements hold together.")
    return task.drawn(item.rules, *decide(task.set_of(item.problem)))
