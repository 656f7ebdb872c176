"""Asking models from Python: runs, studies, horizons and checks."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from ..errors import UsageError
from ..regression.check import check_models, deliver_failure
from ..study.config import Config, read_config
from ..study.design import Study, compose, study_like
from ..study.importing import import_replies
from ..study.plan import plans_for_function
from ..study.runner import Ending, run_plans, run_whole
from ..study.settings import CHECK_SETTINGS, HORIZON_SETTINGS, ITEM_SETTINGS, RUN_SETTINGS, Target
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
    if like and callable(model):
        raise UsageError("like takes a model's name, and not a function.")
    if like:
        return await _ask(model, name, study_like(Path(like), settings | {"model": model}), "run")
    return await _ask(model, name, _study_of(model, name, settings, RUN_SETTINGS), "run")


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
    return _results(endings)


def run_study(config: Where, **settings: object) -> list[Result]:
    """Runs or resumes each model and condition of a TOML file. Keywords override it.

    A run that fails raises nothing, since the others may have been paid for: see its `stopped`.
    """
    return _wait_for(arun_study(config, **settings))


def horizon(model: str | Function, *, name: str | None = None, **settings: object) -> Result:
    """Finds the size that a model, or a function, explains half the time. See the result's `horizon`."""
    return _wait_for(_ask(model, name, _study_of(model, name, settings, HORIZON_SETTINGS), "horizon"))


def horizon_study(config: Where, **settings: object) -> list[Result]:
    """The horizon of each model and condition of a TOML file. As in `run_study`, a failure raises nothing."""
    endings = _wait_for(run_whole(compose(read_config(Path(config)), settings, HORIZON_SETTINGS)))
    return _results(endings)


def score(file: Where, *, out: Where | None = None, model: str = "imported", **settings: object) -> Result:
    """Imports a file of replies, as `syllobench score` does."""
    study = compose(Config(), settings, ITEM_SETTINGS)
    cards = import_replies(Path(file), study, model, Path(out) if out else None)
    return Result(cards, "Some replies are missing." if any(card.missing for card in cards) else None)


def check(model: str, **settings: object) -> dict[str, Any]:
    """The record of `syllobench check --format json`, for one model."""
    (record,) = _check(None, {**settings, "model": model})
    return record


def check_study(config: Where, **settings: object) -> list[dict[str, Any]]:
    """The records of `syllobench check --config FILE --format json`."""
    return _check(Path(config), settings)


def _study_of(
    model: str | Function | None, name: str | None, settings: Mapping[str, object], groups: tuple[type, ...]
) -> Study:
    if callable(model):
        model = name or str(getattr(model, "__name__", type(model).__name__))
    return compose(Config(), {**settings, "model": model}, groups)


async def _ask(model: str | Function | None, name: str | None, study: Study, job: str) -> Result:
    if len({arm.model for arm in study.arms}) > 1:
        raise UsageError(f"{job} takes one model. For several, use {job}_study.")
    if callable(model):
        endings = await run_plans(plans_for_function(model, study), out=study.shared.get(Target).out)
    else:
        arms = [arm._replace(name=name or arm.name) for arm in study.arms]
        endings = await run_whole(study._replace(arms=arms))
    for ending in endings:
        if ending.halt and ending.halt.misconfigured:
            raise UsageError(ending.halt.reason)
    return _results(endings)[0]


def _results(endings: Sequence[Ending]) -> list[Result]:
    """One for each model and condition."""
    groups: dict[tuple[str, str | None], list[Ending]] = {}
    for ending in endings:
        groups.setdefault((ending.card.manifest.label, ending.card.manifest.condition), []).append(ending)
    return [
        Result([one.card for one in parts], next((one.halt.reason for one in parts if one.halt), None))
        for parts in groups.values()
    ]


def _check(config: Path | None, settings: Mapping[str, object]) -> list[dict[str, Any]]:
    try:
        study = compose(read_config(config) if config else Config(), settings, CHECK_SETTINGS)
        return [result.record() for result in _wait_for(check_models(study))]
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
