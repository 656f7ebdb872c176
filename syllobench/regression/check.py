"""The cron job: run, compare with the baseline, and give a verdict."""

from contextlib import nullcontext
from dataclasses import replace
from math import ceil
from pathlib import Path

from filelock import Timeout

from ..errors import Busy, UsageError
from ..items.generate import Maker
from ..items.spec import ItemSpec
from ..reporting.changes import conclusion
from ..runs.store import MANIFEST, REPORTS, find_runs
from ..scoring.comparison import compare, obstacle, require_pairing
from ..scoring.scorecard import Scorecard
from ..study.plan import Plan, make_plans
from ..study.runner import Watch, run_plans
from ..study.settings import CHECK_SETTINGS, CheckOptions, Settings, Target
from ..subjects.endpoint_options import EndpointOptions
from .baseline import Baseline
from .notify import deliver, require_deliverable
from .result import CheckResult, Floor

# With 256 items a five-point drop is caught only about a fifth of the time.
_ENOUGH_ITEMS = 1024


def with_enough_items(settings: Settings) -> Settings:
    if {"repeats", "limit"} & settings.given.keys():
        return settings
    repeats = ceil(_ENOUGH_ITEMS / Maker(settings.get(ItemSpec)).count())
    return Settings({**settings.given, "repeats": repeats}, CHECK_SETTINGS)


async def check_models(settings: Settings, watch: Watch = nullcontext) -> list[CheckResult]:
    """Every way of ending is delivered, so that yesterday's pass is never left standing."""
    policy = settings.get(CheckOptions)
    require_deliverable(policy)
    try:
        results = await _check_each(with_enough_items(settings), policy, watch)
    except UsageError as error:
        results = [CheckResult("check", "error", str(error))]
    deliver(results, policy)
    return results


async def _check_each(settings: Settings, policy: CheckOptions, watch: Watch) -> list[CheckResult]:
    home, budget = settings.get(Target).out or REPORTS, settings.get(EndpointOptions).budget
    if (home / MANIFEST).exists():
        raise UsageError(
            f"{home} is one run. For check, --out names the folder that holds its runs and baseline."
        )
    results: list[CheckResult] = []
    for plan in make_plans(settings):
        model = plan.manifest.model
        if results and results[-1].interrupted:
            results.append(CheckResult(model, "incomplete", "No verdict. Interrupted.", interrupted=True))
            continue
        baseline = Baseline(home, plan.manifest)
        try:
            with baseline.lock:
                result = await _check(plan, policy, baseline, home, budget, watch)
        except (Timeout, Busy):
            result = CheckResult(
                model, "busy", "No verdict. An earlier check of this model is still running."
            )
        except UsageError as error:
            result = CheckResult(model, "error", str(error))
        except OSError as error:
            result = CheckResult(model, "error", f"Cannot write under {home}: {error.strerror}.")
        results.append(result)
        if budget is not None and result.card:
            budget -= result.card.spending.spent
    return results


async def _check(
    plan: Plan, policy: CheckOptions, baseline: Baseline, home: Path, budget: float | None, watch: Watch
) -> CheckResult:
    old = _old_run(plan, policy, baseline)
    ((card, halt, interrupted),) = await run_plans([plan], home=home, budget=budget, watch=watch)
    if halt and halt.misconfigured:
        raise UsageError(halt.reason)
    result = CheckResult(plan.manifest.model, "incomplete", "", card, interrupted=interrupted)
    reason = obstacle(card)
    if reason or not card.agenda.finished:
        return replace(result, message=" ".join(filter(None, ["No verdict.", reason, halt and halt.reason])))

    wanted = {"simple": policy.min_simple, "explained": policy.min_explained}
    floors = [
        Floor(name, card.accuracies[name], floor) for name, floor in wanted.items() if floor is not None
    ]
    comparison = compare(old, card) if old else None
    if comparison and not policy.accept:
        result = replace(result, status=comparison.status, message=conclusion(comparison))
    else:
        baseline.move_to(card)
        result = replace(result, status="baseline", message=f"Recorded {card.run.folder} as the baseline.")
    if broken := [str(floor) for floor in floors if floor.broken]:
        result = replace(result, status="regression", message=" ".join([*broken, result.message]))
    return replace(result, comparison=comparison, floors=floors)


def _old_run(plan: Plan, policy: CheckOptions, baseline: Baseline) -> Scorecard | None:
    """Whatever would keep the comparison from being made is found here, before anything is paid for."""
    try:
        old = _named_run(policy.baseline) if policy.baseline else baseline.load()
        if old:
            if reason := obstacle(old):
                raise UsageError(f"{reason} It cannot be a baseline.")
            old_ids = {verdict.item.id for verdict in old.verdicts}
            require_pairing(old, old_ids, plan.manifest, {item.id for item in plan.items})
    except UsageError as error:
        if policy.baseline:
            raise
        if policy.accept:
            return None
        raise UsageError(f"The baseline cannot be used. {error} To record a new one, add --accept.") from None
    if old and policy.baseline:
        baseline.move_to(old)
    return old


def _named_run(path: Path) -> Scorecard:
    if len(found := find_runs([path])) > 1:
        raise UsageError(f"{path} holds {len(found)} runs. Give --baseline one of them.")
    return Scorecard.load(found[0])
