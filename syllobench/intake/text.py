"""Opens a user's file."""

import gzip
import json
import zlib
from pathlib import Path

from ..errors import UsageError

MAX_MEGABYTES = 50


def read_text(path: Path, max_megabytes: int = MAX_MEGABYTES) -> str:
    """UTF-8, UTF-16 or UTF-32 text, with "\\n" for every line end. Legacy encodings would take a guess."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(max_megabytes * 1_000_000 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    require_size(path, len(data), max_megabytes)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f'{path}, line {line}, is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def require_size(path: Path, unpacked_bytes: int, max_megabytes: int) -> None:
    if unpacked_bytes > max_megabytes * 1_000_000:
        raise UsageError(f"What {path} holds is over the limit of {max_megabytes:,} MB.")
