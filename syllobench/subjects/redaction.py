"""Keeps secrets out of the `--body` fields that are stored and shown.

A name cannot show that a value is safe, so only what is known to be harmless stays readable. Anything
else becomes a digest, which still tells one run's value from another's.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from hashlib import pbkdf2_hmac
from typing import Any

HIDDEN = "[hidden]"
PLACEHOLDER = re.compile(r"\[hidden( [0-9a-f]{10})?\]")

# A credential cannot change a reply, so it gets no digest, and a run survives a new one.
_CREDENTIAL = re.compile(
    r"(api.?key|secret|password|authorization|credentials?|(^|_)(key|token)"
    r"|(access|auth|bearer|session|refresh|api).?token)$",
    re.I,
)
_HARMLESS = re.compile(
    r"seed|stop|stop_sequences|service_tier|verbosity|(reasoning_)?effort|summary|type|think|thinking_level"
    r"|reasoning_format|truncation|samplers|transforms|route|models|order|only|ignore|sort|quantizations"
    r"|data_collection|keep_alive|include|num_ctx|\w*_(tokens|budget)"
)
# A longer number could be a PIN or an account.
_LARGEST_SETTING = 99_999


def without_secrets(value: Any, name: str = "") -> Any:
    """Changes nothing that it has made itself, so stored settings can go through it again."""
    if _CREDENTIAL.search(name):
        return HIDDEN
    if isinstance(value, dict):
        return {key: without_secrets(part, key) for key, part in value.items()}
    if isinstance(value, list):
        return [without_secrets(part, name) for part in value]
    readable: object
    if isinstance(value, str):
        readable = PLACEHOLDER.fullmatch(value) or (len(value) <= 60 and _HARMLESS.fullmatch(name))
    else:
        readable = value is None or abs(value) <= _LARGEST_SETTING or _HARMLESS.fullmatch(name)
    return value if readable else _digest(json.dumps(value))


def secrets_in(value: Any, name: str = "") -> Iterator[str]:
    """The values that `without_secrets` hides, for keeping them out of a server's messages."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from secrets_in(part, name if _CREDENTIAL.search(name) else key)
    elif isinstance(value, list):
        for part in value:
            yield from secrets_in(part, name)
    elif without_secrets(value, name) != value:
        yield str(value)


@cache
def _digest(text: str) -> str:
    """Slow and short, so that it is a poor way to test guesses."""
    return f"[hidden {pbkdf2_hmac('sha256', text.encode(), b'syllobench', 20_000).hex()[:10]}]"
