"""Reads a TOML file of settings: those at the top, and those of each model and condition."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError
from ..options import flag_of, settings_of
from .check_options import DeliveryOptions
from .settings import CHECK_SETTINGS, Settings

MAX_NAME_CHARACTERS = 60
_NAME = re.compile(rf"[^\x00-\x1f\x7f-\x9f]{{1,{MAX_NAME_CHARACTERS}}}")
_WHOLE_STUDY = {"out", "budget", *(setting.name for setting in settings_of(DeliveryOptions))}


class TomlTable(NamedTuple):
    """One model's, or one condition's."""

    name: str | None
    given: Mapping[str, Any]
    """By field name. In a condition, `models` names those that it is for."""


class Config(NamedTuple):
    top: Mapping[str, Any] = {}
    models: Sequence[TomlTable] = ()
    conditions: Sequence[TomlTable] = ()
    file_name: str | None = None


@contextmanager
def within(place: object) -> Iterator[None]:
    """Says where a mistake was made."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}" if place else str(error)) from error.__context__


def read_config(path: Path) -> Config:
    import tomllib

    from ..intake.text import read_text

    text = read_text(path, max_megabytes=1)
    with within(path):
        try:
            top = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(str(error)) from None
        except (RecursionError, ValueError):
            raise UsageError("It has a value that is too long, or nested too deeply.") from None
        models, conditions = _take_tables(top)
        return Config(
            _given(top, path.parent),
            [_model(number, table, path.parent) for number, table in enumerate(models, 1)],
            [_condition(name, table, path.parent) for name, table in conditions.items()],
            path.name,
        )


def _take_tables(top: dict[str, Any]) -> tuple[list[dict[str, Any]], dict[str, dict[str, Any]]]:
    from pydantic import TypeAdapter, ValidationError

    def take(name: str, shape: Any, empty: object, spelling: str) -> Any:
        # A plain list of models is the setting, and no table.
        key = next((key for key in top if key.lower() == name and _has_table(top[key])), None)
        try:
            return TypeAdapter(shape).validate_python(top.pop(key) if key else empty)
        except ValidationError:
            raise UsageError(f"Write each of the {name} as a table that begins {spelling}.") from None

    models = take("models", list[dict[str, Any]], [], "[[models]]")
    conditions = take("conditions", dict[str, dict[str, Any]], {}, "[conditions.NAME]")
    for key in (key for key, value in top.items() if _has_table(value)):
        raise UsageError(f"{key} is a table, and the only tables are [[models]] and [conditions.NAME].")
    return models, conditions


def _has_table(value: object) -> bool:
    return any(isinstance(one, dict) for one in (value if isinstance(value, list) else [value]))


def _model(number: int, table: dict[str, Any], folder: Path) -> TomlTable:
    with within(f"model {number}"):
        name = next((_name(table.pop(key)) for key in list(table) if key.lower() == "name"), None)
        return TomlTable(name, _own(table, folder))


def _condition(name: str, table: dict[str, Any], folder: Path) -> TomlTable:
    with within(f"[conditions.{name[:MAX_NAME_CHARACTERS]}]"):
        return TomlTable(_name(name), _own(table, folder))


def _name(name: object) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name.strip())):
        raise UsageError(f"A name is text on one line, of 1 to {MAX_NAME_CHARACTERS} characters.")
    return name.strip()


def _own(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    given = _given(table, folder)
    for name in sorted(_WHOLE_STUDY & given.keys()):
        raise UsageError(f"{name.replace('_', '-')} is for the whole study. Move it above the first table.")
    return given


def _given(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Files that it names are found from its own folder, since cron starts elsewhere."""
    given = Settings(table, CHECK_SETTINGS).given
    for setting in (setting for group in CHECK_SETTINGS for setting in settings_of(group)):
        if setting.type == Path | None and isinstance(value := given.get(setting.name), str):
            if "\0" in value:
                raise UsageError(f"{flag_of(setting)} is not a path.")
            given[setting.name] = folder / Path(value).expanduser()
    return given
