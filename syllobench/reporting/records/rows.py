"""A report as flat records, for JSON, CSV and DataFrames."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

from ...scoring.judge import OUTCOMES, Verdict
from ...scoring.measures import decision_counts, score, task_measures
from ...scoring.people import Likeness, People, likeness, likenesses
from ...scoring.scorecard import Effort, Scorecard
from ...scoring.statistics import spread
from ...subjects.protocol import Halt
from . import published
from .detail import scored_replies
from .groups import Group
from .keys import key_of, usual_tags
from .report import Report
from .tokens import mean

Row = dict[str, Any]


def records(report: Report) -> list[Row]:
    found, people = [], None if report.items else report.people
    beside = _beside(people, report.cards) if people else {}
    for card, run in report.runs.items():
        about = _about(card)
        found += [about | row | beside.get(card, {}) for row in _rows(run, report)]
    if people:
        found.append(_people_row(people))
    return found + published.ROWS if report.paper else found


def _rows(run: Group, report: Report) -> Iterable[Row]:
    if report.items:
        return _item_rows(run.card, full=report.full)
    if report.tally == "heuristic":
        return [one._asdict() for one in run.resemblances]
    if report.tally == "decision":
        return [{"form": form} | row for form, row in decision_counts(run.verdicts).items()]
    if report.of_faults:
        return [_where(group) | _faults(group) for group in run.by(*report.by)]
    whole = _of_the_run(run) | _among_others(run, report)
    return [_where(group) | _scores(group) | whole for group in run.by(*report.by or ["surface"])]


def horizon_row(card: Scorecard, halt: Halt | None) -> Row:
    """Without accuracies, which say nothing where the sizes follow the answers."""
    run = Group(card)
    row = _about(card) | {"run": str(card.run.folder), "items": card.size, "missing": card.missing}
    return row | {"complete": run.complete, "stopped": halt and halt.reason} | _of_the_run(run)


def _about(card: Scorecard) -> Row:
    manifest = card.manifest
    return {
        "run": card.name,
        "model": manifest.model,
        "name": manifest.label,
        "condition": manifest.condition,
        "endpoint": manifest.base_url,
        "created": manifest.created.isoformat(timespec="seconds"),
        "task": manifest.spec.task,
        "suite": manifest.suite,
        "part": manifest.part,
        "model_versions": list(card.versions),
    }


def _where(group: Group) -> Row:
    variations = {verdict.item.variation for verdict in group.verdicts}
    return {"surface": "all", "variation": variations.pop() if len(variations) == 1 else "all"} | group.keys


def _faults(group: Group) -> Row:
    count = len(group.verdicts)
    return {
        "count": count,
        "items": group.among,
        "share": count / group.among,
        "mean_fault_step": group.mean_fault_step,
        "mean_fault_depth": mean(group.depths),
        "mean_output_tokens": group.usage.mean_output_tokens,
    }


def _scores(group: Group) -> Row:
    scores, held = group.scores, group.held
    row: Row = {"items": len(group.verdicts)} | {outcome: group.counts[outcome] for outcome in OUTCOMES}
    row |= {"cut_off": group.cut_off, "complete": group.complete}
    row |= spread("simple_accuracy", scores.simple) | spread("explained_accuracy", scores.explained)
    row |= spread("hard_accuracy", scores.hard) | spread("unexplained_rate", scores.gap)
    for share in group.shares:
        row |= spread(share.field, share.estimate)
    row |= spread("held_accuracy", held and held.accuracy) | {"held_by_noise": held and held.noise}
    for name in ("simple", "explained"):
        row[f"{name}_accuracy_min"], row[f"{name}_accuracy_max"] = group.bounds(name) or (None, None)
    if group.manifest.sampling.feedback:
        row["feedback_missing"] = group.feedback_missing
    for one in group.baselines:
        row[f"{one.name}_baseline"] = one.simple if one.explained is None else one.explained
        if one.name == "table":
            row["table_hard_baseline"] = one.hard
    return row | group.usage._asdict()


def _of_the_run(run: Group) -> Row:
    card, growth = run.card, run.growth
    horizon: Row = {}
    if run.manifest.grows_to:
        value, low, high = run.horizon or (None, None, None)
        bound = None if value or not (low or high) else "lower" if low else "upper"
        horizon = spread("horizon", run.horizon) | {"horizon_bound": bound}
    return horizon | {
        **spread("run_consistency", run.consistency),
        "run_input_tokens": card.spending.input_tokens,
        "run_output_tokens": card.spending.output_tokens,
        "run_cost": card.spending.cost,
        "run_estimated_extra_cost": card.spending.estimated,
        "run_tokens_double_every": growth and growth.doubling,
        "run_tokens_power": growth and growth.power,
        "settings": run.manifest.settings,
        "remarks": run.remarks,
        "suspicions": card.suspicions,
        "server_limit": card.server_limit,
        "void": card.void,
        "stopped_early": bool(card.run.ended_early),
    }


def _among_others(run: Group, report: Report) -> Row:
    board = next(number for number, runs in enumerate(report.leaderboards, 1) if run in runs)
    profile = next((one for one in chain(*report.suites.values()) if run.card in one.cards), None)
    return {
        "leaderboard": board,
        "run_rank": report.ranks.get(run),
        **spread("suite_score", profile and profile.score),
        "suite_rank": profile and profile.rank,
    }


def _beside(people: People, cards: Sequence[Scorecard]) -> dict[Scorecard, Row]:
    """What the rows of each run gain: its likeness to the people."""
    simple = score(people.verdicts).simple
    return {
        card: {"human_accuracy": simple and simple.value} | _correlations("human", like)
        for card, like in likenesses(people, cards).items()
    }


def _people_row(people: People) -> Row:
    row: Row = {"run": people.source, "model": "people", "task": people.task.name, "surface": "all"}
    row |= {"people": people.persons, "items": len(people.verdicts)}
    row |= spread("simple_accuracy", score(people.verdicts).simple)
    for measure, estimate in task_measures(people.verdicts):
        row |= spread(measure.field, estimate)
    row |= _correlations("solver", likeness(people.verdicts, people.solver))
    return row | _correlations("halves", likeness(*people.halves))


def _correlations(whose: str, like: Likeness) -> Row:
    name = f"{whose}_correlation_by"
    return spread(f"{name}_pair", like.by_pair) | spread(f"{name}_answer", like.by_answer)


def _item_rows(card: Scorecard, *, full: bool) -> Iterator[Row]:
    """A dataset's tag gives way to a column of the same name."""
    manifest, keys = card.manifest, ["variation", "repeat", "sample", *usual_tags()]
    settings = asdict(manifest.sampling) | {"shots": manifest.spec.shots}
    about, replies = _about(card), scored_replies(card, card.verdicts) if full else {}
    for verdict in card.verdicts:
        item = verdict.item
        row = about | _judged(verdict) | {key: key_of(verdict, key) for key in keys}
        row |= settings | card.effort.get(item.id, Effort())._asdict()
        if full:
            reply = replies[item.id][0] if verdict.answered else None
            row["statements"] = item.text
            row |= {"reply": reply and reply.text, "reasoning": reply and reply.reasoning}
        yield row | {name: tag for name, tag in item.tags.items() if name not in row}


def _judged(verdict: Verdict) -> Row:
    item, asked = verdict.item, verdict.answered and verdict.item.rules.explained
    return {
        "id": item.id,
        "form": item.form,
        "cluster": verdict.problem.cluster,
        "surface": item.surface,
        "decision_correct": verdict.decision_correct if verdict.answered else None,
        "explanation_correct": verdict.explanation_correct if asked else None,
        "explained": verdict.explained if asked else None,
        "fault": verdict.fault,
        "fault_kind": verdict.fault_kind,
        "steps": verdict.steps,
        "fault_step": verdict.fault_step,
        "fault_statement": verdict.fault_statement,
        "reason": verdict.reason,
        "outcome": verdict.outcome,
        "decision": verdict.decision,
        "answer": verdict.truth.decisions[0],
        "hard": verdict.truth.hard,
    }
