"""Declares a setting once, for the Python API, the command line and TOML files alike."""

from collections.abc import Collection
from dataclasses import field
from typing import Any

from .errors import UsageError


def option(default: Any, help: str, *, flag: str | None = None, metavar: str | None = None) -> Any:
    """A dataclass field that the command line offers as `--field-name`, or as `flag`."""
    return field(default=default, metadata={"help": help, "flag": flag, "metavar": metavar})


def require_choice(flag: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"Unknown {flag} {value!r}. Choose from: {', '.join(choices)}.")


def require_range(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} must be from {low:,} to {high:,}, not {value:,}.")
