"""Writes a run folder, one process at a time."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import fields
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import Busy, UsageError
from ..files import write_atomically
from ..items.item import Item
from ..subjects.protocol import Reply
from .manifest import LABELS, Manifest
from .store import (
    ENDED,
    ITEMS,
    LOCK,
    MANIFEST,
    MANIFEST_FORMAT,
    REPLIES,
    RUN_FILES,
    Run,
    has_replies,
    item_line,
    parse_reply,
)

_DEFAULTS = [(field.name, field.default if field.name != "text" else None) for field in fields(Reply)]


class Writer:
    """Holds a run open for replies. Makes the folder if it is new, and refuses one that holds anything else."""

    def __init__(self, folder: Path, manifest: Manifest, items: Sequence[Item]) -> None:
        self._synced = time.monotonic()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / MANIFEST).exists():
                _require_unused(folder)
            with ExitStack() as stack:
                stack.enter_context(_locked(folder))
                self.is_new = not (folder / MANIFEST).exists()
                if self.is_new:
                    write_atomically(folder / ITEMS, map(item_line, items))
                    (folder / REPLIES).touch()
                    # Written last: a folder that has it is whole.
                    write_atomically(
                        folder / MANIFEST, [MANIFEST_FORMAT.dump_json(manifest, indent=2).decode(), "\n"]
                    )
                self.run = Run(folder)
                if differences := self.run.manifest.mismatch(manifest):
                    raise UsageError(
                        f"{folder} holds a run with other settings ({', '.join(differences)}). Choose another --out."
                    )
                _mend_last_line(folder / REPLIES)
                self._log = stack.enter_context((folder / REPLIES).open("ab", buffering=0))
                self._held = stack.pop_all()
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise UsageError(f"Cannot write a run to {folder}: {cause}.") from None

    def adopt(self, wanted: Manifest) -> None:
        """Gives the run the labels that it now goes by. The rest of its manifest stays, in its own format."""
        path, adopted = self.run.folder / MANIFEST, self.run.manifest.labelled_as(wanted)
        if adopted != self.run.manifest:
            stored = json.loads(path.read_bytes()) | {name: getattr(wanted, name) for name in LABELS}
            write_atomically(path, [json.dumps(stored, indent=2), "\n"])
            self.run.manifest = adopted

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

    def close(self) -> None:
        with suppress(OSError, ValueError):
            os.fsync(self._log.fileno())
        self._held.close()


def move_run(folder: Path, target: Path) -> None:
    """The manifest goes last, so the next command finishes a move that a crash cut short."""
    with _locked(folder):
        target.mkdir(exist_ok=True)
        for name in RUN_FILES:
            with suppress(FileNotFoundError):
                (folder / name).rename(target / name)


def remove_run(folder: Path) -> None:
    for name in (*RUN_FILES, LOCK):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()  # Unless the user has put something there.


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / LOCK, blocking=False, thread_local=False).acquire()
    except Timeout:
        raise Busy(f"Another process is writing {folder}. Wait for it, or choose another --out.") from None


def _require_unused(folder: Path) -> None:
    """What a crash left while the run was being made may be written over; nothing else may."""
    found = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    ours = {LOCK, ITEMS, REPLIES, MANIFEST} if LOCK in found else set()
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
