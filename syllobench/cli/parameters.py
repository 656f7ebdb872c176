"""Offers the fields of the settings classes as options, so that no command restates them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperOption

from ..errors import UsageError
from ..options import flag_of, settings_of
from ..study.config import Config, read_config
from ..study.design import Study, compose, study_like
from ..study.settings import Choice
from .help_pages import CHOICES, Helpful

Command = Callable[..., None]

_CONFIG = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="Settings, or a whole study, in TOML. Options override it."
    ),
]


_LIKE = Annotated[
    Path | None,
    typer.Option("--like", metavar="RUN", help="Repeat a stored run: its items, and by default its model."),
]


class Strict(Helpful):
    """Refuses an option that takes one value and is given two, where the parser would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                ctx.fail(f"{option.opts[0]} takes one value, and is given {times} times.")
        return super().parse_args(ctx, args)


def _study(typed: dict[str, Any], groups: tuple[type, ...], config: Path | None, like: Path | None) -> Study:
    if not like:
        return compose(read_config(config) if config else Config(), typed, groups)
    if config or "conditions" in typed:
        raise UsageError("--like takes its settings from the run, so it takes no --config or --condition.")
    return study_like(like, typed)


def with_study(*groups: type, repeatable: bool = False) -> Callable[[Command], Command]:
    """The command's first parameter receives the study: the settings of each model and condition."""
    sources = {"config": _CONFIG, "like": _LIKE} if repeatable else {"config": _CONFIG}
    settings = [setting for group in (*groups, Choice) for setting in settings_of(group)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(config: Path | None, like: Path | None = None, **given: Any) -> None:
            options = {setting.name: given.pop(setting.name) for setting in settings}
            typed = {name: value for name, value in options.items() if value not in (None, [])}
            command(_study(typed, groups, config, like), **given)

        own = [
            one.replace(kind=Parameter.KEYWORD_ONLY)
            for one in list(signature(command).parameters.values())[1:]
        ]
        files = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in sources.items()
        ]
        parameters = [*map(_parameter, settings), *files, *own]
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
        autocompletion=CHOICES.get(setting.name),
    )
    return Parameter(
        setting.name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
