"""Judges one reply: its decision and its explanation, independently."""

from typing import Literal, NamedTuple

from ..items.item import Item
from ..subjects.protocol import Finish
from .explanations import Flaw, check_explanation
from .reading import read_reply
from .truth import Truth, truth_of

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
    "conflicting_answers": "The reply gives both decisions.",
    "no_decision": 'The reply has no JSON object with a "decision" that is one of the two asked for.',
}


class Verdict(NamedTuple):
    item: Item
    truth: Truth
    outcome: Outcome
    fault: str | None
    reason: str | None

    @property
    def answered(self) -> bool:
        return self.outcome != "missing"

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


def judge(item: Item, text: str, finish: Finish = "stop") -> Verdict:
    truth, rules = truth_of(item), item.rules
    decided, answers, unreadable = read_reply(text, rules.task.decide, finish)
    if unreadable:
        return Verdict(item, truth, "unreadable", unreadable, UNREADABLE[unreadable])

    kind, claims = rules.explain if truth.satisfiable else "trace", item.claims
    flaws = [check_explanation(answer, kind, claims, rules.empty_terms) for answer in answers]
    flaw = _flaw_of_all(flaws)
    right = decided == rules.task.decision(truth.satisfiable)
    outcome = _OUTCOMES[right, flaw is None]
    if right:
        return Verdict(item, truth, outcome, flaw and flaw.code, flaw and flaw.reason)
    reason = f'The decision "{rules.task.decision(not truth.satisfiable)}" is wrong.'
    if flaw:
        return Verdict(item, truth, outcome, flaw.code, f"{reason} {flaw.reason}")
    return Verdict(
        item, truth, outcome, "wrong_decision", f"{reason} The reply's own {kind} shows the opposite."
    )


def unanswered(item: Item, fault: str = "no_reply", reason: str = "No reply yet.") -> Verdict:
    return Verdict(item, truth_of(item), "missing", fault, reason)


def _flaw_of_all(flaws: list[Flaw | None]) -> Flaw | None:
    """Every explanation that a reply offers must hold, or offering many would pay."""
    offered = [flaw for flaw in flaws if flaw is None or flaw.code != "no_explanation"] or flaws
    wrong = [flaw for flaw in offered if flaw]
    if wrong and len(wrong) < len(offered):
        return Flaw(
            "conflicting_explanations",
            f"The reply gives several explanations, and one fails: {wrong[0].reason}",
        )
    return wrong[0] if wrong else None
