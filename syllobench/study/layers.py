"""Which of the places that give a setting wins, and which endpoint a key is for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..errors import UsageError
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.redaction import HIDDEN
from ..subjects.sampling import Sampling
from .settings import Settings

_PRIVATE = {"api_key_env": "api-key-env", "headers": "header", "body": "body"}
"""The settings that can hold a secret."""


class Layers(NamedTuple):
    """One run's settings by field name, from the weakest place to the strongest."""

    top: Mapping[str, Any]
    model: Mapping[str, Any]
    condition: Mapping[str, Any]
    typed: Mapping[str, Any]

    def merged(self) -> dict[str, Any]:
        return {name: layer[name] for name, layer in self.sources().items()}

    def sources(self) -> dict[str, Mapping[str, Any]]:
        """Where each setting comes from. A private one that is written beside a base URL stays with that server."""
        sources: dict[str, Mapping[str, Any]] = {}
        for layer in self:
            if (
                "base_url" in layer
                and "base_url" in sources
                and _server(sources["base_url"]) != _server(layer)
            ):
                sources = {name: one for name, one in sources.items() if name not in _PRIVATE}
            sources |= dict.fromkeys(layer, layer)
        sources.pop("models", None)
        return sources


def require_private_keys(runs: Sequence[Layers]) -> None:
    """No credential may reach a second provider because of where it was written."""
    if any("base_url" in run.typed for run in runs):
        written = {_server(run._replace(typed={}).merged()) for run in runs}
        if len(written) > 1:
            raise UsageError(
                f"--base-url would send the models and keys of {len(written)} endpoints to one. "
                "Change the file, or choose with --model NAME."
            )
    reached: dict[tuple[str, int], set[str | None]] = defaultdict(set)
    for run in runs:
        for name, layer in run.sources().items():
            if name in _PRIVATE and _holds_secret(name, layer):
                reached[name, id(layer)].add(_server(run.merged()))
    for (name, _), servers in reached.items():
        if len(servers) > 1:
            raise UsageError(
                f"One {_PRIVATE[name]} would go to {len(servers)} endpoints. "
                "Write it beside the base-url of each that should get it."
            )


def _holds_secret(name: str, layer: Mapping[str, Any]) -> bool:
    if name != "body":
        return bool(layer[name])
    stored = Settings({name: layer[name]}, (Sampling,)).get(Sampling).public()
    return any(HIDDEN in field for field in stored.body)


def _server(given: Mapping[str, Any]) -> str | None:
    """The scheme, host and port; None for the default endpoint."""
    if "base_url" not in given:
        return None
    access = Settings({"base_url": given["base_url"]}, (EndpointOptions,)).get(EndpointOptions)
    return urlsplit(access.public_url().lower())._replace(path="").geturl()
