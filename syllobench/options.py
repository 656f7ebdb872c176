"""Declares a setting once, for the Python API, the command line and TOML files alike."""

import shlex
from collections.abc import Collection
from dataclasses import Field, field, fields
from typing import Any

from .errors import UsageError


def option(default: Any, help: str, *, flag: str | None = None, metavar: str | None = None) -> Any:
    """A dataclass field that the command line offers as `--field-name`, or as `flag`."""
    return field(default=default, metadata={"help": help, "flag": flag, "metavar": metavar})


def flag_of(setting: Field[Any]) -> str:
    return setting.metadata.get("flag") or f"--{setting.name.replace('_', '-')}"


def as_flags(settings: Any, defaults: Any) -> list[str]:
    """The command-line words for the settings that differ from the defaults."""
    words = []
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if value != getattr(defaults, setting.name):
            for one in value if isinstance(value, tuple) else [value]:
                words += [flag_of(setting)] if one is True else [flag_of(setting), shlex.quote(str(one))]
    return words


def require_choice(flag: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"Unknown {flag} {value!r}. Choose from: {', '.join(choices)}.")


def require_range(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} must be from {low:,} to {high:,}, not {value:,}.")
