"""The cron job: checks each model and condition of a command, and delivers the verdicts together."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from errno import EDQUOT, EFBIG, EIO, ENOSPC
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import Timeout

from ..errors import Busy, UsageError
from ..runs.budget import Budget
from ..runs.store import MANIFEST, REPORTS, readable_runs
from ..study.config import read_toml, settings_in
from ..study.design import Study
from ..study.placement import claim_runs, dated_folder, slug
from ..study.plan import Plan, draft_plans, subject_for
from ..study.runner import Watch, by_endpoint, run_plans
from ..study.session import INTERRUPTED
from ..study.settings import DeliveryOptions, Settings, Target
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.protocol import Halt
from .alerts import deliver, require_deliverable
from .baseline import Job, assign_baselines
from .history import HISTORY, record
from .result import CheckResult
from .stopping import Forecast, StopEarly

# With 256 items a five-point drop is caught only about a fifth of the time.
ENOUGH_ITEMS = 1024


async def check_models(study: Study, watch: Watch = nullcontext) -> list[CheckResult]:
    """Delivers what it returns. What it raises is for the caller to pass to `deliver_failure`."""
    delivery, home = study.shared.get(DeliveryOptions), study.shared.get(Target).out or REPORTS
    require_deliverable(delivery)
    try:
        results = await _Command(study.without_horizons(), home, watch).check_all()
    except UsageError as error:
        results = [_false_start(error, home)]
    deliver(results, delivery, home)
    return results


def deliver_failure(error: BaseException, given: Mapping[str, Any], config: Path | None) -> CheckResult:
    """So that yesterday's pass is not left standing. It goes by those of the settings that are valid."""
    places = [(given, Path())]
    valid: dict[str, Any] = {}
    if config:
        with suppress(UsageError):
            places.insert(0, (read_toml(config), config.parent))
    for table, folder in places:
        for name, value in table.items():
            with suppress(UsageError):
                one = Settings(settings_in({name: value}, folder))
                one.get(DeliveryOptions)
                one.get(Target)
                valid |= one.given
    result = _false_start(error, Settings(valid).get(Target).out or REPORTS)
    deliver([result], Settings(valid).get(DeliveryOptions))
    return result


class _Command:
    def __init__(self, study: Study, home: Path, watch: Watch) -> None:
        if (home / MANIFEST).exists():
            raise UsageError(f"{home} is one run. For check, --out names the folder that holds its runs.")
        self._home, self._watch, self._jobs = home, watch, _jobs(study, home)
        assign_baselines(self._jobs, home)
        self._budget = Budget(study.shared.get(EndpointOptions).budget)
        self._dollars = self._budget.left
        self._forecasts: list[Forecast] = []
        self._waiting: dict[int, Path] = {}
        """The folder in which each job has left a batch. That is all that a check takes from an earlier one."""
        self._halts: dict[str | None, Halt] = {}
        """Why an endpoint is asked no more."""

    async def check_all(self) -> list[CheckResult]:
        with ExitStack() as locks:
            # All from start to end, or an overlapping job would pay for those that this one is not on.
            for job in self._jobs:
                with suppress(OSError):  # It comes up again in that check's turn, and is its result.
                    locks.enter_context(job.lock)
            self._find_batches()
            return await by_endpoint([job.plans[0] for job in self._jobs], self._check, self._waiting)

    def _find_batches(self) -> None:
        folders = filter(has_open_batch, [*self._home.glob("*/"), *self._home.glob("*/[!.]*/")])
        stored = [run for run in readable_runs(sorted(folders)) if run.manifest.command != "run"]
        plans = [(index, plan) for index, job in enumerate(self._jobs) for plan in job.plans]
        for run, (index, plan) in zip(claim_runs(stored, [plan for _, plan in plans]), plans, strict=True):
            if run and run.manifest.suite == plan.manifest.suite:
                self._waiting[index] = run.folder.parent if run.manifest.suite else run.folder
                self._budget.count(run)

    async def _check(self, index: int) -> CheckResult:
        """Every way of ending is a result."""
        job = self._jobs[index]
        result = CheckResult(planned=job.manifest)
        try:
            with job.lock:
                await self._reach_verdict(result, job, self._waiting.get(index))
        except (Timeout, Busy):
            return CheckResult("busy", "No verdict. An earlier check is still running.", job.manifest)
        except (UsageError, OSError) as error:
            result = CheckResult(*_blame(error), job.manifest, result.new)
        record(result, self._home, job.path.stem, job.options.keep)
        return result

    async def _reach_verdict(self, result: CheckResult, job: Job, folder: Path | None) -> None:
        options = job.options
        if halt := self._halts.get(job.manifest.base_url):
            result.message = f"No verdict. {halt.reason}"
            return
        if "explained" in options.floors and not job.manifest.rules.explained:
            raise UsageError("--min-explained needs explanations, and these settings ask for none.")
        # Subjects are made only now, so that a key which is not set costs no other model its night.
        plans = [plan._replace(subject=subject_for(plan.arm)) for plan in job.plans]
        old = job.baseline()
        least = items = sum(len(plan.items) for plan in plans)
        if options.stop_early and old and not options.accept:
            for index, (card, plan) in enumerate(zip(old, plans, strict=True)):
                schedule = StopEarly(card, plan.items, options.floors)
                plans[index] = plan._replace(schedule=schedule)
                least -= max(0, len(plan.items) - schedule.least)
        forecast = Forecast(self._dollars, items, least, self._forecasts)
        plans = [plan._replace(give_up=forecast) for plan in plans]
        folder = folder or dated_folder(self._home, job.manifest, job.manifest.suite)
        halt = await self._ask(result, plans, folder, forecast)
        if halt or result.new.obstacle():
            said = ["No verdict.", result.new.obstacle(), halt and halt.reason, halt and forecast.shortfall()]
            result.message = " ".join(filter(None, said))
            return
        result.old = old
        result.judge(options)
        if result.recorded:
            job.move_baseline(result.new)

    async def _ask(
        self, result: CheckResult, plans: Sequence[Plan], folder: Path, forecast: Forecast
    ) -> Halt | None:
        """Part by part, until one is left unfinished."""
        try:
            for plan in plans:
                out = folder / slug(plan.manifest.part)
                ((card, halt, interrupted),) = await run_plans([plan], out, self._budget, self._watch)
                if interrupted:
                    self._halts = {job.manifest.base_url: INTERRUPTED for job in self._jobs}
                elif halt and halt.outage:
                    self._halts[plan.manifest.base_url] = halt
                if out.exists():  # A run that got nothing has been removed.
                    result.new.append(card)
                if halt and halt.misconfigured:
                    raise UsageError(halt.reason)
                if not card.agenda.finished or result.new.obstacle():
                    return halt
        finally:
            forecast.ended = True
            with suppress(OSError):
                folder.rmdir()  # If nothing came of it.
        return None


def _jobs(study: Study, home: Path) -> list[Job]:
    plans = [
        plan._replace(manifest=replace(plan.manifest, command="check"), tabled=False)
        for plan in draft_plans(study, ENOUGH_ITEMS)
    ]
    jobs = []
    for _, group in groupby(plans, key=lambda plan: (plan.arm.model, plan.arm.name, plan.arm.condition)):
        parts = list(group)
        with study.about(parts[0].arm):
            jobs.append(Job(parts, home))
    return jobs


def _blame(error: BaseException) -> tuple[str, str]:
    """A status and a message. Bad settings are an error. A full or failing disk is an outage, as is a crash."""
    cause, text = error.__context__, str(error)
    if isinstance(error, OSError):
        cause = error
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    elif not isinstance(error, UsageError):
        return "incomplete", f"No verdict. The check ended in {type(error).__name__}."
    if isinstance(cause, OSError) and cause.errno in (ENOSPC, EDQUOT, EFBIG, EIO):
        return "incomplete", f"No verdict. {text}"
    return "error", text


def _false_start(error: BaseException, home: Path) -> CheckResult:
    """It begins no history, since `home` may be the mistake."""
    result = CheckResult(*_blame(error))
    with suppress(OSError, ValueError):
        if (home / HISTORY).is_file():
            record(result, home)
    return result
