"""A report as flat records, for JSON, CSV and DataFrames."""

from collections.abc import Iterator
from typing import Any

from ..scoring.judge import Verdict
from ..scoring.measures import (
    after_feedback,
    baselines,
    consistency,
    content_effect,
    fault_counts,
    resemblances,
    score,
)
from ..scoring.scorecard import Scorecard
from ..scoring.statistics import Estimate
from .money import usage_fields
from .report import Report, grouped, leaderboards

Row = dict[str, Any]


def rows(report: Report) -> list[Row]:
    if report.items:
        return [_about(card) | item_row(verdict) for card in report.cards for verdict in card.verdicts]
    if report.by == "fault":
        return [_about(card) | row for card in report.cards for row in _fault_rows(card)]
    if report.by == "heuristic":
        return [_about(card) | one._asdict() for card in report.cards for one in resemblances(card.verdicts)]
    standing = {
        card: {"leaderboard": number, "run_rank": rank}
        for number, board in enumerate(leaderboards(report.cards), 1)
        for rank, card in board
    }
    return [
        row | standing[card] for card in report.cards for row in _score_rows(card, report.by or "surface")
    ]


def item_row(verdict: Verdict) -> Row:
    item = verdict.item
    return {
        "id": item.id,
        "form": item.form,
        "surface": item.surface,
        "decision_correct": verdict.decision_correct if verdict.answered else None,
        "explanation_correct": verdict.explanation_correct if verdict.answered else None,
        "fault": verdict.fault,
        "reason": verdict.reason,
        "outcome": verdict.outcome,
        "answer": item.rules.task.decision(verdict.truth.satisfiable),
        "hard": verdict.truth.hard,
        "length": item.length,
        "belief": item.belief,
    }


def spread(name: str, estimate: Estimate | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None, None, None), strict=True))


def _about(card: Scorecard) -> Row:
    return {
        "run": card.name,
        "model": card.manifest.model,
        "task": card.manifest.spec.task,
        "model_versions": list(card.versions),
    }


def _fault_rows(card: Scorecard) -> Iterator[Row]:
    for surface, verdicts in grouped(card.verdicts, "surface").items():
        for fault, count in fault_counts(verdicts):
            yield {"surface": surface, "fault": fault, "count": count, "items": len(verdicts)}


def _score_rows(card: Scorecard, by: str) -> Iterator[Row]:
    everything, waiting = card.verdicts, card.agenda.awaiting_feedback
    whole_run = {
        **spread("run_consistency", consistency(everything)),
        **usage_fields(card.spending),
        "settings": card.manifest.settings,
    }
    for key, verdicts in grouped(everything, by).items():
        scores, naive = score(verdicts), baselines(verdicts)
        row = _about(card) | {"surface": "all"} | ({} if by == "run" else {by: key})
        row["items"] = scores.items
        row.update(scores.counts.items())
        row["complete"] = not scores.counts["missing"]
        for name in ("simple", "explained", "diagram", "hard", "balanced"):
            row |= spread(f"{name}_accuracy", getattr(scores, name))
        row |= spread("unexplained_rate", scores.gap) | spread("content_effect", content_effect(verdicts))
        for name in ("simple", "explained"):
            row[f"{name}_accuracy_min"], row[f"{name}_accuracy_max"] = scores.bounds(name)
        for tries, estimate in enumerate(after_feedback(card, verdicts), 1):
            row |= spread(f"explained_after_{tries}", estimate)
            row["feedback_missing"] = sum(verdict.item.id in waiting for verdict in verdicts)
        yield row | {"constant_baseline": naive.constant, "copy_baseline": naive.copy_explained} | whole_run
