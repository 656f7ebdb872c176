"""Writing that survives a crash, and room to keep many files open."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_OPEN_FILES = 10_240  # The most that macOS grants.


def write_atomically(path: Path, pieces: Iterable[str] | bytes) -> None:
    """Afterwards the file is either as it was, or whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            if isinstance(pieces, bytes):
                file.write(pieces)
            else:
                file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def allow_many_open_files() -> None:
    """A process gets 256 open files on macOS and often 1,024 on Linux, unless it asks for more."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
