"""One flat set of settings, from the command line, a TOML file or Python, checked the same way."""

import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, cast, get_origin

from ..errors import UsageError
from ..horizon.plan import HorizonOptions
from ..items.spec import ItemSpec
from ..options import checked, flag_of, option, settings_of
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..tasks import task_named
from .check_options import CheckOptions, DeliveryOptions

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Target:
    models: tuple[str, ...] = option(
        (),
        "A model of the endpoint's, builtin/NAME or euler/FOLDER. Repeat for several.",
        flag="--model",
        metavar="NAME",
    )
    out: Path | None = option(
        None, "The run's folder; for check, a study or several models, the folder of runs.", metavar="DIR"
    )


@dataclass(frozen=True, kw_only=True)
class Choice:
    conditions: tuple[str, ...] = option(
        (),
        "Take only this condition of the --config file. Repeat for several.",
        flag="--condition",
        metavar="NAME",
    )


@dataclass(frozen=True, kw_only=True)
class SuiteChoice:
    suite: str | None = option(
        None, "Ask a fixed set of items, for one score: quick, standard or paper.", metavar="NAME"
    )


ITEM_SETTINGS = (SuiteChoice, ItemSpec)
RUN_SETTINGS = (Target, *ITEM_SETTINGS, Sampling, EndpointOptions)
HORIZON_SETTINGS = (Target, HorizonOptions, Sampling, EndpointOptions)
CHECK_SETTINGS = (*RUN_SETTINGS, CheckOptions, DeliveryOptions)


class Settings:
    """The settings that were given, by field name. Each may be named as its flag is, as in `surface`."""

    def __init__(self, given: Mapping[str, Any], groups: tuple[type, ...]) -> None:
        if given.get("task") and isinstance(given["task"], str):
            task_named(given["task"])  # One from another package brings options of its own.
        known: dict[str, Field[Any]] = {}
        for setting in (setting for group in groups for setting in settings_of(group)):
            known[setting.name] = known[flag_of(setting)[2:].replace("-", "_")] = setting
        self._checked: dict[type, object] = {}
        self.given: dict[str, Any] = {}
        for name, value in given.items():
            if (key := name.lower().replace("-", "_")) not in known:
                near = "".join(f" Did you mean {match}?" for match in get_close_matches(key, known, n=1))
                raise UsageError(f"Unknown setting {name!r}.{near}")
            several = get_origin(known[key].type) is tuple
            value = os.fspath(value) if isinstance(value, os.PathLike) else value
            if value is not None:
                if known[key].name in self.given:
                    raise UsageError(f"{flag_of(known[key])[2:]} is given twice, in two spellings.")
                self.given[known[key].name] = (value,) if several and isinstance(value, str | int) else value

    def get(self, group: type[T]) -> T:
        if group not in self._checked:
            self._checked[group] = self._check(group)
        return cast(T, self._checked[group])

    def _check(self, group: type) -> object:
        given = {one.name: self.given[one.name] for one in settings_of(group) if one.name in self.given}
        own = {setting.name for setting in fields(group)}
        further = {name: given.pop(name) for name in given.keys() - own}
        return checked(group, given | {"options": further} if further else given)
