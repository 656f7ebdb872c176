"""Asking models from Python: runs, studies, horizons and checks."""

import asyncio
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from ..errors import UsageError
from ..items.spec import ItemSpec
from ..regression.result import check_record
from ..study.climbing import climb_whole, horizon_plan_for_function
from ..study.config import Config, read_config
from ..study.design import Study, compose
from ..study.horizon_options import HORIZON_SETTINGS
from ..study.importing import import_replies
from ..study.like import study_like
from ..study.plan import plan_for_function
from ..study.runner import Ending, run_plans, run_whole
from ..study.settings import CHECK_SETTINGS, RUN_SETTINGS, Settings, Target
from ..subjects.function import Function
from .result import Result, Where

T = TypeVar("T")


async def arun(
    model: str | Function | None = None,
    *,
    name: str | None = None,
    like: Where | None = None,
    **settings: object,
) -> Result:
    """`run`, on the caller's event loop."""
    if callable(model):
        if like:
            raise UsageError("like takes a model's name, and not a function.")
        given = Settings(settings, RUN_SETTINGS)
        plan = plan_for_function(model, _name_of(model, name), given)
        endings = await run_plans([plan], out=given.get(Target).out)
    else:
        settings |= {"model": model}
        study = study_like(Path(like), settings) if like else compose(Config(), settings, RUN_SETTINGS)
        endings = await run_whole(_single(study, name))
    return _result(*endings)


def run(
    model: str | Function | None = None,
    *,
    name: str | None = None,
    like: Where | None = None,
    **settings: object,
) -> Result:
    """Runs or resumes a model by name, or a function from a prompt to a reply. `name` labels either.

    `like` repeats a stored run, as `--like` does.
    """
    return _wait_for(arun(model, name=name, like=like, **settings))


async def arun_study(config: Where, **settings: object) -> list[Result]:
    """`run_study`, on the caller's event loop."""
    endings = await run_whole(compose(read_config(Path(config)), settings, RUN_SETTINGS))
    return [Result(card, halt and halt.reason) for card, halt, _ in endings]


def run_study(config: Where, **settings: object) -> list[Result]:
    """Runs or resumes each model and condition of a TOML file. Keywords override it.

    A run that fails raises nothing, since the others may have been paid for: see its `stopped`.
    """
    return _wait_for(arun_study(config, **settings))


def horizon(model: str | Function, *, name: str | None = None, **settings: object) -> Result:
    """Finds the size that a model, or a function, explains half the time. See the result's `horizon`."""
    if callable(model):
        given = Settings(settings, HORIZON_SETTINGS)
        plan = horizon_plan_for_function(model, _name_of(model, name), given)
        return _result(*_wait_for(run_plans([plan], out=given.get(Target).out)))
    study = compose(Config(), settings | {"model": model}, HORIZON_SETTINGS)
    return _result(*_wait_for(climb_whole(_single(study, name, "horizon"))))


def horizon_study(config: Where, **settings: object) -> list[Result]:
    """The horizon of each model and condition of a TOML file. As in `run_study`, a failure raises nothing."""
    endings = _wait_for(climb_whole(compose(read_config(Path(config)), settings, HORIZON_SETTINGS)))
    return [Result(card, halt and halt.reason) for card, halt, _ in endings]


def score(file: Where, *, out: Where | None = None, model: str = "imported", **settings: object) -> Result:
    """Imports a file of replies, as `syllobench score` does."""
    card = import_replies(
        Path(file), model, Settings(settings, (ItemSpec,)).get(ItemSpec), Path(out) if out else None
    )
    return Result(card, "Some replies are missing." if card.missing else None)


def check(model: str, **settings: object) -> dict[str, Any]:
    """The record of `syllobench check --format json`, for one model."""
    (record,) = _check(None, {**settings, "model": model})
    return record


def check_study(config: Where, **settings: object) -> list[dict[str, Any]]:
    """The records of `syllobench check --config FILE --format json`."""
    return _check(Path(config), settings)


def _name_of(function: Function, name: str | None) -> str:
    return name or str(getattr(function, "__name__", type(function).__name__))


def _result(ending: Ending) -> Result:
    card, halt, _ = ending
    if halt and halt.misconfigured:
        raise UsageError(halt.reason)
    return Result(card, halt and halt.reason)


def _single(study: Study, name: str | None, job: str = "run") -> Study:
    if len(study.arms) > 1:
        raise UsageError(f"{job} takes one model. For several, use {job}_study.")
    return study._replace(arms=[arm._replace(name=name or arm.name) for arm in study.arms])


def _check(config: Path | None, settings: Mapping[str, object]) -> list[dict[str, Any]]:
    from ..regression.check import check_models
    from ..regression.salvage import deliver_failure

    try:
        study = compose(read_config(config) if config else Config(), settings, CHECK_SETTINGS)
        return list(map(check_record, _wait_for(check_models(study))))
    except Exception as error:
        deliver_failure(error, settings, config)
        raise


def _wait_for(job: Coroutine[Any, Any, T]) -> T:
    """On a loop of its own, in another thread, since a notebook's loop is already running in this one."""
    with ThreadPoolExecutor(1) as thread:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop = runner.get_loop()
        task = loop.create_task(job)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            # After an interrupt this stops the requests and frees the folder for the next try.
            loop.call_soon_threadsafe(task.cancel)
            thread.submit(runner.close).result()
