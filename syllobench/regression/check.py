"""The cron job: checks each model and condition of a command, and delivers the verdicts together."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import fields, replace
from errno import EDQUOT, EFBIG, EIO, ENOSPC
from math import inf
from pathlib import Path
from typing import Any

from filelock import Timeout

from ..errors import Busy, UsageError
from ..intake.text import read_text
from ..runs.budget import Budget
from ..runs.store import MANIFEST, REPORTS, readable_runs
from ..study.check_options import CheckOptions, DeliveryOptions
from ..study.design import Study
from ..study.placement import claim_runs, dated_folder, slug
from ..study.plan import Plan, draft_plans, subject_for
from ..study.runner import Watch, by_endpoint, run_plans
from ..study.session import INTERRUPTED
from ..study.settings import Settings, Target
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.protocol import Halt
from .alerts import deliver, require_deliverable
from .baseline import Baseline, Job, baselines_for, given_baselines
from .history import HISTORY, record
from .judging import judge
from .result import CheckResult, Runs
from .stopping import Forecast, StopEarly

# With 256 items a five-point drop is caught only about a fifth of the time.
ENOUGH_ITEMS = 1024


async def check_models(study: Study, watch: Watch = nullcontext) -> list[CheckResult]:
    """Delivers what it returns. What it raises is for the caller to pass to `deliver_failure`."""
    delivery, home = study.shared.get(DeliveryOptions), study.shared.get(Target).out or REPORTS
    require_deliverable(delivery)
    try:
        results = await _Command(study, home, watch).check_all()
    except UsageError as error:
        results = [_false_start(error, home)]
    deliver(results, delivery, home)
    return results


def deliver_failure(
    error: BaseException, given: Mapping[str, Any], config: Path | None = None
) -> CheckResult:
    """So that yesterday's pass is not left standing, wherever the settings can be read."""
    written: dict[str, Any] = {}
    if config:
        with suppress(UsageError, OSError, ValueError, RecursionError):
            top = tomllib.loads(read_text(config))
            written = {key.lower().replace("-", "_"): value for key, value in top.items()}
        for name in ("junit", "summary", "out"):
            if isinstance(written.get(name), str):
                written[name] = config.parent / Path(written[name]).expanduser()
    written |= {name: value for name, value in given.items() if value is not None}
    usable = {}
    for name in written.keys() & {setting.name for setting in fields(DeliveryOptions)}:
        with suppress(UsageError):
            alone = Settings({name: written[name]}, (DeliveryOptions,)).get(DeliveryOptions)
            usable[name] = getattr(alone, name)
    result = _false_start(error, Path(str(written.get("out", REPORTS))))
    deliver([result], DeliveryOptions(**usable))
    return result


class _Command:
    def __init__(self, study: Study, home: Path, watch: Watch) -> None:
        if (home / MANIFEST).exists():
            raise UsageError(
                f"{home} is one run. For check, --out names the folder that holds its runs and baseline."
            )
        self._home, self._watch = home, watch
        self._jobs = given_baselines(_jobs(study))
        self._baselines = baselines_for(self._jobs, home)
        self._dollars = study.shared.get(EndpointOptions).budget
        self._budget = Budget(self._dollars)
        self._forecasts: list[Forecast] = []
        self._waiting: dict[int, Path] = {}
        self._halts: dict[str | None, Halt] = {}
        """Why an endpoint is asked no more."""

    async def check_all(self) -> list[CheckResult]:
        with ExitStack() as locks:
            # All from start to end, or an overlapping job would pay for those that this one is not on.
            for baseline in self._baselines:
                with suppress(OSError):  # It comes up again in that check's turn, and is its result.
                    locks.enter_context(baseline.lock)
            self._waiting = self._find_batches()
            return await by_endpoint([job.plans[0] for job in self._jobs], self._check, self._waiting)

    def _find_batches(self) -> dict[int, Path]:
        """The folder in which each job has left a batch. That is all that a check takes from an earlier one."""
        folders = filter(has_open_batch, [*self._home.glob("*/"), *self._home.glob("*/[!.]*/")])
        stored = [run for run in readable_runs(sorted(folders)) if run.manifest.command != "run"]
        plans = [(index, plan) for index, job in enumerate(self._jobs) for plan in job.plans]
        found: dict[int, Path] = {}
        for run, (index, plan) in zip(claim_runs(stored, [plan for _, plan in plans]), plans, strict=True):
            if run and run.manifest.suite == plan.manifest.suite:
                found[index] = run.folder.parent if run.manifest.suite else run.folder
                self._budget.count(run)
        return found

    async def _check(self, index: int) -> CheckResult:
        """Every way of ending is a result."""
        job, baseline = self._jobs[index], self._baselines[index]
        result = CheckResult("incomplete", "", job.manifest)
        try:
            with baseline.lock:
                try:
                    result = await self._verdict(result, job, baseline, self._waiting.get(index))
                except Busy:
                    raise
                except (UsageError, OSError) as error:
                    result = _failed(result, error)
                return record(result, self._home, baseline.path.stem, job.options.keep)
        except (Timeout, Busy):
            return replace(
                result, status="busy", message="No verdict. An earlier check of this model is still running."
            )
        except OSError as error:
            return _failed(result, error)

    async def _verdict(
        self, result: CheckResult, job: Job, baseline: Baseline, folder: Path | None
    ) -> CheckResult:
        options = job.options
        if halt := self._halts.get(job.manifest.base_url):
            return replace(result, message=f"No verdict. {halt.reason}")
        if "explained" in options.floors and not job.manifest.rules.explained:
            raise UsageError("--min-explained needs explanations, and these settings ask for none.")
        # The subject is made only now, so that a key which is not set costs no other model its night.
        subject, old = subject_for(job.arm), baseline.load()
        plans = [plan._replace(subject=subject) for plan in job.plans]
        least = items = sum(len(plan.items) for plan in plans)
        if options.stop_early and old and not options.accept:
            schedules = [
                StopEarly(card, plan.items, options.floors)
                for card, plan in zip(old.cards, plans, strict=True)
            ]
            plans = [plan._replace(schedule=one) for plan, one in zip(plans, schedules, strict=True)]
            least = sum(one.least for one in schedules)
        forecast = Forecast(inf if self._dollars is None else self._dollars, items, least, self._forecasts)
        folder = folder or dated_folder(self._home, job.manifest, job.manifest.suite)
        new, halt = await self._ask(plans, folder, forecast)
        result = replace(result, new=new)
        if halt or new.obstacle():
            said = ["No verdict.", new.obstacle(), halt and halt.reason, halt and forecast.shortfall()]
            return replace(result, message=" ".join(filter(None, said)))
        result = judge(result, new, old, options)
        if result.recorded:
            baseline.move_to(new)
        return result

    async def _ask(self, plans: Sequence[Plan], folder: Path, forecast: Forecast) -> tuple[Runs, Halt | None]:
        """Part by part, until one is left unfinished."""
        cards = []
        try:
            for plan in plans:
                out = folder / slug(plan.manifest.part)
                ((card, halt, interrupted),) = await run_plans(
                    [plan], out=out, budget=self._budget, watch=self._watch, give_up=forecast
                )
                cards.append(card)
                if interrupted:
                    self._halts = {job.manifest.base_url: INTERRUPTED for job in self._jobs}
                elif halt and halt.outage:
                    self._halts[plan.manifest.base_url] = halt
                if halt and halt.misconfigured:
                    raise UsageError(halt.reason)
                if not card.agenda.finished or Runs(cards).obstacle():
                    return Runs(cards), halt
        finally:
            forecast.ended = True
            with suppress(OSError):
                folder.rmdir()  # If nothing came of it.
        return Runs(cards), None


def _jobs(study: Study) -> list[Job]:
    study = study.without_horizons()
    jobs: dict[object, Job] = {}
    for arm, plan in zip(study.arms, draft_plans(study, ENOUGH_ITEMS), strict=True):
        options = arm.settings.get(CheckOptions)
        # A model's floor on explanations does not reach into a condition that asks for none.
        if arm.varied and "min_explained" not in arm.varied and not plan.manifest.rules.explained:
            options = replace(options, min_explained=None)
        job = jobs.setdefault((arm.model, arm.name, arm.condition), Job([], arm, options))
        job.plans.append(plan._replace(manifest=replace(plan.manifest, command="check"), tabled=False))
    return list(jobs.values())


def _failed(result: CheckResult, error: BaseException) -> CheckResult:
    """Bad settings are an error. A disk that is full or failing is an outage, and so is a crash."""
    cause = error if isinstance(error, OSError) else error.__context__
    text = str(error)
    if isinstance(error, OSError):
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    elif not isinstance(error, UsageError):
        return replace(
            result, status="incomplete", message=f"No verdict. The check ended in {type(error).__name__}."
        )
    if isinstance(cause, OSError) and cause.errno in (ENOSPC, EDQUOT, EFBIG, EIO):
        return replace(result, status="incomplete", message=f"No verdict. {text}")
    return replace(result, status="error", message=text)


def _false_start(error: BaseException, home: Path) -> CheckResult:
    """It begins no history, since `home` may be the mistake."""
    result = _failed(CheckResult("error", ""), error)
    with suppress(OSError, ValueError):
        if (home / HISTORY).is_file():
            record(result, home)
    return result
