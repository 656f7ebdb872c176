"""One question as a model sees it."""

from typing import Any, NamedTuple

from ..logic import Statement
from .tasks import Task


class Rules(NamedTuple):
    """What all the items of a run share."""

    task: Task
    explain: str
    empty_terms: bool
    template: str = "{statements}"

    def prompt(self, statements: tuple[Statement, ...]) -> str:
        listed = "\n".join([f"{number}. {statement}" for number, statement in enumerate(statements, 1)])
        return self.template.replace("{statements}", listed)


class Item(NamedTuple):
    id: str
    surface: str
    form: str
    statements: tuple[Statement, ...]
    rules: Rules
    repeat: int = 0
    length: int | None = None
    belief: str | None = None

    def __repr__(self) -> str:
        return f"<Item {self.id}: {' '.join(map(str, self.statements))}>"

    @property
    def claims(self) -> tuple[Statement, ...]:
        """The statements that an explanation is about: for validity, with the conclusion negated."""
        return self.rules.task.claims(self.statements)

    @property
    def prompt(self) -> str:
        return self.rules.prompt(self.statements)

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "user", "content": self.prompt}]

    def export(self) -> dict[str, Any]:
        """The item as `syllobench items` prints it, with no answer in it."""
        tags = {"length": self.length, "belief": self.belief}
        return {
            "id": self.id,
            "task": self.rules.task.name,
            "surface": self.surface,
            "form": self.form,
            "explain": self.rules.explain,
            "empty_terms": self.rules.empty_terms,
            **{name: value for name, value in tags.items() if value is not None},
            "statements": [str(statement) for statement in self.statements],
            "messages": self.messages,
        }
