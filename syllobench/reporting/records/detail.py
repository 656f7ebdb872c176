"""What one item shows, on the page and in the terminal: each reply, what it claims, and a correct answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...evidence import View
from ...items.item import Item
from ...items.prompts import feedback_prompt
from ...logic import Fault, Statement
from ...scoring.judge import Verdict
from ...scoring.scorecard import Scorecard
from ...subjects.protocol import Reply
from ...tasks import Claim

_NOT_STORED = "(This run did not store its feedback. Today it would read as follows.)\n"


class Shown(NamedTuple):
    view: View
    aside: str = ""
    """What a reader must know to follow it."""
    about: Sequence[Statement] = ()
    """The statements that its entries cite, which need not be the item's own."""


class Attempt(NamedTuple):
    reply: Reply
    verdict: Verdict
    shown: list[Shown]
    feedback: str | None
    """What the model was told before this try."""


def scored_replies(card: Scorecard, verdicts: Sequence[Verdict]) -> dict[str, list[Reply]]:
    """Of each item, by round. As in scoring, the first reply of each round stands."""
    replies: dict[str, list[Reply]] = {verdict.item.id: [] for verdict in verdicts if verdict.answered}
    for reply in card.run.replies():
        if not reply.error and reply.id in replies and reply.round == len(replies[reply.id]):
            replies[reply.id].append(reply)
    return replies


def attempts_at(card: Scorecard, verdicts: Sequence[Verdict]) -> Iterator[list[Attempt]]:
    """For each verdict, the tries at its item that have a reply."""
    replies = scored_replies(card, verdicts)
    for first in verdicts:
        attempts: list[Attempt] = []
        tries = [first, *card.later.get(first.item.id, ())]
        for reply, verdict in zip(replies.get(first.item.id, ()), tries, strict=False):
            told = reply.feedback
            if attempts and not told:
                told = _NOT_STORED + feedback_prompt(attempts[-1].verdict.reason or "")
            attempts.append(Attempt(reply, verdict, _claimed(verdict), told))
        yield attempts


def correct_answer(item: Item, *, alone: bool = False) -> tuple[str, list[Shown]]:
    """For an item that is shown `alone`, there is time to search for an explanation."""
    task, problem, rules = item.task, item.problem, item.rules
    claim = (task.reference if alone else task.shown_reference)(problem, rules)
    if not rules.explained:
        return claim.decision, []
    shown = [one for one in _shown(item, claim, claim.decision, ()) if one.view.entries or one.view.remark]
    return claim.decision, shown or [Shown(View("", remark="The run does not hold an explanation of it."))]


def _claimed(verdict: Verdict) -> list[Shown]:
    """The explanation of the model's own decision, then any that proves the true one in spite of it."""
    item, claim, flaw = verdict.item, verdict.claim, verdict.flaw
    if not (claim and item.rules.explained):
        return []
    shown = []
    if not (flaw and flaw.code == "no_explanation"):
        shown += _shown(item, claim, claim.decision, flaw.at if flaw else ())
    true = verdict.truth.decisions[0]
    if verdict.outcome == "wrong_explained" and item.task.calls_for(true, item.rules) != verdict.explanation:
        shown += _shown(item, claim, true, ())
    return shown or list(_given_instead(verdict, claim))


def _given_instead(verdict: Verdict, claim: Claim) -> Iterator[Shown]:
    """The fields that the reply filled, when it left empty the one that its decision calls for."""
    item, aside = verdict.item, f'Its decision calls for "{verdict.explanation}". It gave this instead.'
    for field, kind in item.task.answer(item.rules).evidence().items():
        if (content := claim.explanations.get(field)) and not isinstance(content, Fault):
            yield from (Shown(view, aside) for view in kind.views(item.statements, content, ()))


def _shown(item: Item, claim: Claim, decision: str, marked: tuple[int, ...]) -> list[Shown]:
    task, problem = item.task, item.problem
    field = task.calls_for(decision, item.rules)
    content = claim.explanations.get(field)
    if content is None:
        return []
    if isinstance(content, Fault):
        return [Shown(View(field, remark="It is not in the form that was asked for. See the raw reply."))]
    about, aside = task.about(problem, decision), task.aside(problem, decision) or ""
    views = task.answer(item.rules).evidence()[field].views(about, content, marked)
    return [Shown(view, "" if place else aside, about) for place, view in enumerate(views)]
