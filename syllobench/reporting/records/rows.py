"""A report as flat records, for JSON, CSV and DataFrames."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...scoring.judge import Verdict
from ...scoring.measures import (
    after_feedback,
    baselines,
    consistency,
    content_effect,
    decision_counts,
    fault_counts,
    resemblances,
    score,
    task_measures,
)
from ...scoring.samples import sampled
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ..text.horizon_views import horizon_fields
from ..text.money import usage_fields
from .report import Report, cells, grouped, leaderboards, usual_tags

Row = dict[str, Any]


def rows(report: Report) -> list[Row]:
    if report.items:
        return [
            about | item_row(verdict) | about
            for card in report.cards
            for about in [_about(card)]
            for verdict in card.verdicts
        ]
    if report.key == "fault":
        return [_about(card) | row for card in report.cards for row in _fault_rows(card)]
    if report.key == "heuristic":
        return [_about(card) | one._asdict() for card in report.cards for one in resemblances(card.verdicts)]
    if report.key == "decision":
        return [
            _about(card) | {"form": form, **counts}
            for card in report.cards
            for form, counts in decision_counts(card.verdicts).items()
        ]
    standing = {
        card: {"leaderboard": number, "run_rank": rank}
        for number, board in enumerate(leaderboards(report.cards), 1)
        for rank, card in board
    }
    return [
        row | standing[card] for card in report.cards for row in _score_rows(card, report.by or ["surface"])
    ]


def item_row(verdict: Verdict) -> Row:
    item, asked = verdict.item, verdict.answered and verdict.item.rules.explained
    row: Row = {
        "id": item.id,
        "form": item.form,
        "surface": item.surface,
        "decision_correct": verdict.decision_correct if verdict.answered else None,
        "explanation_correct": verdict.explanation_correct if asked else None,
        "fault": verdict.fault,
        "reason": verdict.reason,
        "outcome": verdict.outcome,
        "decision": verdict.decision,
        "answer": verdict.truth.decisions[0],
        "hard": verdict.truth.hard,
    }
    return (
        row | dict.fromkeys(usual_tags()) | {name: tag for name, tag in item.tags.items() if name not in row}
    )


def spread(name: str, estimate: Estimate | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None, None, None), strict=True))


def _about(card: Scorecard) -> Row:
    return {
        "run": card.name,
        "model": card.manifest.model,
        "name": card.manifest.label,
        "condition": card.manifest.condition,
        "endpoint": card.manifest.base_url,
        "created": card.manifest.created.isoformat(timespec="seconds"),
        "task": card.manifest.spec.task,
        "model_versions": list(card.versions),
    }


def _fault_rows(card: Scorecard) -> Iterator[Row]:
    for surface, verdicts in grouped(card.verdicts, "surface").items():
        for fault, count in fault_counts(verdicts):
            yield {"surface": surface, "fault": fault, "count": count, "items": len(verdicts)}


def _score_rows(card: Scorecard, by: Sequence[str]) -> Iterator[Row]:
    everything, waiting = card.verdicts, card.agenda.awaiting_feedback
    growing = card.agenda.grows()
    whole_run = {
        **horizon_fields(card),
        **spread("run_consistency", consistency(everything)),
        **usage_fields(card.spending),
        "settings": card.manifest.settings,
        "remarks": card.manifest.task.reported.remarks([verdict.problem for verdict in everything]),
        "stopped_early": bool(card.run.ended_early),
    }
    for keys, verdicts in cells(everything, by):
        scores, samples = score(verdicts), card.manifest.spec.samples
        row = _about(card) | {"surface": "all"} | keys
        row["items"] = scores.items
        row.update(scores.counts.items())
        row["complete"] = not (scores.counts["missing"] or growing)
        for name in ("simple", "explained", "hard", "balanced"):
            row |= spread(f"{name}_accuracy", getattr(scores, name))
        for measure, estimate in task_measures(verdicts):
            row |= spread(measure.field, estimate)
        if samples > 1:
            pass_at, majority = sampled(verdicts, samples)
            for k, estimate in pass_at.items():
                row |= spread(f"pass_at_{k}", estimate)
            row |= spread("majority_accuracy", majority)
        row |= spread("unexplained_rate", scores.gap) | spread("content_effect", content_effect(verdicts))
        for name in ("simple", "explained"):
            asked = name == "simple" or card.manifest.rules.explained
            row[f"{name}_accuracy_min"], row[f"{name}_accuracy_max"] = (
                scores.bounds(name) if asked else (None, None)
            )
        for tries, estimate in enumerate(after_feedback(card, verdicts), 1):
            row |= spread(f"explained_after_{tries}", estimate)
            row["feedback_missing"] = sum(verdict.item.id in waiting for verdict in verdicts)
        for one in baselines(verdicts):
            row[f"{one.name}_baseline"] = one.simple if one.explained is None else one.explained
        yield row | whole_run
