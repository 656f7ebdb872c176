"""People's answers beside the models', for people and for programs."""

from collections.abc import Sequence
from typing import Any

from ...scoring.judge import Verdict
from ...scoring.measures import score, task_measures
from ...scoring.people import Likeness, People, likeness
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ..records.conditions import run_names
from ..records.report import grouped
from ..records.rows import spread
from .blocks import Block, Cell, Heading, Table


def likenesses(people: People, cards: Sequence[Scorecard]) -> dict[str, tuple[Scorecard, Likeness]]:
    """Of each run of the task that the people were given, by the run's name."""
    asked = [card for card in cards if card.manifest.task is people.task]
    return {name: (card, likeness(people, card.verdicts)) for card, name in run_names(asked).items()}


def people_blocks(people: People, cards: Sequence[Scorecard]) -> list[Block]:
    groups, found = list(grouped(people.verdicts, "answer")), likenesses(people, cards)

    def accuracies(verdicts: Sequence[Verdict]) -> list[Cell]:
        parts = grouped(verdicts, "answer")
        return [
            score(verdicts).simple,
            *(score(parts[key]).simple if key in parts else None for key in groups),
        ]

    rows = [("people", *accuracies(people.verdicts), None, None)]
    rows += [
        (
            name + " (incomplete)" * bool(card.missing),
            *accuracies(card.verdicts),
            _shown(like.by_pair),
            _shown(like.by_answer),
        )
        for name, (card, like) in found.items()
    ]
    header = ("who", "all", *map(str, groups), "r by pair", "r by answer")
    note = (
        "Percent of right decisions, with 95% intervals. r is Pearson's correlation with the people: by pair, of "
        "the share that is right; by answer, of how often each answer is given to each pair."
    )
    return [
        Heading(f"Beside {people.persons:,} people ({len(people.verdicts):,} answers, from {people.source})"),
        Table(header, rows, wide=True, split=len(header) - 2),
        note if found else f"There is no run of --task {people.task.name} to set beside them.",
    ]


def _shown(correlation: Estimate | None) -> str | None:
    return correlation and "{:.2f} ({:.2f} to {:.2f})".format(*correlation)


def people_row(people: People) -> dict[str, Any]:
    row: dict[str, Any] = {
        "run": people.source,
        "model": "people",
        "task": people.task.name,
        "surface": "all",
    }
    row |= {"people": people.persons, "items": len(people.verdicts)}
    row |= spread("simple_accuracy", score(people.verdicts).simple)
    for measure, estimate in task_measures(people.verdicts):
        row |= spread(measure.field, estimate)
    return row


def likeness_fields(people: People, cards: Sequence[Scorecard]) -> dict[str, dict[str, Any]]:
    """What each run's rows gain, by its `run`."""
    accuracy = {"human_accuracy": sum(one.decision_correct for one in people.verdicts) / len(people.verdicts)}
    return {
        card.name: accuracy
        | spread("human_correlation_by_pair", like.by_pair)
        | spread("human_correlation_by_answer", like.by_answer)
        for card, like in likenesses(people, cards).values()
    }
