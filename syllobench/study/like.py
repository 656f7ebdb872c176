"""The study that asks a stored run's questions again."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..options import flag_of, settings_of
from ..runs.store import Run
from ..subjects.choose import is_remote
from ..subjects.sampling import Sampling
from .config import Config
from .design import Study, compose
from .settings import ITEM_SETTINGS, RUN_SETTINGS, Settings


def study_like(folder: Path, given: Mapping[str, Any]) -> Study:
    """The model, endpoint and sampling are the stored run's, except where `given` has others."""
    stored, typed = Run(folder).manifest, Settings(given, RUN_SETTINGS).given
    if stored.grows_to:
        raise UsageError(
            f"{folder} is a horizon run, whose sizes suit one model. Repeat it with: syllobench horizon"
        )
    for setting in (setting for group in ITEM_SETTINGS for setting in settings_of(group)):
        if setting.name in typed:
            raise UsageError(f"--like asks the items of {folder} again, so it takes no {flag_of(setting)}.")
    if "models" not in typed and is_remote(stored.model) and not (stored.base_url or "base_url" in typed):
        raise UsageError(
            f"The replies of {folder} came from a file or a function. Say whom to ask with --model."
        )
    top = asdict(stored.sampling) | {"model": stored.model}
    if "base_url" not in typed:  # A stored run holds no secret, so its --body may go to any server.
        top["base_url"] = stored.base_url
    if "body" in typed:  # A hidden value is given again, and the other fields must not be lost for it.
        fields = (*stored.sampling.body, *Settings({"body": typed["body"]}, (Sampling,)).get(Sampling).body)
        typed["body"] = tuple({field.partition("=")[0]: field for field in fields}.values())
    study = compose(Config(Settings(top, RUN_SETTINGS).given), typed, RUN_SETTINGS)
    arms = [
        arm._replace(
            name=stored.name if arm.model == stored.model else None,
            condition=stored.condition,
            position=stored.position,
        )
        for arm in study.arms
    ]
    return study._replace(arms=arms, like=folder)
