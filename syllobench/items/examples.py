"""Worked examples. They are the same for every item, so they say nothing of any, and servers can cache them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from itertools import cycle, islice, zip_longest
from typing import TypeVar

from ..draw import Draw
from ..errors import UsageError
from ..logic import term_key, terms_of
from ..tasks import Problem, Recipe
from .item import Briefing, Item, Message

T = TypeVar("T")


def example_problems(briefing: Briefing, recipe: Recipe, shots: int) -> list[Problem]:
    task, rules = briefing.task, briefing.rules
    problems = task.examples(recipe)
    if shots > len(problems):
        raise UsageError(f"--shots is {shots}, and these settings give only {len(problems)} examples.")
    drawn = Draw("examples").shuffled(problems)
    chosen = evenly(drawn, lambda problem: task.truth(problem, rules).group, shots, repeat=True)
    # Shuffled, so that the answers do not take turns.
    return Draw("examples", shots).shuffled(chosen)


def worked_examples(briefing: Briefing, problems: Sequence[Problem], taken: Set[str]) -> list[Message]:
    """As user and assistant turns. `taken` holds the keys of the terms that the items use."""
    names = (name for name in _invented_nouns() if term_key(name) not in taken)
    messages: list[Message] = []
    for problem in problems:
        name = dict(zip(terms_of(problem.statements), names, strict=False))
        named = problem._replace(statements=tuple(one.renamed(name) for one in problem.statements))
        item = Item("", "", named, briefing, briefing.task.example_text(named))
        if not (reply := item.verified_reply()):
            raise UsageError(
                f"No worked example of {problem.form} can be given: its explanation is at fault."
            )
        messages += [*item.messages, {"role": "assistant", "content": reply}]
    return messages


def _invented_nouns() -> Iterator[str]:
    draw, used = Draw("invented nouns"), set()
    while True:
        letters = ("BDFGKLMNPRSTVZ", "aeiou", "bdfgklmnprtvz", "aeiou", "bdgklmnprt", "s")
        if (name := "".join(map(draw.choice, letters))) not in used:
            used.add(name)
            yield name


def evenly(
    options: Iterable[T], kind: Callable[[T], Hashable], count: int, *, repeat: bool = False
) -> list[T]:
    """One of each kind in turn. A kind that runs out is passed over or, with `repeat`, begun again."""
    kinds: dict[Hashable, list[T]] = {}
    for one in options:
        kinds.setdefault(kind(one), []).append(one)
    turns = zip_longest(*(map(cycle, kinds.values()) if repeat else kinds.values()))
    return list(islice((one for turn in turns for one in turn if one is not None), count))
