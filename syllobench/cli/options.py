"""Offers the fields of the settings classes as options, so that no command restates them."""

from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from ..options import flag_of, settings_of
from ..study.settings import Settings, read_config

Command = Callable[..., None]

_CONFIG = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Read settings from a TOML file. Options override it."),
]


def with_settings(*groups: type) -> Callable[[Command], Command]:
    """The command's first parameter receives the settings that the user gave."""
    settings = [setting for group in groups for setting in settings_of(group)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(config: Path | None, **given: Any) -> None:
            typed = {setting.name: given.pop(setting.name) for setting in settings}
            merged = read_config(config) if config else {}
            merged |= {name: value for name, value in typed.items() if value not in (None, [])}
            command(Settings({name: merged[name] for name in typed if name in merged}, groups), **given)

        own = [
            one.replace(kind=Parameter.KEYWORD_ONLY)
            for one in list(signature(command).parameters.values())[1:]
        ]
        config = Parameter("config", Parameter.KEYWORD_ONLY, default=None, annotation=_CONFIG)
        parameters = [*map(_parameter, settings), config, *own]
        wrapper.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {one.name: one.annotation for one in parameters}
        return wrapper

    return decorate


def _parameter(setting: Field[Any]) -> Parameter:
    """Every option defaults to None, so that what the user left out can come from the TOML file."""
    kind: Any = setting.type
    if get_origin(kind) is tuple:
        kind = list[get_args(kind)[0]]  # type: ignore[misc]
    default = f" [default: {setting.default}]" if setting.default else ""
    numeric = {int, float} & {setting.type, *get_args(setting.type)}
    option = typer.Option(
        flag_of(setting),
        help=setting.metadata["help"] + default,
        metavar=setting.metadata["metavar"] or ("N" if numeric else None),
    )
    return Parameter(
        setting.name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
