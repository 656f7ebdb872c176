"""Judges one reply: its decision and its explanation, independently."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from ..evidence import Flaw
from ..items.item import Item
from ..logic import Fault
from ..subjects.protocol import Finish
from ..tasks import Claim, Problem, Truth
from .reading import read_reply

Outcome = Literal[
    "right_explained", "right_unexplained", "wrong_explained", "wrong_unexplained", "unreadable", "missing"
]
_OUTCOMES: dict[tuple[bool, bool], Outcome] = {
    (True, True): "right_explained",
    (True, False): "right_unexplained",
    (False, True): "wrong_explained",
    (False, False): "wrong_unexplained",
}
OUTCOMES: tuple[Outcome, ...] = (*_OUTCOMES.values(), "unreadable", "missing")

UNREADABLE = {
    "refusal": "The model refused to answer.",
    "cut_off": "The reply was cut off before its answer was complete.",
    "conflicting_answers": "The reply gives more than one decision.",
    "no_decision": 'The reply has no JSON object with a "decision" that is one of those asked for.',
}


class Verdict(NamedTuple):
    item: Item
    truth: Truth
    outcome: Outcome
    fault: str | None
    reason: str | None
    claims: Sequence[Claim] = ()
    """Each answer that the reply gives, as it was parsed. They agree on the decision."""

    @property
    def answered(self) -> bool:
        return self.outcome != "missing"

    @property
    def decision(self) -> str | None:
        return self.claims[0].decision if self.claims else None

    @property
    def decision_correct(self) -> bool:
        return self.outcome in ("right_explained", "right_unexplained")

    @property
    def explanation_correct(self) -> bool:
        return self.outcome in ("right_explained", "wrong_explained")

    @property
    def explained(self) -> bool:
        """The decision and the explanation are both correct."""
        return self.outcome == "right_explained"

    @property
    def solved(self) -> bool:
        """All that was asked for is correct."""
        return self.explained if self.item.rules.explained else self.decision_correct

    @property
    def problem(self) -> Problem:
        return self.item.problem

    @property
    def version(self) -> Hashable:
        return self.item.version


def judge(item: Item, text: str, finish: Finish = "stop") -> Verdict:
    problem, (task, rules, _, _) = item.problem, item.briefing
    truth, model = task.truth(problem, rules), task.answer(rules)
    decision, stated, unreadable = read_reply(text, lambda written: model.meaning(written, problem), finish)
    if unreadable or decision is None:
        return Verdict(item, truth, "unreadable", unreadable, UNREADABLE[unreadable or "no_decision"])

    right = decision in truth.decisions
    wrong = "" if right else f'The decision "{decision}" is wrong.'
    if not rules.explained:
        fault, reason = (None, None) if right else ("wrong_decision", wrong)
        return Verdict(item, truth, _OUTCOMES[right, False], fault, reason, (Claim(decision),))
    claims = tuple([model.read(decision, one, problem) for one in stated])
    if right:
        flaw = flaw_in(item, claims, decision)
        return Verdict(
            item, truth, _OUTCOMES[True, not flaw], flaw and flaw.code, flaw and flaw.reason, claims
        )

    flaws = [flaw_in(item, claims, true) for true in truth.decisions]
    if not all(flaws):
        shown = task.calls_for(truth.decisions[0], rules)
        reason = f"{wrong} The reply's own {shown} show{'s' * (not shown.endswith('s'))} otherwise."
        return Verdict(item, truth, "wrong_explained", "wrong_decision", reason, claims)
    # The reason is sent as feedback. Among more than two decisions, it must not give away the right one.
    flaw = flaws[0] if len(model.choices(problem)) == 2 else flaw_in(item, claims, decision)
    code, why, _ = flaw or Flaw("wrong_decision", "")
    return Verdict(item, truth, "wrong_unexplained", code, f"{wrong} {why}".strip(), claims)


def solves(item: Item, text: str) -> bool:
    """The `solved` of its verdict. An explanation that holds proves its decision, so no solver is needed."""
    problem, (task, rules, _, _) = item.problem, item.briefing
    if not rules.explained:
        return judge(item, text).solved
    model = task.answer(rules)
    decision, stated, unreadable = read_reply(text, lambda written: model.meaning(written, problem), "stop")
    if unreadable or decision is None:
        return False
    return not flaw_in(item, [model.read(decision, one, problem) for one in stated], decision)


def unanswered(item: Item, fault: str = "no_reply", reason: str = "No reply yet.") -> Verdict:
    return Verdict(item, item.truth(), "missing", fault, reason)


def flaw_in(item: Item, claims: Sequence[Claim], decision: str) -> Fault | Flaw | None:
    """Every explanation that a reply offers must hold, or offering many would pay."""
    problem, (task, rules, _, _) = item.problem, item.briefing
    flaws = [task.check(problem, rules, claim, decision) for claim in claims]
    if len(flaws) == 1:
        return flaws[0]
    offered = [flaw for flaw in flaws if flaw is None or flaw.code != "no_explanation"] or flaws
    wrong = [flaw for flaw in offered if flaw]
    if wrong and len(wrong) < len(offered):
        reason = f"The reply gives several explanations, and one fails: {wrong[0].reason}"
        return Flaw("conflicting_explanations", reason)
    return wrong[0] if wrong else None
