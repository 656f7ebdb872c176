"""Reads what earlier formats stored as today's. Nothing is rewritten on disk."""

from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]


class Migration(NamedTuple):
    """From one format to the next."""

    manifest: Callable[[Json], Json]
    item: Callable[[Json], Json]


def _manifest_1(stored: Json) -> Json:
    """Format 1 kept every task's options among the common settings, and had no rules of its own."""
    spec = dict(stored["spec"])
    options = {name: value for name in ("lengths", "distractors") if (value := spec.pop(name))}
    return stored | {"spec": spec | {"options": options}, "rules": [spec["explain"], spec["empty_terms"]]}


def _item_1(stored: Json) -> Json:
    return stored | {"tags": {name: stored[name] for name in ("length", "belief") if name in stored}}


MIGRATIONS = (Migration(_manifest_1, _item_1),)
FORMAT = len(MIGRATIONS) + 1


def since(format: int) -> tuple[Migration, ...]:
    if format < 1:
        raise ValueError(format)
    return MIGRATIONS[format - 1 :]
