"""Subjects that need no network. A new one is one entry in BUILTINS."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..items.draw import Draw
from ..items.item import Item
from ..logic import RELATIONS, Link, realise, terms_of
from .answers import copied_diagram, copied_world, correct_reply, write_reply
from .heuristics import HEURISTICS, seems_satisfiable
from .protocol import Question, Reply, RunControl


class Builtin(NamedTuple):
    reply: Callable[[Item], str]
    version: str | None = None

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        for question in questions:
            if run.stopping.is_set():
                return
            item = question.item
            reply = Reply(
                id=item.id, round=question.round, text=self.reply(item), model=self.version, cost=0.0
            )
            run.deliver(reply)
            await asyncio.sleep(0)


def _copy(item: Item) -> str:
    return write_reply(item, True, diagram=copied_diagram(item.claims), world=copied_world(item.claims))


def _random(item: Item) -> str:
    draw, terms = Draw("builtin/random", item.id), terms_of(item.statements)
    diagram = [Link(a, b, draw.choice(RELATIONS)) for _, a, b in item.statements]
    world = tuple(tuple(term for term in terms if draw.below(2)) for _ in terms)
    return write_reply(item, bool(draw.below(2)), diagram=diagram, world=world)


def _heuristic(name: str, item: Item) -> str:
    return write_reply(item, seems_satisfiable(name, item.claims))


def _drawn(item: Item, satisfiable: bool, diagram: Sequence[Link]) -> str:
    """A reply from a subject that can only draw. Asked for individuals, it gets those of its drawing."""
    world = realise(diagram) if diagram and item.rules.explain == "individuals" else None
    return write_reply(item, satisfiable, diagram=diagram, world=world)


def _sphere(item: Item) -> str:
    from ..spheres import place

    diagram = place(item.claims, Draw("builtin/sphere", item.id).below(2**32))
    return _drawn(item, diagram is not None, diagram or ())


def euler_net(checkpoint: Path) -> Builtin:
    from ..paper.euler.reasoner import Reasoner

    reasoner = Reasoner(checkpoint)
    return Builtin(lambda item: _drawn(item, *reasoner.decide(item.claims)), f"euler-{reasoner.digest}")


BUILTINS = {
    "builtin/solver": Builtin(correct_reply),
    "builtin/majority": Builtin(lambda item: write_reply(item, True)),
    "builtin/copy": Builtin(_copy),
    "builtin/random": Builtin(_random),
    "builtin/sphere": Builtin(_sphere),
    **{f"builtin/{name}": Builtin(partial(_heuristic, name)) for name in HEURISTICS},
}
