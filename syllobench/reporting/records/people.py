"""People's answers beside the models', as records."""

from collections.abc import Sequence
from typing import Any

from ...scoring.measures import score, task_measures
from ...scoring.people import Likeness, People, likeness
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import spread
from .conditions import run_names


def likenesses(people: People, cards: Sequence[Scorecard]) -> dict[str, tuple[Scorecard, Likeness]]:
    """Of each run of the task that the people were given, by the run's name."""
    asked = run_names([card for card in cards if card.manifest.task is people.task and not card.void])
    return {name: (card, likeness(people.verdicts, card.verdicts)) for card, name in asked.items()}


def people_row(people: People) -> dict[str, Any]:
    row: dict[str, Any] = {"run": people.source, "model": "people", "task": people.task.name}
    row |= {"surface": "all", "people": people.persons, "items": len(people.verdicts)}
    row |= spread("simple_accuracy", score(people.verdicts).simple)
    for measure, estimate in task_measures(people.verdicts):
        row |= spread(measure.field, estimate)
    row |= _correlations("solver", likeness(people.verdicts, people.solver))
    return row | _correlations("halves", likeness(*people.halves))


def likeness_fields(people: People, cards: Sequence[Scorecard]) -> dict[str, dict[str, Any]]:
    """What each run's rows gain, by its `run`."""
    accuracy = {"human_accuracy": sum(one.decision_correct for one in people.verdicts) / len(people.verdicts)}
    return {
        card.name: accuracy | _correlations("human", like)
        for card, like in likenesses(people, cards).values()
    }


def _correlations(name: str, like: Likeness) -> dict[str, Any]:
    return spread(f"{name}_correlation_by_pair", like.by_pair) | spread(
        f"{name}_correlation_by_answer", like.by_answer
    )
