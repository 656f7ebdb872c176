"""Which runs a command means: one for each model, condition and part of a suite, each with its settings."""

from collections.abc import Container, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError
from ..horizon.plan import HorizonOptions
from ..items.generate import Maker
from ..items.item import Item
from ..items.spec import ItemSpec
from ..options import flag_of, require_choice, settings_of
from ..runs.manifest import titled
from ..runs.store import Run
from ..subjects.builtin import is_remote
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..suites import HORIZON, suite_named
from .config import Config, Model, models_in, within
from .layers import Layers, require_private_keys
from .settings import CHECK_SETTINGS, ITEM_SETTINGS, RUN_SETTINGS, Choice, Settings, SuiteChoice, by_field

MAX_RUNS = 200


class Arm(NamedTuple):
    """One model under one condition, on one set of items. Its labels are those of its run's manifest."""

    model: str
    settings: Settings
    name: str | None = None
    condition: str | None = None
    position: int | None = None
    study: str | None = None
    suite: str | None = None
    part: str | None = None
    grows_to: int | None = None

    @property
    def title(self) -> str:
        return titled(self.name or self.model, self.condition, self.part)


class Study(NamedTuple):
    shared: Settings
    """What the command and the top of the file say."""
    arms: Sequence[Arm]
    tabled: bool = False
    """It has tables or a suite, so its runs belong together even when only some are asked for."""
    like: Run | None = None
    """The stored run whose items it asks."""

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

    def items(self) -> list[Item]:
        """For another runner. Those of a suite are tagged with its full name and their part."""
        items = []
        for arm in self.item_sets():
            made = Maker(arm.settings.get(ItemSpec)).items()
            if arm.suite and arm.part:
                tags = {"suite": arm.suite, "part": arm.part}
                made = [one._replace(problem=one.problem._replace(tags={**one.tags, **tags})) for one in made]
            items += made
        return items


def compose(config: Config, given: Mapping[str, Any], groups: tuple[type, ...]) -> Study:
    """`given` is the command line's, or Python's keywords. A file may hold other commands' settings too."""
    typed = by_field(given, (*groups, Choice))
    names = {setting.name for group in groups for setting in settings_of(group)}
    shared = Settings(Layers(config.top, {}, {}, typed).merged(names))
    study = Study(shared, [], bool(config.models or config.conditions))
    arms, cells = [], []
    for model, condition in _cells(config, models_in(typed), Settings(typed).get(Choice).conditions):
        layers = Layers(config.top, model.given, config.conditions[condition] if condition else {}, typed)
        position = list(config.conditions).index(condition) if condition else None
        arm = Arm(
            model.model, Settings(layers.merged(names)), model.name, condition, position, config.file_name
        )
        with study.about(arm):
            arms += [_searching(arm)] if HorizonOptions in groups else _parts(arm)
        cells.append((arm, layers))
    _require_contrast(cells)
    if EndpointOptions in groups:
        require_private_keys([layers for arm, layers in cells if is_remote(arm.model)])
    return study._replace(arms=arms, tabled=study.tabled or any(arm.suite for arm in arms))


def study_like(folder: Path, given: Mapping[str, Any]) -> Study:
    """Asks a stored run's items again. The model, endpoint and sampling are its own, unless others are given."""
    run, typed = Run(folder), by_field(given, RUN_SETTINGS)
    stored = run.manifest
    if stored.grows_to:
        raise UsageError(f"{folder} is a horizon run. Repeat it with: syllobench horizon")
    _refuse_item_settings(typed, ITEM_SETTINGS, f"--like asks the items of {folder} again")
    if "models" not in typed and is_remote(stored.model) and not (stored.base_url or "base_url" in typed):
        raise UsageError(f"{folder} came from a file or a function. Say whom to ask with --model.")
    top = asdict(stored.sampling) | {"model": stored.model}
    if "base_url" not in typed:  # A stored run holds no secret, so its --body may go to any server.
        top["base_url"] = stored.base_url
    # A hidden value is given again, and the other fields must not be lost for it.
    body = (*stored.sampling.body, *Settings(typed).get(Sampling).body)
    typed["body"] = tuple({field.partition("=")[0]: field for field in body}.values())
    study = compose(Config(by_field(top, RUN_SETTINGS)), typed, RUN_SETTINGS)
    names, labels = {stored.model: stored.name}, (stored.condition, stored.position)
    arms = [Arm(arm.model, arm.settings, names.get(arm.model), *labels) for arm in study.arms]
    return study._replace(arms=arms, like=run)


def _parts(arm: Arm) -> list[Arm]:
    """One for each part of its suite, if it has one."""
    if (name := arm.settings.get(SuiteChoice).suite) is None:
        return [arm]
    suite, given = suite_named(name), arm.settings.given
    _refuse_item_settings(given.keys() - {"shots", "system"}, (ItemSpec,), "--suite fixes the items")

    def part(name: str, own: Mapping[str, Any]) -> Arm:
        settings = Settings({**given, **by_field(own, (ItemSpec, HorizonOptions))})
        return arm._replace(settings=settings, suite=suite.name, part=name)

    parts = [part(name, own) for name, own in suite.parts.items()]
    return parts if suite.horizon is None else [*parts, _searching(part(HORIZON, suite.horizon))]


def _refuse_item_settings(given: Container[str], groups: tuple[type, ...], reason: str) -> None:
    for setting in (setting for group in groups for setting in settings_of(group)):
        if setting.name in given:
            raise UsageError(f"{reason}, so it takes no {flag_of(setting)}.")


def _searching(arm: Arm) -> Arm:
    options = arm.settings.get(HorizonOptions)
    ordinary = by_field({**arm.settings.given, **options.smallest_run()}, CHECK_SETTINGS)
    return arm._replace(settings=Settings(ordinary), grows_to=options.limit)


def _cells(config: Config, models: Sequence[str], chosen: Sequence[str]) -> list[tuple[Model, str | None]]:
    """Model by model, so that a server which holds one at a time loads each once."""
    listed = list(config.models or map(Model, models_in(config.top)))
    listed += [Model(name) for name in models if not any(one.is_called([name]) for one in listed)]
    for name in chosen:
        if not config.conditions:
            raise UsageError("--condition needs a --config file that has [conditions.NAME] tables.")
        require_choice("--condition", name, config.conditions)
    only_for = {name: models_in(given) for name, given in config.conditions.items() if "models" in given}
    for condition, names in only_for.items():
        if unknown := [name for name in names if not any(one.is_called([name]) for one in listed)]:
            raise UsageError(f"[conditions.{condition}] models: The file has no model {unknown[0]!r}.")
    listed = [one for one in listed if not models or one.is_called(models)] or [Model("")]
    wanted: list[str | None] = [name for name in config.conditions if not chosen or name in chosen]
    if len(listed) * max(1, len(wanted)) > MAX_RUNS:
        raise UsageError(f"A command takes at most {MAX_RUNS} pairs of a model and a condition.")
    cells = [
        (model, name)
        for model in listed
        for name in wanted or [None]
        if name not in only_for or model.is_called(only_for[name])
    ]
    left_out = [model for model in listed if not any(model is one for one, _ in cells)]
    if left_out and not (chosen and cells):
        raise UsageError(
            f"No condition is for {left_out[0].name or left_out[0].model}, so it would not be run."
        )
    return cells


def _require_contrast(cells: Sequence[tuple[Arm, Layers]]) -> None:
    """Two conditions that an option has made the same would be paid for twice, and reported as different."""
    seen: dict[object, tuple[Arm, Layers]] = {}
    for other, theirs in cells:
        key = other.model, other.name, repr(sorted(theirs.merged().items()))
        one, ours = seen.setdefault(key, (other, theirs))
        if ours.written() != theirs.written():
            raise UsageError(
                f"The options override all that tells the conditions {one.condition} and "
                f"{other.condition} apart. Leave them out, or choose one with --condition NAME."
            )
