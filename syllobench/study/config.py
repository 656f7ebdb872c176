"""Reads a TOML file of settings: those at the top, and those of each model and condition."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..errors import UsageError
from ..intake.text import read_text
from ..options import flag_of, settings_of
from ..subjects.endpoint_options import EndpointOptions
from .settings import CHECK_SETTINGS, DeliveryOptions, Settings, Target, by_field

MAX_NAME_CHARACTERS = 60
_NAME = re.compile(rf"[^\x00-\x1f\x7f-\x9f]{{1,{MAX_NAME_CHARACTERS}}}")
_WHOLE_STUDY = {"out", "budget", *(setting.name for setting in settings_of(DeliveryOptions))}


class Model(NamedTuple):
    model: str
    name: str | None = None
    given: Mapping[str, Any] = {}

    def is_called(self, names: Sequence[str]) -> bool:
        return self.name in names or self.model in names


class Config(NamedTuple):
    top: Mapping[str, Any] = {}
    models: Sequence[Model] = ()
    """Those that have tables."""
    conditions: Mapping[str, Mapping[str, Any]] = {}
    """A condition's `models` are those that it is for."""
    file_name: str | None = None


@contextmanager
def within(place: object) -> Iterator[None]:
    """Says where a mistake was made."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}" if place else str(error)) from error.__context__


def read_config(path: Path) -> Config:
    stored = read_toml(path)
    with within(path):
        top = _in_lower_case(stored)
        tables = top.pop("models") if _has_table(top.get("models")) else []  # A plain list is the setting.
        named = top.pop("conditions", {})
        shaped = isinstance(tables, list) and isinstance(named, dict)
        if not (shaped and all(isinstance(table, dict) for table in [*tables, *named.values()])):
            raise UsageError("Write each model under [[models]], and each condition under [conditions.NAME].")
        if stray := [key for key, value in top.items() if _has_table(value)]:
            raise UsageError(f"{stray[0]} is a table. The only tables are [[models]] and [conditions.NAME].")
        top, conditions = settings_in(top, path.parent), {}
        for name, table in named.items():
            with within(f"[conditions.{name[:MAX_NAME_CHARACTERS]}]"):
                conditions[_name(name)] = _own(table, path.parent)
        return Config(top, _told_apart(_models(tables, models_in(top), path.parent)), conditions, path.name)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, max_megabytes=1))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{path} has a value that is too long, or nested too deeply.") from None


def settings_in(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Files that it names are found from its own folder, since cron starts elsewhere."""
    given = by_field(table, CHECK_SETTINGS)
    for setting in (setting for group in CHECK_SETTINGS for setting in settings_of(group)):
        if setting.type == Path | None and isinstance(value := given.get(setting.name), str):
            if "\0" in value:
                raise UsageError(f"{flag_of(setting)} is not a path.")
            given[setting.name] = folder / Path(value).expanduser()
    return given


def models_in(given: Mapping[str, Any]) -> list[str]:
    return list(dict.fromkeys(Settings(given).get(Target).models))


def _in_lower_case(table: Mapping[str, Any]) -> dict[str, Any]:
    for key, count in Counter(map(str.lower, table)).items():
        if count > 1:
            raise UsageError(f"{key} is given twice, in two spellings.")
    return {key.lower(): value for key, value in table.items()}


def _has_table(value: object) -> bool:
    return any(isinstance(one, dict) for one in (value if isinstance(value, list) else [value]))


def _models(tables: Sequence[dict[str, Any]], default: Sequence[str], folder: Path) -> list[Model]:
    models = []
    for number, written in enumerate(tables, 1):
        with within(f"model {number}"):
            table = _in_lower_case(written)
            name = _name(table.pop("name")) if "name" in table else None
            if len(own := models_in(given := _own(table, folder)) or default) != 1:
                raise UsageError('Each [[models]] table names one model, as in model = "NAME".')
        models.append(Model(own[0], name, given))
    if models and (unused := set(default) - {one.model for one in models}):
        raise UsageError(f"{min(unused)} is named at the top of the file. Give it a [[models]] table.")
    return models


def _told_apart(models: list[Model]) -> list[Model]:
    """One model on two providers needs no names."""
    counts = Counter(one.name or one.model for one in models)
    for index, one in enumerate(models):
        if counts[one.model] > 1 and not one.name and "base_url" in one.given:
            host = urlsplit(Settings(one.given).get(EndpointOptions).public_url()).netloc
            models[index] = one._replace(name=f"{one.model} at {host}")
    for label, count in Counter(one.name or one.model for one in models).items():
        if count > 1:
            raise UsageError(f'{count} models are called {label}. Give each its own name = "...".')
    return models


def _name(name: object) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name.strip())):
        raise UsageError(f"A name is text on one line, of 1 to {MAX_NAME_CHARACTERS} characters.")
    return name.strip()


def _own(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    given = settings_in(table, folder)
    if shared := _WHOLE_STUDY & given.keys():
        raise UsageError(f"{min(shared).replace('_', '-')} is for the whole study. Move it to the top.")
    return given
