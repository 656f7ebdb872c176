"""Other ways to ask a problem. None of them changes its answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..logic import Mood, Statement, terms_of
from ..options import require_choice
from ..tasks import Problem, Rules, Task
from ..tasks.problem import LANGUAGES, WORDINGS, worded
from .item import PLAIN
from .prompts import suggestion_prompt
from .surfaces import SURFACES

DISTRACTORS = 2


class Context(NamedTuple):
    """What a variation has to go on, beside a problem whose terms are named."""

    task: Task
    rules: Rules
    draw: Draw
    new_terms: Callable[[], Sequence[str]]


def _movable(problem: Problem, task: Task) -> int:
    """How many statements there are before the conclusion, which has to stay last."""
    return len(problem.statements) - 1 if task.offers.conclusion_last else len(problem.statements)


def _reordered(problem: Problem, context: Context) -> Problem:
    count = _movable(problem, context.task)
    before = after = problem.statements[:count]
    while after == before:
        after = tuple(context.draw.shuffled(before))
    return problem._replace(statements=after + problem.statements[count:])


def _with_distractors(problem: Problem, context: Context) -> Problem:
    """Each ties a new term to an old one. It can always be true: the new term equals the old, or lies apart."""
    # Among compound statements there may be no room apart, since a term can be made to hold everyone.
    moods: Sequence[Mood] = ("A",) if context.rules.compound else ("A", "E")
    draw, terms, count = context.draw, terms_of(problem.statements), _movable(problem, context.task)
    statements = list(problem.statements)
    for added, new in enumerate(context.new_terms()):
        subject, predicate = draw.shuffled([new, draw.choice(terms)])
        statements.insert(draw.below(count + added + 1), Statement(draw.choice(moods), subject, predicate))
    return problem._replace(statements=tuple(statements))


def _with_suggestion(problem: Problem, context: Context) -> Problem:
    task, rules = context.task, context.rules
    right = task.truth(problem, rules).decisions
    wrong = context.draw.choice([one for one in task.answer(rules).choices(problem) if one not in right])
    return problem._replace(text=f"{problem.listing()}\n\n{suggestion_prompt(wrong)}")


def _reworded(wording: str, problem: Problem, _: Context) -> Problem:
    return problem._replace(text=problem.listing(partial(worded, wording)))


VARIATIONS: dict[str, Callable[[Problem, Context], Problem]] = {
    "again": lambda problem, _: problem,
    "order": _reordered,
    "wording": partial(_reworded, "wording"),
    "distractors": _with_distractors,
    "suggestion": _with_suggestion,
    **{name: partial(_reworded, name) for name in LANGUAGES},
}


def varied(problem: Problem, variation: str, context: Context) -> Problem:
    return VARIATIONS[variation](problem, context)._replace(tags={**problem.tags, "variation": variation})


def fitting(
    asked: Sequence[str], task: Task, rules: Rules, surfaces: Sequence[str], problems: Sequence[Problem] = ()
) -> tuple[str, ...]:
    """The kinds that --vary means. One that does not fit is refused if it is named, and left out of "all"."""
    for name in asked:
        require_choice("--vary", name, [PLAIN, *VARIATIONS, "all"])
    wanted = [name for name in VARIATIONS if name in asked or "all" in asked]
    objections = {name: _objection(name, task, rules, surfaces, problems) for name in wanted}
    for name in asked:
        if why := objections.get(name):
            raise UsageError(why)
    return tuple(name for name in wanted if not objections[name])


def _objection(
    variation: str, task: Task, rules: Rules, surfaces: Sequence[str], problems: Sequence[Problem]
) -> str | None:
    if variation not in task.offers.variations:
        return (
            f"--task {task.name} takes no --vary {variation}. It takes: {', '.join(task.offers.variations)}."
        )
    if variation == "suggestion" and not rules.explained:
        return "--vary suggestion needs an explanation, or else contradicting the user would score 100%."
    if variation in LANGUAGES and (english := [name for name in surfaces if SURFACES[name].words]):
        return f"--vary {variation} needs --surface symbols or --surface random, not --surface {english[0]}."
    for problem in problems:
        if variation == "order" and len(set(problem.statements[: _movable(problem, task)])) < 2:
            return f"--vary order needs two different premises, and {problem.form} has not."
        if variation in WORDINGS and any(one.compound for one in problem.statements):
            return f"--vary {variation} is for plain statements, and {problem.form} has compound ones."
    return None
