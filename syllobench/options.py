"""Declares a setting once, for the Python API, the command line and TOML files alike."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import Field, field, fields
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from .errors import UsageError

T = TypeVar("T")


def option(default: Any, help: str, *, flag: str | None = None, metavar: str | None = None) -> Any:
    """A dataclass field that the command line offers as `--field-name`, or as `flag`."""
    return field(default=default, metadata={"help": help, "flag": flag, "metavar": metavar})


def flag_of(setting: Field[Any]) -> str:
    return setting.metadata.get("flag") or f"--{setting.name.replace('_', '-')}"


def settings_of(group: type[Any]) -> list[Field[Any]]:
    """The fields that are options, and any that the group gathers from elsewhere."""
    further: list[Field[Any]] = getattr(group, "further_settings", list)()
    return [*(setting for setting in fields(group) if setting.metadata), *further]


def as_flags(settings: Any, defaults: Any = None) -> list[str]:
    """The command-line words for the settings that differ from the defaults."""
    words = []
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if setting.metadata and value != getattr(defaults, setting.name, setting.default):
            for one in value if isinstance(value, tuple) else [value]:
                words += [flag_of(setting)] if one is True else [flag_of(setting), shlex.quote(str(one))]
    return words


def checked(group: type[T], given: Mapping[str, Any]) -> T:
    """The group's dataclass, with each value converted to its type."""
    if not given:
        return group()
    try:
        return cast(T, _adapter(cast(Any, group)).validate_python(given))
    except ValidationError as error:
        first = error.errors()[0]
        (setting,) = [setting for setting in fields(cast(Any, group)) if setting.name == first["loc"][0]]
        raise UsageError(f"{flag_of(setting)}: {first['msg']}.") from None


@cache
def _adapter(group: type) -> Any:
    return TypeAdapter(group)


def require_choice(flag: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"Unknown {flag} {value!r}. Choose from: {', '.join(choices)}.")


def require_range(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} must be from {low:,} to {high:,}, not {value:,}.")
