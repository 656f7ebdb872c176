"""One flat set of settings, from the command line, a TOML file or Python, checked the same way."""

import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast, get_origin

from ..errors import UsageError
from ..horizon.plan import HorizonOptions
from ..items.spec import ItemSpec
from ..options import checked, flag_of, option, require_choice, require_range, settings_of
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..tasks import task_named

T = TypeVar("T")
# They are tried in this order. Teams is last, since its workflows accept a post before they look at it.
WEBHOOK_FORMATS = ("json", "slack", "discord", "google-chat", "teams")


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


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """How one model is judged."""

    baseline: Path | None = option(None, "Make this run the baseline, and compare with it.", metavar="RUN")
    accept: bool = option(False, "Make the new run the baseline, whatever the comparison shows.")
    min_simple: float | None = option(None, "Fail below this simple accuracy, from 0 to 1.")
    min_explained: float | None = option(None, "Fail below this explained accuracy, from 0 to 1.")
    stop_early: bool = option(False, "Ask every form once, then stop when a five-point drop is ruled out.")
    keep: int | None = option(None, "Remove the runs of passing checks, except each model's last N.")

    def __post_init__(self) -> None:
        require_range("--min-simple", self.min_simple, 0, 1)
        require_range("--min-explained", self.min_explained, 0, 1)
        require_range("--keep", self.keep, 1, 1_000_000)

    @property
    def floors(self) -> dict[str, float]:
        wanted = {"simple": self.min_simple, "explained": self.min_explained}
        return {name: floor for name, floor in wanted.items() if floor is not None}


@dataclass(frozen=True, kw_only=True)
class DeliveryOptions:
    """Where the verdicts of all the models go."""

    junit: Path | None = option(None, "Write JUnit XML here.", metavar="FILE")
    summary: Path | None = option(None, "Write a Markdown summary here.", metavar="FILE")
    webhook: str | None = option(None, "Post the verdict here.", metavar="URL")
    webhook_format: str | None = option(
        None, f"{', '.join(WEBHOOK_FORMATS)}. [default: as the URL shows]", metavar="NAME"
    )
    notify: str = option("always", "When to post: always, failure or change.", metavar="WHEN")

    def __post_init__(self) -> None:
        require_choice("--notify", self.notify, ("always", "failure", "change"))
        if self.webhook_format is not None:
            require_choice("--webhook-format", self.webhook_format, WEBHOOK_FORMATS)


ITEM_SETTINGS = (SuiteChoice, ItemSpec)
RUN_SETTINGS = (Target, *ITEM_SETTINGS, Sampling, EndpointOptions)
HORIZON_SETTINGS = (Target, HorizonOptions, Sampling, EndpointOptions)
CHECK_SETTINGS = (*RUN_SETTINGS, CheckOptions, DeliveryOptions)


class Settings(NamedTuple):
    given: Mapping[str, Any]
    """By field name."""

    def get(self, group: type[T]) -> T:
        given = {one.name: self.given[one.name] for one in settings_of(group) if one.name in self.given}
        own = {setting.name for setting in fields(cast(Any, group))}
        further = {name: given.pop(name) for name in given.keys() - own}
        return checked(group, given | {"options": further} if further else given)


def by_field(given: Mapping[str, Any], groups: tuple[type, ...]) -> dict[str, Any]:
    """Each setting may be named as its flag is, as in `surface` or `max-tokens`."""
    if given.get("task") and isinstance(given["task"], str):
        task_named(given["task"])  # One from another package brings options of its own.
    known: dict[str, Field[Any]] = {}
    for setting in (setting for group in groups for setting in settings_of(group)):
        known[setting.name] = known[flag_of(setting)[2:].replace("-", "_")] = setting
    found = {}
    for name, value in given.items():
        if (key := name.lower().replace("-", "_")) not in known:
            near = "".join(f" Did you mean {match}?" for match in get_close_matches(key, known, n=1))
            raise UsageError(f"Unknown setting {name!r}.{near}")
        several = get_origin(known[key].type) is tuple
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if value is not None:
            if known[key].name in found:
                raise UsageError(f"{flag_of(known[key])[2:]} is given twice, in two spellings.")
            found[known[key].name] = (value,) if several and isinstance(value, str | int) else value
    return found
