"""Writes a run folder, one process at a time."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from types import TracebackType
from typing import Self

from filelock import FileLock, Timeout

from ..errors import Busy, UsageError
from ..files import write_atomically
from ..items.item import Item
from ..subjects.protocol import Reply
from .manifest import Manifest
from .store import ENDED, ITEMS, MANIFEST, MANIFEST_FORMAT, REPLIES, Run, has_replies, item_line, parse_reply

_LOCK = "lock"
_DEFAULTS = [(field.name, field.default if field.name != "text" else None) for field in fields(Reply)]


class Writer:
    """Holds a run open for replies. Makes the folder if it is new, and refuses one that holds anything else."""

    def __init__(self, folder: Path, manifest: Manifest, items: Sequence[Item]) -> None:
        self._lock = FileLock(folder / _LOCK, blocking=False, thread_local=False)
        self._synced = time.monotonic()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / MANIFEST).exists():
                _require_unused(folder)
            self._lock.acquire()
            self.is_new = not (folder / MANIFEST).exists()
            if self.is_new:
                write_atomically(folder / ITEMS, map(item_line, items))
                (folder / REPLIES).touch()
                # Written last: a folder that has it is whole.
                _store(folder, manifest)
            self.run = Run(folder)
            if raised := _with_higher_limit(self.run.manifest, manifest):
                _store(folder, raised)
                self.run = Run(folder)
            if differences := mismatch(self.run.manifest, manifest):
                raise UsageError(
                    f"{folder} holds a run with other settings ({', '.join(differences)}). Choose another --out."
                )
            _mend_last_line(folder / REPLIES)
            self._log = (folder / REPLIES).open("ab", buffering=0)
        except Timeout:
            raise Busy(
                f"Another process is writing {folder}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            self._lock.release()
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise UsageError(f"Cannot write a run to {folder}: {cause}.") from None
        except BaseException:
            self._lock.release()
            raise

    def append(self, reply: Reply) -> None:
        """Unbuffered, so a killed process loses nothing; synced each second against a power cut."""
        reply.at = int(time.time())
        stored = {name: value for name, default in _DEFAULTS if (value := getattr(reply, name)) != default}
        line = json.dumps(stored).encode() + b"\n"
        written = 0
        try:
            while written < len(line):
                written += self._log.write(line[written:])
        except OSError:
            # If room turns up again, the next reply must not land behind half a line.
            self._log.truncate(self._log.seek(0, os.SEEK_END) - written)
            raise
        if time.monotonic() > self._synced + 1:
            os.fsync(self._log.fileno())
            self._synced = time.monotonic()

    def extend(self, items: Sequence[Item]) -> None:
        """After a crash the run has all of these or none, and no reply to an item that it lacks."""
        path = self.run.folder / ITEMS
        write_atomically(path, [path.read_text(encoding="utf-8").rstrip(), "\n", *map(item_line, items)])

    def end_early(self, reason: str) -> None:
        write_atomically(self.run.folder / ENDED, [reason, "\n"])

    def discard(self) -> None:
        """Removes a run that got nothing, so that a mistyped option leaves no folder to trip over."""
        self._log.close()
        for name in (MANIFEST, ITEMS, REPLIES):
            (self.run.folder / name).unlink()
        self._lock.release()
        with suppress(OSError):
            (self.run.folder / _LOCK).unlink(missing_ok=True)
            self.run.folder.rmdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if not self._log.closed:
            with self._log, suppress(OSError):
                os.fsync(self._log.fileno())
        self._lock.release()


def _store(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, [MANIFEST_FORMAT.dump_json(manifest, indent=2).decode(), "\n"])


def _with_higher_limit(stored: Manifest, wanted: Manifest) -> Manifest | None:
    """A horizon run goes on from the replies that are paid for, if nothing else has changed."""
    if not (stored.grows_to and wanted.grows_to and stored.grows_to < wanted.grows_to):
        return None
    raised = replace(stored, grows_to=wanted.grows_to)
    return None if mismatch(raised, wanted) else raised


def mismatch(stored: Manifest, wanted: Manifest) -> list[str]:
    """What keeps a stored run from being continued as the wanted one."""
    who = {"--model": stored.model != wanted.model, "--base-url": stored.base_url != wanted.base_url}
    asked = replace(wanted, digest=stored.digest) if _drawn_otherwise_now(stored, wanted) else wanted
    return [flag for flag, differs in who.items() if differs] + stored.differences(asked)


def _drawn_otherwise_now(stored: Manifest, wanted: Manifest) -> bool:
    """An earlier release may have made other items from the same settings. Its run goes on with its own."""
    from_files = any(isinstance(value, Path) for value in vars(stored.spec).values())
    return stored.syllobench != wanted.syllobench and stored.spec == wanted.spec and not from_files


def _require_unused(folder: Path) -> None:
    """What a crash left while the run was being made may be written over; nothing else may."""
    found = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    ours = {_LOCK, ITEMS, REPLIES, MANIFEST} if _LOCK in found else set()
    if found - ours or has_replies(folder):
        raise UsageError(f"{folder} holds files and is not a run. Choose another --out.")


def _mend_last_line(path: Path) -> None:
    with path.open("r+b") as file:
        end, start, last = 0, 0, b""
        for line in file:
            if not line.isspace():
                start, last = end, line
            end += len(line)
        if last and not parse_reply(last):
            file.truncate(start)
        elif last and not last.endswith(b"\n"):
            file.write(b"\n")
