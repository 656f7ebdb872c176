"""The questions that can be asked. A task is one file and its prompt; see `Task`."""

from collections.abc import Mapping
from dataclasses import Field, fields
from importlib.metadata import entry_points
from typing import Any

from ..errors import UsageError
from ..options import option, require_choice
from .answer import Answer, Claim
from .as_written import AsWritten
from .chain import Chain
from .conclusion import Conclusion
from .parts import Baseline, Beliefs, Ladder, Map, Measure, Offers, Place, Reported, Scale
from .problem import Dataset, Marked, Problem, Recipe, Rules, Tag, Truth
from .sets import SetTask
from .sorites import Sorites, sorites_pair
from .syllogisms import Satisfiability, Validity
from .task import Task

__all__ = [
    "TASKS",
    "Answer",
    "Baseline",
    "Beliefs",
    "Claim",
    "Dataset",
    "Ladder",
    "Map",
    "Marked",
    "Measure",
    "Offers",
    "Place",
    "Problem",
    "Recipe",
    "Reported",
    "Rules",
    "Scale",
    "SetTask",
    "Tag",
    "Task",
    "Truth",
    "default_task",
    "option",
    "register",
    "sorites_pair",
    "task_asked",
    "task_named",
    "task_options",
]

TASKS: dict[str, Task] = {
    task.name: task() for task in (Satisfiability, Validity, Conclusion, Chain, Sorites, AsWritten)
}


def register(task: type[Task]) -> type[Task]:
    """Adds a task. A package can do so instead with an entry point in the group `syllobench.tasks`."""
    if task.name in TASKS and type(TASKS[task.name]).__module__ != task.__module__:
        raise UsageError(f"There is already a task named {task.name!r}.")
    TASKS[task.name] = task()
    return task


def task_named(name: str) -> Task:
    if name not in TASKS:
        for entry in entry_points(group="syllobench.tasks", name=name):
            register(entry.load())
        require_choice("--task", name, TASKS)
    return TASKS[name]


def default_task(*, dataset: bool) -> str:
    return Validity.name if dataset else Satisfiability.name


def task_asked(name: str, options: Mapping[str, Any], *, dataset: bool) -> Task:
    """The one named, or else the one that the other settings imply."""
    if options.get("as_written") and name in ("", Validity.name):
        name = AsWritten.name
    return task_named(name or default_task(dataset=dataset))


def task_options() -> list[Field[Any]]:
    """Of every task. Two that share a name share the flag."""
    return list({field.name: field for task in TASKS.values() for field in fields(task.Options)}.values())
