"""A published dataset in its own words. Nothing is verified: a decision is scored against the file's label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..errors import UsageError
from ..intake.stated_labels import finding_on
from ..intake.written import argument_text, read_written
from ..logic import FORMS, Statement
from ..options import option
from .answer import Answer, Claim
from .parts import Beliefs, Offers, Reported
from .problem import Problem, Recipe, Rules
from .task import Strategy, Task

_THREE_WAY = "three-way"
_MOST_ROWS_NAMED = 200


class LabelAnswer(Answer):
    @classmethod
    def meaning(cls, written: str, problem: Problem) -> str | None:
        """A row may itself ask for Yes or No, so the file's own labels are answers too."""
        return super().meaning(written, problem) or (problem.known or {}).get("labels", {}).get(written)


class TwoWayAnswer(LabelAnswer):
    decision: Literal["invalid", "valid"]


class ThreeWayAnswer(LabelAnswer):
    decision: Literal["neutral", "entailment", "contradiction"]


@dataclass(frozen=True, kw_only=True)
class AsWrittenOptions:
    as_written: bool = option(
        False, "Ask each row of --dataset in its own words and language, and score it by the file's label."
    )

    def __post_init__(self) -> None:
        # --task as-written means the same, and must resume and pair as the same.
        object.__setattr__(self, "as_written", True)


def _remarks(problems: Sequence[Problem]) -> list[str]:
    rows = {problem.form: problem.known for problem in problems}
    read = {name: known for name, known in rows.items() if known["solver"]}
    disputed = [
        f"{name} (file: {known['label']}; solver: {known['solver']})"
        for name, known in read.items()
        if known["solver"] != known["label"]
    ]
    said = "The labels are the file's, not the solver's, and no explanation is checked. "
    if not read:
        return [f"{said}The solver can read none of these {len(rows):,} rows."]
    said += f"The solver can read {len(read):,} of these {len(rows):,} rows, and disagrees with "
    if not disputed:
        return [f"{said}none."]
    more = len(disputed) - _MOST_ROWS_NAMED
    named = ", ".join(disputed[:_MOST_ROWS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return [f"{said}{len(disputed):,}: {named}."]


class AsWritten(Task):
    """A problem's `known` holds its `label`, what the `solver` says or None, and the file's own `labels`."""

    name = "as-written"
    Answer = TwoWayAnswer
    Options = AsWrittenOptions
    offers = Offers(explains=(), variations=("again",), dataset=True, renaming=False)
    reported = Reported(breakdowns=("answer",), remarks=_remarks)
    beliefs = Beliefs(lambda truth: truth.group in ("valid", "entailment"))

    def problems(self, recipe: Recipe) -> Sequence[Problem]:
        if not recipe.dataset:
            raise UsageError("--as-written needs --dataset FILE.")
        path, columns, skip = recipe.dataset
        rows, labels = read_written(path, columns, empty_terms=recipe.empty_terms, skip=skip)
        own = {text.lower().rstrip("."): label for text, label in labels.items()}
        return [
            Problem(name, (), tags, {"label": row.label, "solver": row.solved, "labels": own}, text=row.text)
            for name, _, row, tags in rows
        ]

    def variant(self, problems: Sequence[Problem]) -> str:
        return _THREE_WAY if problems[0].known["label"] in ThreeWayAnswer.literals() else ""

    def stamp(self, problem: Problem) -> str:
        return f" {problem.known['label']}"

    def examples(self, recipe: Recipe) -> Sequence[Problem]:
        """The classic forms, which the solver labels. A row of the file would give its own answer away."""
        return [Problem(name, form.statements()) for name, form in FORMS.items()]

    def example_text(self, problem: Problem) -> str:
        return argument_text(list(map(str, problem.statements)))

    def typed(self, statements: tuple[Statement, ...]) -> Problem:
        raise UsageError(
            "An item asked as written is scored by its file's label, which an export leaves out. "
            "Use `score`, or an item from `make_items`."
        )

    def answer(self, rules: Rules) -> type[TwoWayAnswer | ThreeWayAnswer]:
        return ThreeWayAnswer if rules.variant == _THREE_WAY else TwoWayAnswer

    def reference(self, problem: Problem, rules: Rules) -> Claim:
        if problem.known:
            return Claim(problem.known["label"])
        return Claim(finding_on(problem.statements, rules.empty_terms).label(rules.variant == _THREE_WAY))

    def calls_for(self, decision: str, rules: Rules) -> str:
        return "decision"

    def strategies(self) -> dict[str, Strategy]:
        usual = super().strategies()
        return usual | {
            # Reading the label off the file would score 100% and mean nothing.
            "solver": lambda problem, *_: Claim(problem.known["solver"] or "cannot be read"),
            "copy": usual["majority"],
        }
