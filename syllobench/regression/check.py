"""The cron job: checks each model of a command, and delivers the verdicts together."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from math import ceil
from pathlib import Path

from ..errors import UsageError
from ..items.generate import Maker
from ..items.spec import ItemSpec
from ..runs.budget import Budget
from ..runs.store import MANIFEST, REPORTS
from ..study.check_options import CheckOptions, DeliveryOptions
from ..study.plan import Plan, make_plans
from ..study.runner import Watch
from ..study.settings import CHECK_SETTINGS, Settings, Target
from ..subjects.endpoint_options import EndpointOptions
from .baseline import Baseline
from .delivery import deliver, require_deliverable
from .result import CheckResult
from .salvage import failure
from .verdict import check_plan, named_run

# With 256 items a five-point drop is caught only about a fifth of the time.
_ENOUGH_ITEMS = 1024


def with_enough_items(settings: Settings) -> Settings:
    if {"repeats", "limit"} & settings.given.keys():
        return settings
    repeats = ceil(_ENOUGH_ITEMS / Maker(settings.get(ItemSpec)).count())
    return Settings({**settings.given, "repeats": repeats}, CHECK_SETTINGS)


async def check_models(settings: Settings, watch: Watch = nullcontext) -> list[CheckResult]:
    """Delivers what it returns. What it raises is for the caller to pass to `deliver_failure`."""
    options, delivery = settings.get(CheckOptions), settings.get(DeliveryOptions)
    home = settings.get(Target).out or REPORTS
    require_deliverable(delivery)
    try:
        results = await _check_each(with_enough_items(settings), options, home, watch)
    except UsageError as error:
        results = [failure("check", error)]
    deliver(results, delivery, home)
    return results


async def _check_each(
    settings: Settings, options: CheckOptions, home: Path, watch: Watch
) -> list[CheckResult]:
    if (home / MANIFEST).exists():
        raise UsageError(
            f"{home} is one run. For check, --out names the folder that holds its runs and baseline."
        )
    plans, budget = make_plans(settings), Budget(settings.get(EndpointOptions).budget)
    meant = meant_plan(options.baseline, plans) if options.baseline else None
    keys = [Baseline(home, plan.manifest).key for plan in plans]
    results: list[CheckResult] = []
    for plan in plans:
        if results and results[-1].interrupted:
            model = plan.manifest.model
            results.append(CheckResult(model, "incomplete", "No verdict. Interrupted.", interrupted=True))
            continue
        own = options if plan is meant else replace(options, baseline=None)
        results.append(await check_plan(plan, own, home, budget=budget, watch=watch, beside=keys))
    return results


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
