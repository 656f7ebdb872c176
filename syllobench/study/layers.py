"""Which of the places that give a setting wins, and which endpoint a key is for."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import UsageError
from ..subjects.endpoint_options import EndpointOptions, Server, server_of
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

    def merged(self, names: Container[str] | None = None) -> dict[str, Any]:
        return {name: layer[name] for name, layer in self.sources().items() if not names or name in names}

    def written(self) -> dict[str, Any]:
        return self._replace(typed={}).merged()

    def sources(self) -> dict[str, Mapping[str, Any]]:
        """Where each setting comes from. A private one that is written beside a base URL stays with that server."""
        sources: dict[str, Mapping[str, Any]] = {}
        for layer in self:
            ours, theirs = _server(layer), _server(sources.get("base_url", {}))
            if ours and theirs and ours != theirs:
                sources = {name: one for name, one in sources.items() if name not in _PRIVATE}
            sources |= dict.fromkeys(layer, layer)
        sources.pop("models", None)
        if self.condition.get("explain") == "none" and "min_explained" not in self.condition:
            sources.pop("min_explained", None)  # The floor is for the other conditions.
        return sources


def require_private_keys(runs: Sequence[Layers]) -> None:
    """No credential may reach a second provider because of where it was written."""
    written = {_server(run.written()) for run in runs if "base_url" in run.typed}
    if len(written) > 1:
        raise UsageError(
            f"--base-url would send the models and keys of {len(written)} endpoints to one. "
            "Change the file, or choose with --model NAME."
        )
    reached: dict[tuple[str, int], set[Server | None]] = defaultdict(set)
    for run in runs:
        for name, layer in run.sources().items():
            if name in _PRIVATE and _holds_secret(name, layer[name]):
                reached[name, id(layer)].add(_server(run.merged()))
    for (name, _), servers in reached.items():
        if len(servers) > 1:
            raise UsageError(
                f"One {_PRIVATE[name]} would go to {len(servers)} endpoints. "
                "Write it beside the base-url of each that should get it."
            )


def _holds_secret(name: str, value: object) -> bool:
    if name != "body":
        return bool(value)
    return any(HIDDEN in field for field in Settings({name: value}).get(Sampling).public().body)


def _server(given: Mapping[str, Any]) -> Server | None:
    """None for the default endpoint."""
    if "base_url" not in given:
        return None
    return server_of(Settings({"base_url": given["base_url"]}).get(EndpointOptions).url())
