"""Worked examples. They are the same for every item, so they say nothing of any, and servers can cache them."""

from collections.abc import Iterator, Set

from ..draw import Draw
from ..errors import UsageError
from ..logic import term_key, terms_of
from ..tasks import Recipe
from .item import Briefing, Item, Message
from .strata import evenly


def worked_examples(briefing: Briefing, recipe: Recipe, shots: int, taken: Set[str]) -> list[Message]:
    """As user and assistant turns. `taken` holds the keys of the terms that the items use."""
    task, rules = briefing.task, briefing.rules
    problems = task.examples(recipe)
    if shots > len(problems):
        raise UsageError(f"--shots is {shots}, and these settings give only {len(problems)} examples.")
    drawn = Draw("examples").shuffled(problems)
    chosen = evenly(drawn, lambda problem: task.truth(problem, rules).group, shots, repeat=True)
    names = (name for name in _invented_nouns() if term_key(name) not in taken)
    messages: list[Message] = []
    # Shuffled, so that the answers do not take turns.
    for problem in Draw("examples", shots).shuffled(chosen):
        name = dict(zip(terms_of(problem.statements), names, strict=False))
        named = problem._replace(statements=tuple(one.renamed(name) for one in problem.statements))
        item = Item("", "", named, briefing, task.example_text(named))
        messages += [*item.messages, {"role": "assistant", "content": _verified_reply(item)}]
    return messages


def _verified_reply(item: Item) -> str:
    task, rules, problem = item.task, item.rules, item.problem
    claim = task.reference(problem, rules)
    if rules.explained and (fault := task.check(problem, rules, claim, claim.decision)):
        raise UsageError(f"No worked example of {problem.form} can be given: {fault.reason}")
    return task.write(claim, rules)


def _invented_nouns() -> Iterator[str]:
    draw, used = Draw("invented nouns"), set()
    while True:
        letters = ("BDFGKLMNPRSTVZ", "aeiou", "bdfgklmnprtvz", "aeiou", "bdgklmnprt", "s")
        if (name := "".join(map(draw.choice, letters))) not in used:
            used.add(name)
            yield name
