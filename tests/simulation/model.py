"""The simulated model, and the provider's record of each try at a question."""

import json
import re
from dataclasses import dataclass
from functools import cache
from zlib import crc32

from syllobench.items.typed import typed_item

from .scenario import RAMBLING_TOKENS, SERVER_LIMIT, SMALLEST_SORITES, USUAL_TOKENS

_HORIZON = 9  # Terms.
_CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@dataclass(eq=False)
class Try:
    command: int
    at: float
    url: str
    body: dict
    batched: bool = False
    fault: str | None = None
    """What the server or the network did to it."""
    text: str = ""
    tokens: int = 0
    end: str | None = None
    """Why the model stopped: "stop", "cap", "limit", "tool" or "malformed". None if it never began."""
    outcome: str | None = None
    bill: float = 0
    stated: bool = False
    """The client was told what it used."""
    received: int | None = None
    """The command that got the whole reply."""
    worked_until: float = 0
    """When the server last had it in hand, if the model began on it."""
    arrival: int = 0
    """Its place among the replies received."""
    cut_while_writing: bool = False
    """The client hung up on a stream that was bringing text."""
    turned_away: bool = False
    """The client was told that it had asked too fast, so it knows that no work was done."""
    killed: bool = False
    """The process died with it in flight."""

    def __str__(self):
        item = f"item {crc32(self.prompt.encode()) % 4096:03x}, round {self.round}"
        wrote = (
            f"{self.tokens} tokens, {self.end}, {self.outcome}, ${self.bill:.2f}" if self.end else "no work"
        )
        fate = self.fault or (
            "not received" if self.received is None else f"received in step {self.received + 1}"
        )
        return f"{self.at:.1f} s, {self.body['model']}, {item}: {wrote}; {fate}"

    @property
    def turns(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def who(self):
        return self.url, self.body["model"], self.body.get("temperature")

    @property
    def prompt(self):
        return next(turn["content"] for turn in self.turns if turn["role"] == "user")

    @property
    def terms(self):
        """Of a sorites. Other items have none that count."""
        return len(set(re.findall(r"\bT\d+\b", self.prompt)))

    @property
    def round(self):
        return sum(turn["role"] == "assistant" for turn in self.turns)

    @property
    def question(self):
        return self.prompt, self.body.get("seed"), self.round

    @property
    def cap(self):
        return next((self.body[name] for name in _CAP_FIELDS if name in self.body), None)

    @property
    def prompt_tokens(self):
        if self.turns[0]["role"] == "system":
            return 2047
        return sum(len(turn["content"]) for turn in self.turns) // 4

    @property
    def cut_off(self):
        return self.end in ("cap", "limit")


def write(attempt, model, limited, dice):
    """Fills in what the model writes, if nothing goes wrong."""
    usual = USUAL_TOKENS * max(1, attempt.terms / SMALLEST_SORITES) ** 2
    wanted = max(50, round(usual * dice.lognormvariate(0, model.spread)))
    if dice.random() < model.rambles:
        wanted = max(wanted, RAMBLING_TOKENS)
    ends = {"cap": attempt.cap, "limit": limited and SERVER_LIMIT, "stop": wanted}
    attempt.end = min((end for end in ends if ends[end]), key=ends.get)
    attempt.tokens, attempt.outcome = ends[attempt.end], "unreadable"
    if attempt.cut_off:
        return
    if "tools" in attempt.body:
        attempt.end = "tool"
    elif dice.random() < model.malformed:
        attempt.end = "malformed"
    else:
        answers = _answers(attempt.prompt)
        able = dice.random() < model.ability and attempt.terms <= _HORIZON
        attempt.outcome = "right_explained" if able else dice.choice(list(answers)[1:])
        attempt.text = answers[attempt.outcome]


@cache
def _answers(prompt):
    """A reply for each outcome. The right one is the solver's, which is not what is under test here."""
    statements = re.findall(r"^\d+\. (.+)$", prompt, re.M)
    task = "sorites" if '"suppose"' in prompt else "satisfiability"
    right = typed_item(statements, task=task, exact=True).correct_reply()
    decision = json.loads(right)["decision"]
    opposite = "satisfiable" if decision == "unsatisfiable" else "unsatisfiable"
    return {
        "right_explained": right,
        "right_unexplained": json.dumps({"decision": decision}),
        "wrong_unexplained": json.dumps({"decision": opposite}),
        "unreadable": "That is a hard one, and I would rather not guess.",
    }
