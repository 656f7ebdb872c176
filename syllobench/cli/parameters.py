"""Offers the fields of the settings classes as options, so that no command restates them."""

from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from ..errors import UsageError
from ..items.spec import ItemSpec
from ..items.surfaces import SURFACES
from ..options import flag_of, settings_of
from ..study.config import Config, read_config
from ..study.design import compose, study_like
from ..study.settings import CheckOptions, Choice, DeliveryOptions
from ..subjects.builtin import builtin_names
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..suites import suite_names
from ..tasks import TASKS, task_options

Command = Callable[..., None]

DryRun = Annotated[
    bool,
    typer.Option(
        "--dry-run", help="Only show the first request and an estimate.", rich_help_panel="Main options"
    ),
]
TableOrJson = Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the results.")]
_CONFIG = typer.Option(metavar="FILE", help="Settings, or a whole study, in TOML. Options override it.")
_LIKE = typer.Option(metavar="RUN", help="Repeat a stored run: its items, and by default its model.")


def _names(group: type) -> list[str]:
    return [setting.name for setting in settings_of(group)]


# An option goes under the last heading that has it.
_HEADINGS = {
    "Items": _names(ItemSpec),
    "Options of single tasks": [setting.name for setting in task_options()],
    "Your own data": ["dataset", "columns", "skip_unreadable", "words"],
    "How the model is asked": [*_names(Sampling), "prompt", "system", "shots", "samples", "explain"],
    "Endpoint": _names(EndpointOptions),
    "Money": ["price", "batch", "batch_tokens"],
    "Verdict": _names(CheckOptions),
    "Alerts": _names(DeliveryOptions),
    "Main options": ["models", "suite", "base_url", "out", "reasoning_effort", "max_tokens", "budget"],
}
_COMPLETIONS: dict[str, Callable[[], list[str]]] = {
    "models": builtin_names,
    "suite": lambda: list(suite_names()),
    "task": lambda: list(TASKS),
    "surfaces": lambda: [*SURFACES, "all"],
}


def with_study(*groups: type, repeatable: bool = False) -> Callable[[Command], Command]:
    """The command's first parameter receives the study: the settings of each model and condition."""
    settings = [setting for group in (*groups, Choice) for setting in settings_of(group)]
    added = [*map(_parameter, settings), _optional("config", Path, _CONFIG)]
    if repeatable:
        added.append(_optional("like", Path, _LIKE))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(config: Path | None, like: Path | None = None, **given: Any) -> None:
            options = {setting.name: given.pop(setting.name) for setting in settings}
            typed = {name: value for name, value in options.items() if value not in (None, [])}
            if not like:
                command(compose(read_config(config) if config else Config(), typed, groups), **given)
            elif config or "conditions" in typed:
                raise UsageError(
                    "--like takes its settings from the run, so it takes no --config or --condition."
                )
            else:
                command(study_like(like, typed), **given)

        _, *own = signature(command).parameters.values()
        parameters = [*added, *(one.replace(kind=Parameter.KEYWORD_ONLY) for one in own)]
        wrapper.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {one.name: one.annotation for one in parameters}
        return wrapper

    return decorate


def _parameter(setting: Field[Any]) -> Parameter:
    kind: Any = setting.type
    if get_origin(kind) is tuple:
        kind = list[get_args(kind)[0]]  # type: ignore[misc]
    default = f" [default: {setting.default}]" if setting.default else ""
    numeric = {int, float} & {setting.type, *get_args(setting.type)}
    option = typer.Option(
        flag_of(setting),
        help=setting.metadata["help"] + default,
        metavar=setting.metadata["metavar"] or ("N" if numeric else None),
        autocompletion=_COMPLETIONS.get(setting.name),
        rich_help_panel=next((key for key in reversed(_HEADINGS) if setting.name in _HEADINGS[key]), None),
    )
    return _optional(setting.name, kind, option)


def _optional(name: str, kind: Any, option: Any) -> Parameter:
    """Every option defaults to None, so that what the user left out can come from the TOML file."""
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])
