"""What a reader must be told about a run, in every format that has room for words."""

from collections import Counter

from ..scoring.judge import UNREADABLE
from ..scoring.measures import Scores, after_feedback, consistency, content_effect, resemblances
from ..scoring.scorecard import Scorecard
from .blocks import show

_CLEAR_RESEMBLANCE = 0.3


def cautions(card: Scorecard, scores: Scores) -> list[str]:
    """What qualifies the scores."""
    notes = []
    if card.missing:
        simple, explained = (" to ".join(map(show, scores.bounds(name))) for name in ("simple", "explained"))
        notes.append(
            f"{card.name} is incomplete and not ranked: {card.missing} of {scores.items} replies are missing. "
            f"With them, simple accuracy could be {simple}% and explained accuracy {explained}%."
        )
    if rejected := [verdict for verdict in card.verdicts if verdict.fault == "rejected"]:
        named = ", ".join(verdict.item.id for verdict in rejected[:20]) + (
            ", ..." if len(rejected) > 20 else ""
        )
        notes.append(f"The server rejected {len(rejected)} of the prompts ({named}): {rejected[0].reason}")
    if len(card.versions) > 1:
        versions = ", ".join(f"{name} ({count} replies)" for name, count in card.versions.items())
        notes.append(f"{card.name} mixes model versions and is not ranked: {versions}.")
    if waiting := len(card.agenda.awaiting_feedback):
        notes.append(f"{card.name} is missing a round of feedback for {waiting} items.")
    if 2 * scores.counts["unreadable"] > card.answered:
        notes.append(_why_unreadable(card))
    return notes


def _why_unreadable(card: Scorecard) -> str:
    faults = Counter(verdict.fault or "" for verdict in card.verdicts if verdict.outcome == "unreadable")
    fault, count = faults.most_common(1)[0]
    remedies = ["a higher --max-tokens"] if fault == "cut_off" else []
    remedies += [] if card.manifest.sampling.structured else ["--structured"]
    return (
        f"Most replies of {card.name} are unreadable ({faults.total()} of {card.answered}). "
        f"For {count} of them: {UNREADABLE[fault]}" + (f" Try {' or '.join(remedies)}." if remedies else "")
    )


def findings(card: Scorecard, scores: Scores, *, brief: bool = False) -> list[str]:
    """Scores that have no column. `brief` keeps only those that the run was set up to measure."""
    verdicts, notes = card.verdicts, []
    if not brief:
        more = {
            "Balanced accuracy": scores.balanced,
            "Diagram accuracy": scores.diagram,
            "Same decision on every surface": consistency(verdicts),
        }
        notes += [f"{name}: {show(estimate)}." for name, estimate in more.items() if estimate]
    if effect := content_effect(verdicts):
        notes.append(
            f"Content effect: {show(effect)} points more right decisions when belief agrees with logic."
        )
    for tries, estimate in enumerate(after_feedback(card, verdicts), 1):
        notes.append(f"Explained after feedback round {tries}: {show(estimate)}.")
    if not brief:
        closest = resemblances(verdicts)[0]
        if (closest.correlation or 0) >= _CLEAR_RESEMBLANCE:
            notes.append(
                f"Wrong decisions resemble the {closest.heuristic} heuristic (phi {closest.correlation:.2f})."
            )
    return notes
