"""The cron job: checks each model and condition of a command, and delivers the verdicts together."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..runs.budget import Budget
from ..runs.store import MANIFEST, REPORTS
from ..study.check_options import CheckOptions, DeliveryOptions
from ..study.design import Study
from ..study.plan import Plan, draft_plans, subject_for
from ..study.runner import Watch, by_endpoint
from ..study.settings import Target
from ..subjects.endpoint_options import EndpointOptions
from .baseline import BaselinePointer
from .delivery import deliver, require_deliverable
from .result import CheckResult
from .salvage import failure
from .verdict import attributed, check_plan, named_run

# With 256 items a five-point drop is caught only about a fifth of the time.
ENOUGH_ITEMS = 1024


async def check_models(study: Study, watch: Watch = nullcontext) -> list[CheckResult]:
    """Delivers what it returns. What it raises is for the caller to pass to `deliver_failure`."""
    delivery, home = study.shared.get(DeliveryOptions), study.shared.get(Target).out or REPORTS
    require_deliverable(delivery)
    try:
        results = await _check_each(study, home, watch)
    except UsageError as error:
        results = [failure("check", error)]
    deliver(results, delivery, home)
    return results


async def _check_each(study: Study, home: Path, watch: Watch) -> list[CheckResult]:
    if (home / MANIFEST).exists():
        raise UsageError(
            f"{home} is one run. For check, --out names the folder that holds its runs and baseline."
        )
    plans, budget = draft_plans(study, ENOUGH_ITEMS), Budget(study.shared.get(EndpointOptions).budget)
    options = _own_baselines([arm.settings.get(CheckOptions) for arm in study.arms], plans)
    keys = [BaselinePointer(home, plan.manifest).key for plan in plans]
    interrupted = False

    async def check(index: int) -> CheckResult:
        nonlocal interrupted
        plan = plans[index]
        if interrupted:
            result = CheckResult(
                plan.manifest.model, "incomplete", "No verdict. Interrupted.", interrupted=True
            )
            return attributed(result, plan.manifest)
        try:
            plan = plan._replace(subject=subject_for(study.arms[index]))
        except UsageError as error:  # A key that is not set must not cost the other models their night.
            return attributed(failure(plan.manifest.model, error), plan.manifest)
        result = await check_plan(plan, options[index], home, budget=budget, watch=watch, beside=keys)
        interrupted |= result.interrupted
        return result

    return await by_endpoint(plans, check)


def _own_baselines(options: Sequence[CheckOptions], plans: Sequence[Plan]) -> list[CheckOptions]:
    def is_meant(baseline: Path, plan: Plan) -> bool:
        given = [other for other, own in zip(plans, options, strict=True) if own.baseline == baseline]
        return meant_plan(baseline, given) is plan

    return [
        own if own.baseline and is_meant(own.baseline, plan) else replace(own, baseline=None)
        for own, plan in zip(options, plans, strict=True)
    ]


def meant_plan(baseline: Path, plans: Sequence[Plan]) -> Plan:
    """Among several plans, --baseline is for the one that its run is most like, and never for all."""
    if len(plans) == 1:
        return plans[0]
    theirs = named_run(baseline).manifest
    alike = [plan for plan in plans if plan.manifest.model == theirs.model]
    if len(alike) > 1:
        alike = [
            plan
            for plan in alike
            if plan.manifest.base_url == theirs.base_url and not theirs.differences(plan.manifest)
        ]
    if len(alike) != 1:
        raise UsageError(
            f"--baseline {baseline} is a run of {theirs.model}, and it is unclear which of the {len(plans)} "
            "models it is meant for. Check that one alone, with --model."
        )
    return alike[0]
