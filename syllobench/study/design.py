"""Which runs a command means: one for each model, condition and part of a suite, each with its settings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..errors import UsageError
from ..horizon.plan import HorizonOptions
from ..items.spec import ItemSpec
from ..options import flag_of, require_choice, settings_of
from ..subjects.endpoint_options import EndpointOptions
from ..suites import HORIZON, suite_named
from .config import Config, TomlTable, within
from .layers import Layers, require_private_keys
from .settings import CHECK_SETTINGS, Choice, Settings, SuiteChoice, Target

MAX_RUNS = 200


class Arm(NamedTuple):
    """One model under one condition, on one set of items."""

    model: str
    settings: Settings
    name: str | None = None
    condition: str | None = None
    varied: frozenset[str] = frozenset()
    """The settings that its condition gives."""
    position: int | None = None
    """Of its condition in the file."""
    suite: str | None = None
    part: str | None = None
    grows_to: int | None = None
    """The most items to ask, if it is a search for a horizon."""

    @property
    def title(self) -> str:
        return titled(self.name or self.model, self.condition, self.part)


class Study(NamedTuple):
    shared: Settings
    """What the command and the top of the file say."""
    arms: Sequence[Arm]
    tabled: bool = False
    """It has tables or a suite, so its runs belong together even when only some are asked for."""
    file_name: str | None = None
    like: Path | None = None
    """The stored run whose items it asks."""
    offline: bool = False
    """Its replies come from a function or a file, whatever its model is called."""

    def about(self, arm: Arm) -> AbstractContextManager[None]:
        """Where there could be doubt, a mistake says which run it is in."""
        return within(arm.title if self.tabled else None)

    def without_horizons(self) -> "Study":
        """A horizon's items depend on the answers, so they can be neither exported nor compared one by one."""
        return self._replace(arms=[arm for arm in self.arms if not arm.grows_to])

    def item_sets(self) -> list[Arm]:
        """For a command that makes items once, however many models there are: a suite's parts, or one set."""
        parts: dict[str | None, Arm] = {}
        for arm in self.without_horizons().arms:
            first = parts.setdefault(arm.part, arm)
            if arm.suite != self.arms[0].suite or arm.settings.get(ItemSpec) != first.settings.get(ItemSpec):
                raise UsageError(
                    f"The items of {first.title} are not those of {arm.title}. Choose with --condition NAME, "
                    "or give the settings that differ as options."
                )
        return list(parts.values())


def titled(*names: str | None) -> str:
    return ", ".join(filter(None, names))


def compose(config: Config, given: Mapping[str, Any], groups: tuple[type, ...]) -> Study:
    """`given` is the command line's, or Python's keywords. A file may hold other commands' settings too."""
    typed = Settings(given, (*groups, Choice)).given
    choice = Settings({"conditions": typed.pop("conditions", None)}, (Choice,)).get(Choice)
    names = {setting.name for group in groups for setting in settings_of(group)}

    def settings(layers: Layers) -> Settings:
        return Settings({name: value for name, value in layers.merged().items() if name in names}, groups)

    cells = _cells(config, _models_in(typed), choice.conditions)
    layers = [Layers(config.top, model.given, condition.given, typed) for model, condition in cells]
    positions = {condition.name: place for place, condition in enumerate(config.conditions)}
    arms = [
        Arm(
            model.given["models"][0],
            settings(own),
            model.name,
            condition.name,
            frozenset(condition.given),
            positions.get(condition.name),
        )
        for (model, condition), own in zip(cells, layers, strict=True)
    ]
    shared = settings(Layers(config.top, {}, {}, typed))
    study = Study(shared, arms, bool(config.models or config.conditions), config.file_name)
    if study.tabled:
        for arm in arms:
            with study.about(arm):
                for group in groups:
                    arm.settings.get(group)
        _require_contrast(arms, layers)
        if EndpointOptions in groups:
            from ..subjects.choose import is_remote

            require_private_keys([own for own, arm in zip(layers, arms, strict=True) if is_remote(arm.model)])
    runs = []
    for arm in arms:
        with study.about(arm):
            runs += [_searching(arm)] if HorizonOptions in groups else _parts(arm, groups)
    return study._replace(arms=runs, tabled=study.tabled or any(arm.suite for arm in runs))


def _parts(arm: Arm, groups: tuple[type, ...]) -> list[Arm]:
    """One for each part of its suite, if it has one."""
    if (name := arm.settings.get(SuiteChoice).suite) is None:
        return [arm]
    suite, given = suite_named(name), arm.settings.given
    for setting in settings_of(ItemSpec):
        if setting.name in given and setting.name not in ("shots", "system"):
            raise UsageError(f"--suite fixes the items, so it takes no {flag_of(setting)}.")
    parts = [
        arm._replace(settings=Settings({**given, **own}, groups), suite=suite.name, part=part)
        for part, own in suite.parts.items()
    ]
    if suite.horizon is not None:
        search = Settings({**given, **suite.horizon}, groups)
        parts.append(_searching(arm._replace(settings=search, suite=suite.name, part=HORIZON)))
    return parts


def _searching(arm: Arm) -> Arm:
    options = arm.settings.get(HorizonOptions)
    ordinary = Settings(arm.settings.given | options.smallest_run(), CHECK_SETTINGS)
    return arm._replace(settings=ordinary, grows_to=options.limit)


def _cells(
    config: Config, models: Sequence[str], conditions: Sequence[str]
) -> list[tuple[TomlTable, TomlTable]]:
    """Model by model, so that a server which holds one at a time loads each once."""
    listed = _listed(config)
    for name in conditions:
        if not config.conditions:
            raise UsageError("--condition needs a --config file that has [conditions.NAME] tables.")
        require_choice("--condition", name, [str(one.name) for one in config.conditions])
    for condition in config.conditions:
        with within(f"[conditions.{condition.name}] models"):
            for name in _models_in(condition.given):
                if not any(_is_called(model, [name]) for model in listed) and name not in models:
                    raise UsageError(f"The file has no model {name!r}.")
    if models:
        unlisted = [name for name in models if not any(_is_called(model, [name]) for model in listed)]
        listed = [*(model for model in listed if _is_called(model, models)), *map(_plain, unlisted)]
    wanted = [one for one in config.conditions if not conditions or one.name in conditions]
    if len(listed) * max(1, len(wanted)) > MAX_RUNS:
        raise UsageError(f"A command takes at most {MAX_RUNS} pairs of a model and a condition.")
    cells = [
        (model, condition)
        for model in listed or [_plain("")]
        for condition in wanted or [TomlTable(None, {})]
        if "models" not in condition.given or _is_called(model, _models_in(condition.given))
    ]
    for model in listed if not conditions or not cells else ():
        if not any(model is one for one, _ in cells):
            raise UsageError(f"No condition is for {_label(model)}, so it would not be run.")
    return cells


def _listed(config: Config) -> list[TomlTable]:
    default = _models_in(config.top)
    if not config.models:
        return list(map(_plain, default))
    listed = []
    for number, table in enumerate(config.models, 1):
        with within(f"model {number}"):
            if len(models := _models_in(table.given) or default) != 1:
                raise UsageError('Each [[models]] table names one model, as in model = "NAME".')
        listed.append(TomlTable(table.name, {**table.given, "models": models}))
    if unused := set(default) - {table.given["models"][0] for table in listed}:
        raise UsageError(f"{min(unused)} is named at the top of the file. Give it a [[models]] table.")
    return _told_apart(listed)


def _told_apart(listed: Sequence[TomlTable]) -> list[TomlTable]:
    """One model on two providers needs no names."""
    counts, named = Counter(map(_label, listed)), []
    for table in listed:
        if counts[_label(table)] > 1 and not table.name and "base_url" in table.given:
            url = Settings({"base_url": table.given["base_url"]}, (EndpointOptions,)).get(EndpointOptions)
            table = table._replace(name=f"{_label(table)} at {urlsplit(url.public_url()).netloc}")
        named.append(table)
    for label, count in Counter(map(_label, named)).items():
        if count > 1:
            raise UsageError(f'{count} models are called {label}. Give each its own name = "...".')
    return named


def _require_contrast(arms: Sequence[Arm], layers: Sequence[Layers]) -> None:
    """Two conditions that an option has made the same would be paid for twice, and reported as different."""
    for (one, ours), (other, theirs) in combinations(zip(arms, layers, strict=True), 2):
        if ours.model is theirs.model and ours.merged() == theirs.merged():
            written = [own._replace(typed={}).merged() for own in (ours, theirs)]
            if written[0] != written[1]:
                raise UsageError(
                    f"The options override all that tells the conditions {one.condition} and "
                    f"{other.condition} apart. Leave them out, or choose one with --condition NAME."
                )


def _models_in(given: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(Settings({"models": given.get("models")}, (Target,)).get(Target).models))


def _plain(model: str) -> TomlTable:
    return TomlTable(None, {"models": (model,)})


def _label(model: TomlTable) -> str:
    return model.name or str(model.given["models"][0])


def _is_called(model: TomlTable, names: Sequence[str]) -> bool:
    return model.name in names or model.given["models"][0] in names
