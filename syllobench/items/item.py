"""One question as a model sees it."""

import json
import logging
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from ..logic import Mood, Statement
from ..tasks import Problem, Rules, Tag, Task, Truth
from .surfaces import TRAINING

Message = dict[str, str]
PLACEHOLDER = "{statements}"
PLAIN = "plain"
GROUND_TRUTH = ("task", "explain", "empty_terms", "problem")
"""The fields of an export that a reply is judged by."""

_log = logging.getLogger(__name__)

_Side = str | tuple[tuple[str, bool], ...]
StoredStatement = tuple[Mood, _Side, _Side]


class Cell(NamedTuple):
    """One place in the grid of repeats, surfaces and problems."""

    repeat: int
    surface: str
    belief: str | None
    problem: Problem


class Briefing(NamedTuple):
    """What all the items of a run share."""

    task: Task
    rules: Rules
    template: str = PLACEHOLDER
    opening: tuple[Message, ...] = ()
    """The system message and the worked examples."""


class Item(NamedTuple):
    id: str
    surface: str
    problem: Problem
    briefing: Briefing
    text: str
    """Its own part of the prompt, exactly as it is sent."""
    repeat: int = 0

    def __repr__(self) -> str:
        return f"<Item {self.id}: {' '.join(map(str, self.statements)) or self.text}>"

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def form(self) -> str:
        return self.problem.form

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.problem.statements

    @property
    def tags(self) -> Mapping[str, Tag]:
        return self.problem.tags

    @property
    def task(self) -> Task:
        return self.briefing.task

    @property
    def rules(self) -> Rules:
        return self.briefing.rules

    @property
    def variation(self) -> str:
        return str(self.tags.get("variation", PLAIN))

    @property
    def version(self) -> Hashable:
        """With the form, it names the item under any prompt."""
        return self.surface, self.tags.get("belief"), self.repeat, self.tags.get("sample", 1), self.variation

    @property
    def prompt(self) -> str:
        return self.briefing.template.replace(PLACEHOLDER, self.text)

    @property
    def messages(self) -> list[Message]:
        return [*map(dict, self.briefing.opening), {"role": "user", "content": self.prompt}]

    @property
    def schema(self) -> dict[str, Any]:
        """The strict JSON schema of a reply."""
        return self.task.answer(self.rules).strict_schema(self.task.fields(self.rules), self.problem)

    def truth(self) -> Truth:
        return self.briefing.task.truth(self.problem, self.briefing.rules)

    def correct_reply(self) -> str:
        return self.task.write(self.task.reference(self.problem, self.rules), self.rules)

    def verified_reply(self) -> str | None:
        """None where the task gives up, as on a proof too long for any reply. No model must learn from that."""
        claim = self.task.reference(self.problem, self.rules)
        faulty = self.rules.explained and self.task.check(self.problem, self.rules, claim, claim.decision)
        return None if faulty else self.task.write(claim, self.rules)

    def described(self) -> dict[str, Any]:
        """What a person or another runner needs. It holds no answer."""
        names = {"id": self.id, "task": self.task.name, "surface": self.surface, "form": self.form}
        names["variation"] = self.variation
        rules = {"explain": self.rules.explain, "empty_terms": self.rules.empty_terms}
        asked = {"statements": list(map(str, self.statements)), "messages": self.messages}
        return {**names, **rules, **self.tags} | names | rules | asked

    def export(self, *, answers: bool = False) -> dict[str, Any]:
        """As `syllobench items` prints it. `problem` is for `verify`: text, so that any table can hold it."""
        row = self.described() | {"problem": json.dumps([self.statements, self.rules.compound])}
        if answers:
            row |= {"answer": self.verified_reply(), "hard": self.truth().hard}
            if row["answer"] is None:
                _log.warning(
                    "Some items are too large for an explanation to be found, so their answer is null."
                )
        return row | _for_trainers(row) if answers or self.surface == TRAINING else row


def _for_trainers(row: Mapping[str, Any]) -> dict[str, Any]:
    """TRL and verl both take the prompt from `prompt`. The other columns are verl's."""
    ground_truth = json.dumps({name: row[name] for name in GROUND_TRUTH})
    return {
        "prompt": row["messages"],
        "data_source": f"syllobench/{row['task']}",
        "reward_model": {"style": "rule", "ground_truth": ground_truth},
        "extra_info": {"id": row["id"]},
    }
