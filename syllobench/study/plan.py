"""A run that is ready to start. Making one checks everything that can be checked for free."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from ..draw import Draw
from ..errors import UsageError
from ..horizon.plan import Waves
from ..items.generate import Maker
from ..items.item import Item
from ..items.spec import ItemSpec
from ..options import as_flags
from ..runs.manifest import Manifest
from ..scoring.scorecard import Scorecard
from ..subjects.builtin import builtin, euler_net, is_remote
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.function import Function, FunctionSubject
from ..subjects.protocol import Halt, Question, Subject
from ..subjects.sampling import Sampling
from ..tasks import task_named
from .design import Arm, Study


class Enough(NamedTuple):
    """The run ends here on purpose, and is complete without the items that it has not asked."""

    reason: str


Schedule = Callable[[Scorecard, Sequence[Question]], Sequence[Question] | Enough]
"""Picks what to ask next, given the scores so far and what is due."""


def everything(_: Scorecard, due: Sequence[Question]) -> Sequence[Question]:
    """Shuffled, so that running scores and a run cut short are a fair sample."""
    return Draw("order").shuffled(due)


class Plan(NamedTuple):
    arm: Arm
    manifest: Manifest
    items: Sequence[Item]
    subject: Subject | None = None
    """None when the replies come from a file, or nothing is to be asked."""
    schedule: Schedule = everything
    grow: Callable[[Scorecard], Sequence[Item]] | None = None
    """Makes further items, once all the others have been asked."""
    give_up: Callable[[Scorecard], Halt | None] | None = None
    """Called after each reply. It can stop a run that is no longer worth its cost."""
    tabled: bool = False
    """It is from a file with tables of models or conditions."""


def make_plans(study: Study) -> list[Plan]:
    """Subjects come first, since a missing key is found in no time, and items can take seconds."""
    subjects = []
    for arm in _arms(study):
        with study.about(arm):
            subjects.append(subject_for(arm))
    return [plan._replace(subject=one) for plan, one in zip(draft_plans(study), subjects, strict=True)]


def subject_for(arm: Arm) -> Subject:
    sampling, access = arm.settings.get(Sampling), arm.settings.get(EndpointOptions)
    if is_remote(arm.model):
        from ..subjects.endpoint.subject import EndpointSubject  # The SDK is slow to load.

        return EndpointSubject(arm.model, sampling, access)
    if arm.model.startswith("euler/"):
        return euler_net(Path(arm.model.removeprefix("euler/")))
    return builtin(arm.model)


def plans_for_function(function: Function, study: Study) -> list[Plan]:
    sampling, access = study.shared.get(Sampling), study.shared.get(EndpointOptions)
    unused = as_flags(replace(sampling, feedback=0)) + as_flags(replace(access, concurrency=None))
    if unused:
        raise UsageError(f"{unused[0]} is for an endpoint. A function makes its own requests.")
    return [
        plan._replace(subject=FunctionSubject(function, access.concurrency or 1))
        for plan in draft_plans(study, offline=True)
    ]


def draft_plans(study: Study, enough: int = 0, *, offline: bool = False) -> list[Plan]:
    """One for each arm, with no subject yet. Those with the same item settings share their items.

    Unless an arm gives repeats, a limit or a suite, its forms are repeated until there are `enough` items.
    The replies of an `offline` study come from a function or a file, whatever its model is called.
    """
    made: dict[tuple[str, int], tuple[ItemSpec, Sequence[Item]]] = {}

    def items_of(arm: Arm, spec: ItemSpec) -> tuple[ItemSpec, Sequence[Item]]:
        least = 0 if {"repeats", "limit", "suite"} & arm.settings.given.keys() else enough
        if (key := (repr(spec), least)) not in made:
            made[key] = (study.like.manifest.spec, study.like.items()) if study.like else _made(spec, least)
        return made[key]

    plans = []
    for arm in _arms(study):
        with study.about(arm):
            spec, access = arm.settings.get(ItemSpec), arm.settings.get(EndpointOptions)
            waves = Waves(spec) if arm.grows_to else None
            spec, items = (spec, waves.first()) if waves else items_of(arm, spec)
            url = access.public_url() if is_remote(arm.model) and not offline else None
            manifest = Manifest.describe(arm.model, url, spec, arm.settings.get(Sampling), items)
        plan = Plan(arm, manifest.labelled_as(arm), items, tabled=study.tabled)
        if waves:  # A family's items go together, since half a family counts for nothing if the budget ends.
            plan = plan._replace(schedule=lambda _, due: due, grow=partial(_next_wave, waves))
        plans.append(plan)
    return plans


def _arms(study: Study) -> Sequence[Arm]:
    if not all(arm.model.strip() for arm in study.arms):
        raise UsageError("Give --model NAME. To try syllobench with no server, use --model builtin/copy.")
    return study.arms


def _made(spec: ItemSpec, least: int) -> tuple[ItemSpec, Sequence[Item]]:
    maker = Maker(spec)
    if task_named(spec.task).offers.topped_up:
        spec = replace(spec, repeats=max(spec.repeats, ceil(least / maker.count())))
    return spec, maker.items(spec.repeats)


def _next_wave(waves: Waves, card: Scorecard) -> list[Item]:
    climb = card.climb
    assert climb
    return waves.after(climb, card.manifest.opening)
