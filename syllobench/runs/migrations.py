"""Reads what earlier formats stored as today's. No other file knows of them."""

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..items.spec import ItemSpec
from ..options import checked
from ..subjects.sampling import Sampling

Json = dict[str, Any]
Step = Callable[[Json], Json]


class Migration(NamedTuple):
    """From one format to the next."""

    manifest: Step
    item: Step | None = None
    reply: Step | None = None


def _manifest_1(stored: Json) -> Json:
    """Format 1 kept every task's options among the common settings, and had no rules of its own."""
    spec = dict(stored["spec"])
    options = {name: value for name in ("lengths", "distractors") if (value := spec.pop(name))}
    return stored | {"spec": spec | {"options": options}, "rules": [spec["explain"], spec["empty_terms"]]}


def _item_1(stored: Json) -> Json:
    return stored | {"tags": {name: stored[name] for name in ("length", "belief") if name in stored}}


def _manifest_2(stored: Json) -> Json:
    """Earlier formats spelled the sampling in other ways, and format 1 hid less of --body."""
    return stored | {"sampling": Sampling(**stored["sampling"]).public()}


def _reply_2(stored: Json) -> Json:
    """A reply that the server cut was logged as a failure, and asked again. It is the model's one attempt."""
    if stored.get("cause") != "reply_cut":
        return stored
    return stored | {"finish": "length", "error": None, "rejected": False, "cause": None}


MIGRATIONS = (Migration(_manifest_1, _item_1), Migration(_manifest_2, reply=_reply_2))
FORMAT = len(MIGRATIONS) + 1


def since(format: int) -> tuple[Migration, ...]:
    if format < 1:
        raise ValueError(format)
    return MIGRATIONS[format - 1 :]


def was_a_check(folder: Path) -> bool:
    """Before format 3, only the history beside a run said that a check had begun it."""
    history = folder.resolve().parent / "history.jsonl"
    return history.is_file() and folder.resolve().name in _begun_by_checks(history, history.stat().st_size)


@lru_cache
def _begun_by_checks(history: Path, size: int) -> set[str]:
    names = set()
    for line in history.read_bytes().splitlines():
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if (night := json.loads(line))["made_run"]:
                names.add(night["run"])
    return names


def night(stored: Json) -> Json:
    """A history once gave a command that could not start as a model called "check"."""
    return stored if stored.get("job") else stored | {"model": None}


def pointer(stored: Json, name: str, endpoint_of: Callable[[str], str | None]) -> Json:
    """A baseline's pointer once kept its items in its file's name, and its sampling as flags."""
    if "asks" in stored:
        return stored
    sampling: Json = {"body": []}
    for flag, value in pairwise([*shlex.split(stored["sampling"]), ""]):
        if flag == "--body":
            sampling["body"].append(value)
        elif flag.startswith("--"):
            sampling[flag[2:].replace("-", "_")] = flag == "--structured" or value
    if "owner" in stored:
        model, base_url, label, condition = stored["owner"]
        asks, title = name.split("-")[-2], ", ".join(filter(None, [label or model, condition]))
    else:
        asks, title, base_url = name.split("-")[-1], "", endpoint_of(stored["run"])
    whom = {"base_url": base_url, "sampling": checked(Sampling, sampling).public(), "title": title}
    return {"run": stored["run"], "parts": ["."], "asks": asks, **whom}


def former_asks(model: str, spec: ItemSpec, suite: str | None) -> str | None:
    """What such a pointer's name held. It left out a dataset's repeats, which followed the file's length."""
    flags = (replace(spec, repeats=1) if spec.dataset else spec).flags()
    return None if suite else sha256(ascii([model, flags]).encode()).hexdigest()[:8]
