"""A run that is ready to start. Making one checks everything that can be checked for free."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import UsageError
from ..items.generate import generate
from ..items.item import Item
from ..items.spec import ItemSpec
from ..options import as_flags
from ..runs.manifest import Manifest
from ..subjects.choose import choose_subject, is_remote
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.function import Function, FunctionSubject
from ..subjects.protocol import Subject
from ..subjects.sampling import Sampling
from .schedule import Schedule, everything
from .settings import Settings, Target


class Plan(NamedTuple):
    manifest: Manifest
    items: Sequence[Item]
    subject: Subject | None = None
    """None when the replies come from a file."""
    command: str | None = None
    """What would start it again. Without one, only naming its folder resumes it."""
    schedule: Schedule = everything


def models_of(settings: Settings) -> list[str]:
    if not (models := list(dict.fromkeys(settings.get(Target).models))):
        raise UsageError("Give --model NAME. To try syllobench with no server, use --model builtin/copy.")
    return models


def make_plans(settings: Settings) -> list[Plan]:
    spec, sampling, access = settings.get(ItemSpec), settings.get(Sampling), settings.get(EndpointOptions)
    subjects = {model: choose_subject(model, sampling, access) for model in models_of(settings)}
    items, plans = generate(spec), []
    for model, subject in subjects.items():
        url = access.public_url() if is_remote(model) else None
        manifest = Manifest.describe(model, url, spec, sampling, items)
        words = [
            "syllobench run --model",
            shlex.quote(model),
            *(["--base-url", shlex.quote(url)] if url else []),
        ]
        words += spec.flags() + as_flags(manifest.sampling, Sampling())
        plans.append(Plan(manifest, items, subject, " ".join(words)))
    return plans


def plan_for_function(function: Function, name: str, settings: Settings) -> Plan:
    """Two functions can share a name, so the plan has no command to be resumed by."""
    spec, sampling, access = settings.get(ItemSpec), settings.get(Sampling), settings.get(EndpointOptions)
    unused = as_flags(sampling, Sampling(feedback=sampling.feedback)) + as_flags(
        access, EndpointOptions(concurrency=access.concurrency)
    )
    if unused:
        raise UsageError(f"{unused[0]} is for an endpoint. A function makes its own requests.")
    items = generate(spec)
    manifest = Manifest.describe(name, None, spec, sampling, items)
    return Plan(manifest, items, FunctionSubject(function, access.concurrency or 1))
