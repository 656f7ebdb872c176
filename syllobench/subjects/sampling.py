"""How a model is asked."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from ..errors import UsageError
from ..options import option, require_choice, require_range
from .redaction import without_secrets

CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict", "num_predict")
CAP_SLACK = 8
"""Servers count an end marker or two that the cap does not."""
_OUR_FIELDS = ("model", "messages", "input", "stream", "n", "background")


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """What can change a reply. It is stored with the run, and runs that differ in it are never mixed."""

    structured: bool = option(False, "Send a strict JSON schema for the reply.")
    reasoning_effort: str | None = option(None, "Passed on as given, e.g. low or high.", metavar="LEVEL")
    temperature: float | None = option(None, "Sent only if given.")
    max_tokens: int | None = option(None, "Cap on the tokens of a reply, reasoning included.")
    api: str = option("chat", "chat, responses, or completions for a base model.", metavar="API")
    body: tuple[str, ...] = option(
        (), "Extra request field; the value may be JSON. Repeat for several.", metavar="NAME=VALUE"
    )
    feedback: int = option(
        0, "After a wrong reply, give the verifier's reason and ask up to this many more times."
    )

    def __post_init__(self) -> None:
        require_choice("--api", self.api, ("chat", "responses", "completions"))
        require_range("--temperature", self.temperature, 0, 100)
        require_range("--max-tokens", self.max_tokens, 1, 10_000_000)
        require_range("--feedback", self.feedback, 0, 10)
        for name in self.extra_fields():
            if name in _OUR_FIELDS:
                raise UsageError(f"--body cannot set {name!r}: scoring depends on it.")

    def extra_fields(self) -> dict[str, Any]:
        fields = {}
        for entry in self.body:
            name, equals, value = entry.partition("=")
            if not equals or not re.fullmatch(r"[\w.-]+", name.strip()):
                raise UsageError("--body takes NAME=VALUE, as in top_p=0.9.")
            try:
                fields[name.strip()] = json.loads(value)
            except ValueError as error:
                if value.lstrip().startswith(("{", "[")):
                    raise UsageError(f"The value of --body {name} is not valid JSON: {error}.") from None
                fields[name.strip()] = value
        return fields

    def cap(self) -> int | None:
        """The limit on a reply that the user set, by --max-tokens or in --body."""
        given = [self.max_tokens, *map(self.extra_fields().get, CAP_FIELDS)]
        return min((cap for cap in given if type(cap) is int and cap > 0), default=None)

    def public(self) -> "Sampling":
        """As it is stored and shown: in one spelling, and without secrets."""
        body = without_secrets(self.extra_fields())
        options: dict[str, Any] = {}
        if type(body.get("temperature")) in (int, float) and 0 <= body["temperature"] <= 100:
            options["temperature"] = float(body.pop("temperature"))
        if self.api == "chat" and isinstance(body.get("reasoning_effort"), str):
            options["reasoning_effort"] = body.pop("reasoning_effort")
        entries = tuple(f"{name}={json.dumps(body[name], sort_keys=True)}" for name in sorted(body))
        return replace(self, body=entries, **options)
