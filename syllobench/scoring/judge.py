"""Judges one reply: its decision and its explanation, independently."""

from collections.abc import Hashable, Sized
from typing import Literal, NamedTuple, get_args

from ..items.item import Item
from ..logic import Fault
from ..subjects.protocol import Finish
from ..tasks import Claim, Problem, Truth
from .reading import read_reply

Outcome = Literal[
    "right_explained", "right_unexplained", "wrong_explained", "wrong_unexplained", "unreadable", "missing"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

UNREADABLE = {
    "refusal": "The model refused to answer.",
    "cut_off": "The reply was cut off before the model had finished.",
    "no_decision": 'The reply has no JSON object with a "decision" that is one of those asked for.',
}
_NOT_GIVEN = ("no_explanation", "malformed")


class Verdict(NamedTuple):
    item: Item
    truth: Truth
    outcome: Outcome
    fault: str | None
    reason: str | None
    claim: Claim | None = None
    """The answer that stands, as it was parsed. None for a reply that is unreadable or missing."""
    explanation: str | None = None
    """The field of the claim that its own decision calls for, if an explanation was asked for."""
    flaw: Fault | None = None
    """What the verifier found wrong in that field, and where."""

    @property
    def answered(self) -> bool:
        return self.outcome != "missing"

    @property
    def decision(self) -> str | None:
        return self.claim.decision if self.claim else None

    @property
    def steps(self) -> int | None:
        """How many entries the explanation has. None if the reply gives none in the form asked for."""
        if not (self.claim and self.explanation) or (self.flaw and self.flaw.code in _NOT_GIVEN):
            return None
        content = self.claim.explanations.get(self.explanation)
        return len(content) if isinstance(content, Sized) else None

    @property
    def fault_step(self) -> int | None:
        """The first entry at fault, counted from 1."""
        return self.flaw.at[0] + 1 if self.flaw and self.flaw.at else None

    @property
    def fault_statement(self) -> int | None:
        """The number of the statement that the explanation makes false, leaves out or misuses."""
        return self.flaw.statement if self.flaw else None

    @property
    def fault_kind(self) -> str | None:
        """A finer name for the fault where the logic can tell, and otherwise the fault itself."""
        return (self.flaw and self.flaw.slip) or self.fault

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
    reading = read_reply(text, model, problem, finish)
    if isinstance(reading, str):
        return Verdict(item, truth, "unreadable", reading, UNREADABLE[reading])

    decision, stated, _ = reading
    if not rules.explained:
        if decision in truth.decisions:
            return Verdict(item, truth, "right_unexplained", None, None, Claim(decision))
        return Verdict(item, truth, "wrong_unexplained", "wrong_decision", _wrong(decision), Claim(decision))

    claim = model.read(decision, stated, problem)
    field, flaw = task.calls_for(decision, rules), task.check(problem, rules, claim, decision)
    if decision not in truth.decisions:
        return _wrong_decision(item, truth, claim, field, flaw)
    if flaw:
        return Verdict(item, truth, "right_unexplained", flaw.code, flaw.reason, claim, field, flaw)
    return Verdict(item, truth, "right_explained", None, None, claim, field)


def _wrong_decision(item: Item, truth: Truth, claim: Claim, field: str, flaw: Fault | None) -> Verdict:
    """The reason is sent as feedback. It speaks only of the model's own decision, so it gives none away."""
    reason = _wrong(claim.decision)
    shows_truth = any(_shows(item, claim, true) for true in truth.decisions)
    outcome: Outcome = "wrong_explained" if shows_truth else "wrong_unexplained"
    if not flaw or (shows_truth and flaw.code == "no_explanation"):
        if shows_truth:
            reason += " The reply's own explanation shows otherwise."
        return Verdict(item, truth, outcome, "wrong_decision", reason, claim, field, flaw)
    return Verdict(item, truth, outcome, flaw.code, f"{reason} {flaw.reason}", claim, field, flaw)


def _shows(item: Item, claim: Claim, decision: str) -> bool:
    """Whether the claim explains a decision that it did not give. A field left empty claims nothing."""
    given = claim.explanations.get(item.task.calls_for(decision, item.rules))
    return bool(given) and not item.task.check(item.problem, item.rules, claim, decision)


def _wrong(decision: str) -> str:
    return f'The decision "{decision}" is wrong.'


def solves(item: Item, text: str) -> bool:
    """Whether a text earns a reward: it is `solved`, and its answer ends it.

    A reward cannot see why a rollout ended, so an answer with more after it may be a draft that was cut off.
    """
    problem, (task, rules, _, _) = item.problem, item.briefing
    model = task.answer(rules)
    reading = read_reply(text, model, problem)
    if isinstance(reading, str) or not reading.ends_text:
        return False
    if not rules.explained:
        return reading.decision in task.truth(problem, rules).decisions
    # An explanation that holds proves its decision, so no solver is needed.
    claim = model.read(reading.decision, reading.stated, problem)
    return not task.check(problem, rules, claim, claim.decision)


def unanswered(item: Item, fault: str = "no_reply", reason: str = "No reply yet.") -> Verdict:
    return Verdict(item, item.truth(), "missing", fault, reason)
