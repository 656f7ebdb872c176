"""The Python API. Settings are keywords named as the command line's options are: `surface="random"`."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import UsageError
from .items.generate import generate
from .items.item import Item
from .items.spec import ItemSpec
from .items.typed import exported_item, typed_item
from .options import require_choice
from .regression.history import load_history, night_row
from .regression.result import check_record
from .reporting.changes import comparison_record
from .reporting.conditions import contrasted
from .reporting.contrast_tables import contrast_records
from .reporting.formats import FORMATS, figure_for, records
from .reporting.horizon_changes import horizon_change_record
from .reporting.horizon_views import horizon_fields
from .reporting.report import Report, split_keys
from .runs.store import REPORTS
from .scoring.comparison import compare as compare_cards
from .scoring.horizon_change import compare_horizons
from .scoring.judge import Verdict, judge
from .scoring.loading import load_whole
from .scoring.people import read_people
from .scoring.scorecard import Scorecard
from .study.climbing import climb_whole, horizon_plan_for_function
from .study.config import Config, read_config
from .study.design import Study, compose
from .study.horizon_options import HORIZON_SETTINGS
from .study.importing import import_replies
from .study.plan import plan_for_function
from .study.repeating import study_like
from .study.runner import Ending, run_plans, run_whole
from .study.settings import CHECK_SETTINGS, RUN_SETTINGS, Settings, Target
from .subjects.function import Function

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

T = TypeVar("T")
Where = str | PathLike[str]
Keys = str | Sequence[str] | None


@dataclass(frozen=True)
class Result:
    """A run that has just been made. It can be given wherever a run's folder can."""

    _card: Scorecard
    stopped: str | None = None
    """Why the run is incomplete, if it is."""

    @property
    def folder(self) -> Path:
        return self._card.run.folder

    @property
    def name(self) -> str:
        """What reports call the model."""
        return self._card.manifest.label

    @property
    def condition(self) -> str | None:
        return self._card.manifest.condition

    @property
    def simple_accuracy(self) -> float | None:
        return self._card.accuracies.get("simple")

    @property
    def explained_accuracy(self) -> float | None:
        return self._card.accuracies.get("explained")

    @property
    def items(self) -> int:
        return self._card.size

    @property
    def horizon(self) -> float | None:
        """Of a horizon run. With only one of its two ends, that end is a bound."""
        return horizon_fields(self._card).get("horizon")

    @property
    def horizon_low(self) -> int | None:
        return horizon_fields(self._card).get("horizon_low")

    @property
    def horizon_high(self) -> int | None:
        return horizon_fields(self._card).get("horizon_high")

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return FORMATS["table"](Report([self._card], brief=True)) + (self.stopped or "")


def make_items(**settings: object) -> list[Item]:
    """The items of `syllobench items`."""
    return generate(Settings(settings, (ItemSpec,)).get(ItemSpec))


def training_items(**settings: object) -> list[Item]:
    """Items whose prompts are in no benchmark run, whatever the seeds. Takes the settings of `make_items`."""
    if {"surface", "surfaces", "dataset"} & settings.keys():
        raise UsageError("Training items have terms of their own, so they take no surface and no dataset.")
    return make_items(surface="training", **settings)


def verify(item: Item | Mapping[str, Any] | Sequence[str], reply: str) -> Verdict:
    """Judges a reply to an item, to an item's `export()`, or to a list of statements that may be satisfiable."""
    if isinstance(item, Mapping):
        item = exported_item(item)
    elif not isinstance(item, Item):
        item = typed_item([item] if isinstance(item, str) else item)
    return judge(item, reply)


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


def report(*runs: Where, by: Keys = None, items: bool = False, humans: Where | None = None) -> "DataFrame":
    """The rows of `syllobench report --format json`. With no runs, of everything under `reports/`."""
    from pandas import DataFrame

    return DataFrame(records(_report(runs, by, humans, items)))


def render(
    *runs: Where,
    format: str,
    by: Keys = None,
    items: bool = False,
    paper: bool = False,
    humans: Where | None = None,
) -> str:
    """A report in any of the command line's text formats."""
    require_choice("format", format, FORMATS)
    return FORMATS[format](_report(runs, by, humans, items, paper))


def figure(*runs: Where, kind: str | None = None, by: Keys = None, humans: Where | None = None) -> "Figure":
    """A Matplotlib figure, as `syllobench report --figure KIND` draws it."""
    from .reporting.figures import draw

    wanted = _report(runs, by, humans)
    return draw(wanted, figure_for(wanted, kind))


def contrasts(*runs: Where, by: str | None = None) -> "DataFrame":
    """The rows of `syllobench compare --by KEY --format json`."""
    from pandas import DataFrame

    by, found = contrasted(load_whole([Path(run) for run in runs]), by)
    return DataFrame(contrast_records(found, by))


def compare(old: Where, new: Where) -> dict[str, Any]:
    """The record of `syllobench compare --format json`."""
    cards = Scorecard.load(Path(old)), Scorecard.load(Path(new))
    change = compare_horizons(*cards)
    return horizon_change_record(change) if change else comparison_record(compare_cards(*cards))


def check(model: str, **settings: object) -> dict[str, Any]:
    """The record of `syllobench check --format json`, for one model."""
    (record,) = _check(None, {**settings, "model": model})
    return record


def check_study(config: Where, **settings: object) -> list[dict[str, Any]]:
    """The records of `syllobench check --config FILE --format json`."""
    return _check(Path(config), settings)


def history(folder: Where = REPORTS) -> "DataFrame":
    """The rows of `syllobench history --format json`."""
    from pandas import DataFrame

    return DataFrame(map(night_row, load_history(Path(folder))))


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
    from .regression.check import check_models
    from .regression.salvage import deliver_failure

    try:
        study = compose(read_config(config) if config else Config(), settings, CHECK_SETTINGS)
        return list(map(check_record, _wait_for(check_models(study))))
    except Exception as error:
        deliver_failure(error, settings, config)
        raise


def _report(
    runs: Sequence[Where], by: Keys, humans: Where | None, items: bool = False, paper: bool = False
) -> Report:
    people = read_people(Path(humans)) if humans else None
    return Report(load_whole([Path(run) for run in runs]), split_keys(by), items, paper, people)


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
