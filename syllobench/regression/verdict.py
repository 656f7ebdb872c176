"""Checks one model: runs it, compares it with its baseline, and records the verdict."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from filelock import Timeout

from ..errors import Busy, UsageError
from ..reporting.text.changes import conclusion, version_change
from ..runs.budget import Budget
from ..runs.manifest import Manifest
from ..runs.store import Run
from ..scoring.comparison import Comparison, compare, expected_sensitivity, obstacle
from ..scoring.scorecard import Scorecard
from ..study.check_options import CheckOptions
from ..study.plan import Plan
from ..study.runner import Watch, run_plans
from ..subjects.protocol import Subject
from .baseline import BaselinePointer
from .fitness import mostly_unreadable, old_run, unfit
from .keeping import record
from .result import CheckResult, Floor
from .salvage import failure
from .stopping import StopEarly

# A verdict is about the model as it is now, so a check resumes only what it has just left.
_FRESH_HOURS = 1
_NAMED_BASELINES = 3


async def check_plan(
    plan: Plan,
    subject: Callable[[], Subject],
    options: CheckOptions,
    baseline: BaselinePointer,
    *,
    budget: Budget | None = None,
    watch: Watch = nullcontext,
) -> CheckResult:
    """Every way of ending is a result."""
    manifest, home = plan.manifest, baseline.home
    try:
        with baseline.lock:
            try:
                plan = plan._replace(subject=subject())
                old = old_run(plan, options, baseline)
                result = await _run(plan, options, old, home, budget, watch)
                if result.card and result.status == "pass":
                    result = _judge(result, result.card, old, options, baseline)
            except Busy:
                raise
            except (UsageError, OSError) as error:
                result = failure(manifest.model, error)
            result = record(result, home, baseline.key, manifest, options.keep)
    except (Timeout, Busy):
        result = CheckResult(
            manifest.model, "busy", "No verdict. An earlier check of this model is still running."
        )
    except OSError as error:
        result = failure(manifest.model, error)
    return attributed(result, manifest, _name(manifest, baseline))


def attributed(result: CheckResult, manifest: Manifest, name: str | None = None) -> CheckResult:
    return replace(
        result, endpoint=manifest.base_url, name=manifest.name or name, condition=manifest.condition
    )


async def _run(
    plan: Plan, options: CheckOptions, old: Scorecard | None, home: Path, budget: Budget | None, watch: Watch
) -> CheckResult:
    """A pass, so far, if the run can be judged."""
    if "explained" in options.floors and not plan.manifest.rules.explained:
        raise UsageError("--min-explained needs explanations, and these settings ask for none.")
    if options.stop_early and old and not options.accept:
        plan = plan._replace(schedule=StopEarly(old, plan.items, options.floors))
    ((card, halt, interrupted),) = await run_plans(
        [plan], home=home, budget=budget, watch=watch, idle_hours=_FRESH_HOURS
    )
    if halt and halt.misconfigured:
        raise UsageError(halt.reason)
    began = card.manifest.created >= plan.manifest.created
    result = CheckResult(plan.manifest.model, "pass", "", card, interrupted=interrupted, began_run=began)
    reason = obstacle(card)
    if reason or not card.agenda.finished:
        message = " ".join(filter(None, ["No verdict.", reason, halt and halt.reason]))
        return replace(result, status="incomplete", message=message)
    return result


def _judge(
    result: CheckResult,
    card: Scorecard,
    old: Scorecard | None,
    options: CheckOptions,
    baseline: BaselinePointer,
) -> CheckResult:
    floors = [Floor(name, card.accuracies[name], floor) for name, floor in options.floors.items()]
    broken = [str(floor) for floor in floors if floor.broken]
    comparison = compare(old, card) if old else None
    detectable = expected_sensitivity(card, options.stop_early)
    if comparison and not options.accept:
        status, said = comparison.status, [conclusion(comparison)]
        said = [*said, *broken] if status == "regression" else broken or said
        detectable = {change.accuracy: change.detectable for change in comparison.changes}
    elif flaw := unfit(card) or (not options.accept and mostly_unreadable(card)):
        status, said = (
            "incomplete",
            [*(broken or ["No verdict."]), flaw, "It is not recorded as the baseline."],
        )
    elif broken and not options.accept:
        status, said = "regression", [*broken, "The run is not recorded as the baseline."]
    else:
        baseline.move_to(card.run.folder)
        status, said = "baseline", [*broken, f"Recorded {card.run.folder} as the baseline."]
        said += [] if old else _left_behind(card, baseline.unused())
    status = "regression" if broken else status
    said += _version(comparison, status) if comparison else []
    return replace(
        result,
        status=status,
        message=" ".join(said),
        comparison=comparison,
        floors=floors,
        detectable=detectable,
    )


def _version(comparison: Comparison, status: str) -> list[str]:
    if changed := version_change(comparison):
        return [changed]
    known = status == "regression" and comparison.old.versions and comparison.new.versions
    return [f"Same model version as the baseline ({', '.join(comparison.new.versions)})."] if known else []


def _left_behind(card: Scorecard, others: list[Run]) -> list[str]:
    """A model that was swapped, moved or given other items starts afresh, and its user must hear of that."""
    said, ours = [], card.manifest
    # In a study, the others are for its other conditions to mention.
    pairing = [run for run in others if not run.manifest.differences(ours)]
    for run in (pairing or others)[:_NAMED_BASELINES]:
        theirs = run.manifest
        where = f" at {theirs.base_url}" if theirs.base_url and theirs.base_url != ours.base_url else ""
        differing = ", ".join(theirs.differences(ours))
        said.append(
            f"The old baseline of {theirs.model}{where}{f' (with other {differing})' if differing else ''} "
            "is now unused by this check."
        )
        if theirs.digest == ours.digest:
            said.append(f"To compare: syllobench compare {run.folder} {card.run.folder}")
            said[-1] += f" (or keep it, with --baseline {run.folder})."
    return said


def _name(manifest: Manifest, baseline: BaselinePointer) -> str:
    """Where the folder has this model on another endpoint too, a message must say which is meant."""
    twins = (
        run.manifest.model == manifest.model and run.manifest.base_url != manifest.base_url
        for run in baseline.others()
    )
    name = manifest.label
    if manifest.base_url and not manifest.name and any(twins):
        address = urlsplit(manifest.base_url)
        name += f" at {address.netloc}{address.path.removesuffix('/v1')}"
    return name
