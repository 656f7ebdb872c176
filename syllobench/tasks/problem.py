"""What a task makes, and what it knows of it."""

import tomllib
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..draw import Draw
from ..logic import Statement
from ..resources import DATASETS

Tag = str | int
WORDINGS: dict[str, dict[str, str]] = tomllib.loads((DATASETS / "wordings.toml").read_text(encoding="utf-8"))
LANGUAGES = [name for name in WORDINGS if name != "wording"]


def worded(wording: str, statement: Statement) -> str:
    return WORDINGS[wording][statement.mood].format(S=statement.subject, P=statement.predicate)


class Problem(NamedTuple):
    """A question's logic. A task makes it with any terms, and a surface renames them."""

    form: str
    """Its name, unique among the task's problems."""
    statements: tuple[Statement, ...]
    tags: Mapping[str, Tag] = {}
    """What reports can group by. Exported with the item, so never the answer."""
    known: Any = None
    """JSON for the task's own use, such as an answer that is dear to find. Stored, but never sent or
    exported. Surfaces do not rename what it holds."""
    family: str | None = None
    """Shared by problems that are not independent of each other."""
    text: str | None = None
    """What the prompt shows, if not the numbered statements."""

    @property
    def cluster(self) -> str:
        """The unit of the statistics."""
        return self.family or self.form

    def listing(self, said: Callable[[Statement], str] = str) -> str:
        numbered = enumerate(self.statements, 1)
        return self.text or "\n".join([f"{number}. {said(one)}" for number, one in numbered])


class Rules(NamedTuple):
    """How all the problems of a run are to be read and explained."""

    explain: str
    empty_terms: bool = False
    compound: bool = False
    variant: str = ""
    """The task's own word for which of its questions these problems call for."""

    @property
    def explained(self) -> bool:
        """Whether an explanation is asked for."""
        return self.explain != "none"


class Dataset(NamedTuple):
    path: Path
    columns: Sequence[str]
    skip_unreadable: bool


class Recipe(NamedTuple):
    """What a task makes its problems from."""

    options: Any
    """An instance of the task's `Options`."""
    seed: int = 0
    training: bool = False
    empty_terms: bool = False
    dataset: Dataset | None = None

    def draw(self, *key: object) -> Draw:
        """A random source for one purpose. Training items have sources of their own."""
        return Draw(self.seed, self.training, *key)


class Truth(NamedTuple):
    """What is true of a problem, whoever answers it."""

    decisions: tuple[str, ...]
    """Each of them is right."""
    group: str
    """The kind of answer. Balanced accuracy, worked examples and stratified samples weigh the kinds alike."""
    hard: bool = True
    """The task's shortcut, if it has one, does not explain the problem."""


class Marked(Protocol):
    """An answered problem, as a task's own measures see it."""

    @property
    def problem(self) -> Problem: ...
    @property
    def truth(self) -> Truth: ...
    @property
    def decision_correct(self) -> bool: ...
    @property
    def explained(self) -> bool: ...
    @property
    def version(self) -> Hashable:
        """Equal for items of one surface, repeat and sample."""
