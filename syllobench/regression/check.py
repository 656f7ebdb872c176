"""The cron job: checks each model and condition of a command, and delivers the verdicts together."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..errors import UsageError
from ..runs.budget import Budget
from ..runs.store import MANIFEST, REPORTS
from ..study.check_options import CheckOptions, DeliveryOptions
from ..study.design import Arm, Study
from ..study.plan import Plan, draft_plans, subject_for, title_of
from ..study.runner import Watch, by_endpoint
from ..study.settings import Target
from ..subjects.endpoint_options import EndpointOptions
from .baseline import BaselinePointer
from .delivery import deliver, require_deliverable
from .fitness import named_run
from .keeping import record_false_start
from .result import CheckResult
from .salvage import failure
from .verdict import attributed, check_plan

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
        record_false_start(results[0], home)
    deliver(results, delivery, home)
    return results


async def _check_each(study: Study, home: Path, watch: Watch) -> list[CheckResult]:
    if (home / MANIFEST).exists():
        raise UsageError(
            f"{home} is one run. For check, --out names the folder that holds its runs and baseline."
        )
    plans, budget = draft_plans(study, ENOUGH_ITEMS), Budget(study.shared.get(EndpointOptions).budget)
    options = _own_baselines(list(map(_options, study.arms, plans)), plans)
    keys = [BaselinePointer(home, plan.manifest).key for plan in plans]
    baselines = [BaselinePointer(home, plan.manifest, beside=keys) for plan in plans]
    interrupted = False

    async def check(index: int) -> CheckResult:
        nonlocal interrupted
        plan = plans[index]
        if interrupted:
            result = CheckResult(
                plan.manifest.model, "incomplete", "No verdict. Interrupted.", interrupted=True
            )
            return attributed(result, plan.manifest)
        # The subject is made inside, so that a key which is not set costs no other model its night.
        subject = partial(subject_for, study.arms[index])
        result = await check_plan(plan, subject, options[index], baselines[index], budget=budget, watch=watch)
        interrupted |= result.interrupted
        return result

    with ExitStack() as locks:
        # All from start to end, or an overlapping job would pay for those that this one is not on.
        for baseline in baselines:
            with suppress(OSError):  # It comes up again in that check's turn, and is its result.
                locks.enter_context(baseline.lock)
        return await by_endpoint(plans, check)


def _options(arm: Arm, plan: Plan) -> CheckOptions:
    """A model's floor on explanations does not reach into a condition that asks for none."""
    options = arm.settings.get(CheckOptions)
    exempt = arm.varied and "min_explained" not in arm.varied and not plan.manifest.rules.explained
    return replace(options, min_explained=None) if exempt else options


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
    one_model = len({(plan.manifest.label, plan.manifest.base_url) for plan in plans}) == 1
    alike = [plan for plan in plans if one_model or plan.manifest.model == theirs.model]
    if len({plan.manifest.base_url for plan in alike}) > 1:
        alike = [plan for plan in alike if plan.manifest.base_url == theirs.base_url]
    if len(alike) > 1:
        alike = [plan for plan in alike if not theirs.differences(plan.manifest)]
    if len(alike) > 1:
        alike = [plan for plan in alike if title_of(plan.manifest) == title_of(theirs)]
    if len(alike) != 1:
        raise UsageError(
            f"--baseline {baseline} is a run of {theirs.model}, and it is unclear which of the {len(plans)} "
            "checks it is meant for. Choose that one with --model, and with --condition in a study."
        )
    return alike[0]
