"""What a report says of its runs together. The text formats and the page both show it."""

from ...scoring.measures import baselines
from ...scoring.scorecard import Scorecard
from ..records.conditions import between_conditions, studies
from ..records.report import Report
from .beside_people import people_blocks
from .blocks import Block, Heading, show
from .contrast_tables import contrast_blocks
from .crosstab import crosstab


def compared(report: Report) -> list[list[Scorecard]]:
    """Each set of runs that ask the same problems in more than one way."""
    if report.by or report.items:
        return []
    return [study for study in studies(report.cards) if len({card.manifest.likeness for card in study}) > 1]


def sections(report: Report) -> list[Block]:
    blocks: list[Block] = []
    if report.crossed and (cards := report.comparable):
        blocks += [Heading(f"Scores by {' and '.join(report.by)}"), crosstab(cards, report.by)]
    several = compared(report)
    for study in several:
        blocks += [
            Heading(f"{study[0].manifest.spec.task}: scores by model and condition"),
            crosstab(study, ("model", "condition")),
            _without_reasoning(max(study, key=lambda card: card.manifest.rules.explained)),
        ]
    if found := between_conditions([card for study in several for card in study]):
        blocks += contrast_blocks(found, "condition")
    if report.people:
        blocks += people_blocks(report.people, report.cards)
    return blocks


def _without_reasoning(card: Scorecard) -> str:
    scores = [
        f"{one.label}, {show(one.simple)} simple"
        + ("" if one.explained is None else f" and {show(one.explained)} explained")
        for one in baselines(card.verdicts)
    ]
    return f"Shortcuts score: {'; '.join(scores)}."
