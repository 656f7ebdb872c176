"""Reports a check that could not even start, so that yesterday's pass is not left standing."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from errno import EDQUOT, EFBIG, EIO, ENOSPC
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..intake.text import read_text
from ..runs.store import REPORTS
from ..study.check_options import DeliveryOptions
from ..study.settings import Settings
from .delivery import deliver
from .keeping import record_false_start
from .result import CheckResult


def failure(model: str, error: BaseException) -> CheckResult:
    """Bad settings are an error. A disk that is full or failing is an outage, and so is a crash."""
    cause = error if isinstance(error, OSError) else error.__context__
    text = str(error)
    if isinstance(error, OSError):
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    elif not isinstance(error, UsageError):
        return CheckResult(model, "incomplete", f"No verdict. The check ended in {type(error).__name__}.")
    if isinstance(cause, OSError) and cause.errno in (ENOSPC, EDQUOT, EFBIG, EIO):
        return CheckResult(model, "incomplete", f"No verdict. {text}")
    return CheckResult(model, "error", text)


def deliver_failure(
    error: BaseException, given: Mapping[str, Any], config: Path | None = None
) -> CheckResult:
    """To each destination that can still be made out, in the settings given or in their file."""
    usable: dict[str, Any] = {}
    names = {setting.name for setting in fields(DeliveryOptions)}
    home = REPORTS
    for name, value in [*(_lines_of(config).items() if config else ()), *given.items()]:
        if name == "out" and isinstance(value, str | Path):
            home = Path(value)
        if name in names:
            with suppress(UsageError):
                one = Settings({name: value}, (DeliveryOptions,)).get(DeliveryOptions)
                usable |= {} if value is None else {name: getattr(one, name)}
    result = failure("check", error)
    record_false_start(result, home)
    deliver([result], DeliveryOptions(**usable))
    return result


def _lines_of(config: Path) -> dict[str, Any]:
    """Each line is read alone, since the fault may be in the file's syntax."""
    found: dict[str, Any] = {}
    with suppress(UsageError, OSError):
        for line in read_text(config).splitlines():
            with suppress(ValueError, RecursionError):
                found = {
                    key.lower().replace("-", "_"): one for key, one in tomllib.loads(line).items()
                } | found
    for name in ("junit", "summary", "out"):
        if isinstance(found.get(name), str):
            found[name] = config.parent / Path(found[name]).expanduser()
    return found
