"""The suites: study files that ship with the product, under names whose items never change."""

import tomllib
from typing import Any, NamedTuple

from .options import require_choice
from .resources import DATASETS

_FOLDER = DATASETS / "suites"


class Suite(NamedTuple):
    name: str
    """With its version, as in standard-1."""
    parts: dict[str, dict[str, Any]]
    """The item settings of each part that counts towards the score."""
    horizon: dict[str, Any] | None
    """The settings of its horizon search, which is the part named `HORIZON`."""


HORIZON = "horizon"


def suite_names() -> dict[str, str]:
    """From each name that a user can give to the full one. A bare name means its newest version."""
    versions = [path.stem.rpartition("-") for path in _FOLDER.glob("*.toml")]
    oldest_first = sorted(versions, key=lambda version: (version[0], int(version[2])))
    return {name: "".join(version) for version in oldest_first for name in (version[0], "".join(version))}


def suite_named(name: str) -> Suite:
    names = suite_names()
    require_choice("--suite", name, names)
    stored = tomllib.loads((_FOLDER / f"{names[name]}.toml").read_text(encoding="utf-8"))
    return Suite(names[name], stored["parts"], stored.get(HORIZON))
