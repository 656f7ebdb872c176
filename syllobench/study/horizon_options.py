"""The settings of a horizon run: those of any run, without the ones that would fix its items in advance."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..items.spec import ItemSpec
from ..options import option, require_range, settings_of
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..tasks import TASKS, task_named
from .design import Study
from .settings import RUN_SETTINGS, Settings, Target

_WITH_SIZES = [name for name, task in TASKS.items() if task.ladder]


def _as_in_run(name: str) -> Any:
    (setting,) = [one for one in settings_of(ItemSpec) if one.name == name]
    return option(setting.default, **setting.metadata)


@dataclass(frozen=True, kw_only=True)
class HorizonOptions:
    task: str = option(_WITH_SIZES[0], "A task that can be asked at any size.", metavar="TASK")
    limit: int = option(128, "The most items to ask.")
    surfaces: tuple[str, ...] = option(
        (), "How terms are named. [default: the task's]", flag="--surface", metavar="SURFACE"
    )
    seed: int = _as_in_run("seed")
    explain: str = _as_in_run("explain")
    empty_terms: bool = _as_in_run("empty_terms")
    prompt: Path | None = _as_in_run("prompt")
    system: str | None = _as_in_run("system")
    shots: int = _as_in_run("shots")
    words: Path | None = _as_in_run("words")

    def __post_init__(self) -> None:
        require_range("--limit", self.limit, 8, 1024)
        if not task_named(self.task).ladder:
            raise UsageError(f"--task {self.task} has no horizon. Choose from: {', '.join(_WITH_SIZES)}.")
        if self.explain == "none":
            raise UsageError("A horizon counts explanations, so it cannot go with --explain none.")


HORIZON_SETTINGS = (Target, HorizonOptions, Sampling, EndpointOptions)


def as_run(settings: Settings) -> Settings:
    """Those of the smallest ordinary run that asks in the same way."""
    task = task_named(settings.get(HorizonOptions).task)
    assert task.ladder
    given = {name: value for name, value in settings.given.items() if name != "limit"}
    ordinary = Settings({**given, "task": task.name, **task.ladder.options}, RUN_SETTINGS)
    if len(surfaces := ordinary.get(ItemSpec).surfaces) > 1:
        raise UsageError(
            f"A horizon is of one surface, not of {', '.join(surfaces)}. "
            "For several, give each a condition in a --config file."
        )
    return ordinary


def as_runs(study: Study) -> Study:
    arms = []
    for arm in study.arms:
        with study.about(arm):
            arms.append(arm._replace(settings=as_run(arm.settings)))
    return study._replace(arms=arms)
