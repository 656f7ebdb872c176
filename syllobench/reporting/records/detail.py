"""What one item shows, on the page and in the terminal: each reply, what it claims, and a correct answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...evidence import Flaw, View
from ...items.item import Item
from ...items.prompts import feedback_prompt
from ...logic import Statement
from ...scoring.judge import Outcome, Verdict
from ...scoring.scorecard import Scorecard
from ...subjects.protocol import Reply
from ...tasks import Claim, Rules

_OUTCOME_NAMES: dict[Outcome, str] = {
    "right_explained": "Right, and explained",
    "right_unexplained": "Right, for a wrong reason",
    "wrong_explained": "Wrong, though explained",
    "wrong_unexplained": "Wrong",
    "unreadable": "Unreadable",
    "missing": "Missing",
}
_DECISION_NAMES: dict[Outcome, str] = {
    "right_unexplained": "Right",
    "wrong_unexplained": "Wrong",
    "unreadable": "Unreadable",
    "missing": "Missing",
}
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


class Detail(NamedTuple):
    verdict: Verdict
    attempts: list[Attempt]


def outcome_names(rules: Rules) -> dict[Outcome, str]:
    """Those that can happen. Where no reason is asked for, none is wrong."""
    return _OUTCOME_NAMES if rules.explained else _DECISION_NAMES


def details(card: Scorecard, verdicts: Sequence[Verdict]) -> Iterator[Detail]:
    replies: dict[str, list[Reply]] = {verdict.item.id: [] for verdict in verdicts if verdict.answered}
    for reply in card.run.replies():
        # As in scoring, the first reply of each round stands.
        if not reply.error and reply.id in replies and reply.round == len(replies[reply.id]):
            replies[reply.id].append(reply)
    for first in verdicts:
        attempts: list[Attempt] = []
        tries = [first, *card.later.get(first.item.id, ())]
        for reply, verdict in zip(replies.get(first.item.id, ()), tries, strict=False):
            told = reply.feedback
            if attempts and not told:
                told = _NOT_STORED + feedback_prompt(attempts[-1].verdict.reason or "")
            attempts.append(Attempt(reply, verdict, list(_claimed(verdict)), told))
        yield Detail(first, attempts)


def correct_answer(item: Item, *, alone: bool = False) -> tuple[str, list[Shown]]:
    """For an item that is shown `alone`, there is time to search for an explanation."""
    task, problem, rules = item.task, item.problem, item.rules
    claim = (task.reference if alone else task.shown_reference)(problem, rules)
    if not rules.explained:
        return claim.decision, []
    shown = [one for one in _shown(item, claim, claim.decision, ()) if one.view.entries or one.view.remark]
    return claim.decision, shown or [Shown(View("", remark="The run does not hold an explanation of it."))]


def _claimed(verdict: Verdict) -> Iterator[Shown]:
    """The explanation that backs the model's own decision, then one that was scored in its place."""
    item, task, rules = verdict.item, verdict.item.task, verdict.item.rules
    if not (verdict.decision and rules.explained):
        return
    if verdict.explained and len(verdict.claims) == 1:
        yield from _shown(item, verdict.claims[0], verdict.decision, ())
        return
    true = verdict.decision if verdict.decision_correct else verdict.truth.decisions[0]
    scored = task.calls_for(true, rules)
    backed = {task.calls_for(verdict.decision, rules): verdict.decision}
    backed.setdefault(scored, true)
    for field, decision in backed.items():
        checked = [(claim, task.check(item.problem, rules, claim, decision)) for claim in verdict.claims]
        offered = [(claim, flaw) for claim, flaw in checked if not (flaw and flaw.code == "no_explanation")]
        if not offered:
            continue
        # Of several explanations, the one to show is the one that fails.
        claim, flaw = next((pair for pair in offered if pair[1]), offered[0])
        shown = _shown(item, claim, decision, flaw.at if flaw else ())
        if field != scored:
            why = f'Not scored, since the true answer calls for "{scored}". {flaw.reason if flaw else ""}'
            shown[:1] = [one._replace(aside=f"{one.aside} {why}".strip()) for one in shown[:1]]
        yield from shown


def _shown(item: Item, claim: Claim, decision: str, marked: tuple[int, ...]) -> list[Shown]:
    task, problem = item.task, item.problem
    field = task.calls_for(decision, item.rules)
    content = claim.explanations.get(field)
    if content is None:
        return []
    if isinstance(content, Flaw):
        return [Shown(View(field, remark="It is not in the form that was asked for. See the raw reply."))]
    about, aside = task.about(problem, decision), task.aside(problem, decision) or ""
    views = task.answer(item.rules).evidence()[field].views(about, content, marked)
    return [Shown(view, "" if place else aside, about) for place, view in enumerate(views)]
