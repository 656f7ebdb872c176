"""People's answers beside the models', as records."""

from collections.abc import Sequence
from typing import Any

from ...scoring.measures import score, task_measures
from ...scoring.people import Likeness, People, likeness
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import spread


def likenesses(people: People, cards: Sequence[Scorecard]) -> dict[Scorecard, Likeness]:
    """Of each run of the task that the people were given."""
    asked = [card for card in cards if card.manifest.task is people.task and not card.void]
    return {card: likeness(people.verdicts, card.verdicts) for card in asked}


def with_people(
    rows: list[dict[str, Any]], people: People, cards: Sequence[Scorecard]
) -> list[dict[str, Any]]:
    """The runs' rows gain their likeness to the people, whose own row follows."""
    simple = score(people.verdicts).simple
    own: dict[str, Any] = {
        "run": people.source,
        "model": "people",
        "task": people.task.name,
        "surface": "all",
    }
    own |= {"people": people.persons, "items": len(people.verdicts)} | spread("simple_accuracy", simple)
    for measure, estimate in task_measures(people.verdicts):
        own |= spread(measure.field, estimate)
    own |= _correlations("solver", likeness(people.verdicts, people.solver))
    own |= _correlations("halves", likeness(*people.halves))
    gained = {
        card.name: {"human_accuracy": own["simple_accuracy"]} | _correlations("human", like)
        for card, like in likenesses(people, cards).items()
    }
    return [*(row | gained.get(row["run"], {}) for row in rows), own]


def _correlations(whose: str, like: Likeness) -> dict[str, Any]:
    name = f"{whose}_correlation_by"
    return spread(f"{name}_pair", like.by_pair) | spread(f"{name}_answer", like.by_answer)
