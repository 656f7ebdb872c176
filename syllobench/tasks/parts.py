"""The optional parts of a task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..logic import Statement
from .problem import Marked, Problem, Recipe, Tag, Truth


class Offers(NamedTuple):
    """The settings that a task takes, and its defaults for them."""

    explains: Sequence[str] = ("individuals",)
    """What --explain can be, beside none. The first is the default."""
    empty_terms: bool | None = None
    """Whether terms may be empty, if that is not for the user to choose."""
    surfaces: Sequence[str] = ("all",)
    """The default ones."""
    variations: Sequence[str] = ("again", "suggestion")
    """What --vary can be."""
    conclusion_last: bool = False
    """Whether its last statement is a conclusion, which no variation may move."""
    dataset: bool = False
    renaming: bool = True
    """Whether its problems have terms for a surface to name."""
    stratified: bool = False
    """Whether --limit always keeps families whole and the kinds of answer even."""
    topped_up: bool = True
    """Whether `check` may repeat the problems until it has enough items."""
    people: bool = False
    """Whether it is the task that psychologists' files of answers pose."""


class Reported(NamedTuple):
    """What reports say of a task, beside its scores."""

    groupings: Mapping[str, Callable[[Problem], Tag | None]] = {}
    """What --by can take, beside the tags."""
    breakdowns: Sequence[str] = ()
    """The keys of --by that every report of it shows."""
    hard_means: str = ""
    """Which problems are hard, unless all are."""
    remarks: Callable[[Sequence[Problem]], list[str]] = lambda _: []
    """What every report of a run of these problems must say."""


class Beliefs(NamedTuple):
    """How what a reader believes can bear on a task's problems."""

    upholds: Callable[[Truth], bool]
    """Whether the right answer is the one that believing the last statement would suggest."""
    believed: Callable[[Problem], Sequence[Statement]] = lambda problem: problem.statements
    """Three statements, of which the meaningful surface makes the last believable or not."""


class Baseline(NamedTuple):
    """What a way of answering without reasoning scores on some problems."""

    name: str
    """Reports have the field NAME_baseline."""
    label: str
    simple: float
    explained: float | None = None
    """None if it gives no explanation."""
    hard: float = 0.0


class Measure(NamedTuple):
    """A share that reports give beside the two accuracies."""

    field: str
    label: str
    """Empty if a table shows it already."""
    observe: Callable[[Sequence[Marked]], Iterable[tuple[str, bool]]]
    """Successes and failures, each with its problem's cluster."""
    headline: bool = False
    """Whether even a leaderboard gives it, and a report gives it for each size."""


def in_group(group: str, score: str, marked: Sequence[Marked]) -> list[tuple[str, bool]]:
    """For a `Measure`: one score of the problems that have one kind of answer."""
    return [(one.problem.cluster, getattr(one, score)) for one in marked if one.truth.group == group]


class Scale(NamedTuple):
    """The tag that says how large a problem is."""

    tag: str
    label: str


class Place(NamedTuple):
    """Where a form lies on a task's map. Panels, rows and columns are each drawn in sorted order."""

    panel: str
    row: str
    column: str


class Map(NamedTuple):
    """The grid that a task's forms make."""

    means: str
    """How to read its rows and columns."""
    place: Callable[[Problem], Place | None]
    nickname: Callable[[Problem], str | None] = lambda _: None
    """What a form is traditionally called."""


class Ladder(NamedTuple):
    """How a task with a scale is asked at any size, which gives it a horizon."""

    sizes: range
    family: Callable[[Recipe, int, int], Sequence[Problem]]
    """Given a size and an index, the problems that must all be solved to count as a pass."""
    options: Mapping[str, Any] = {}
    """Values for the task's options that make few problems, since none of those is asked."""
