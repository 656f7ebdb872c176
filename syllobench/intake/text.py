"""Opens a user's file."""

import json
from pathlib import Path

from ..errors import UsageError

MAX_MEGABYTES = 50


def read_text(path: Path, max_megabytes: int = MAX_MEGABYTES) -> str:
    """UTF-8, UTF-16 or UTF-32 text, with "\\n" for every line end. Legacy encodings would take a guess."""
    limit = max_megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise UsageError(f"{path} is over the limit of {max_megabytes:,} MB.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f'{path}, line {line}, is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
