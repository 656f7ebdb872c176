"""Notes each request on disk while it is open, since one that a kill cuts short may still be billed."""

import json
from contextlib import suppress
from pathlib import Path

from ..subjects.blame import ABANDONED
from ..subjects.protocol import Question, Reply

_FILE = "in-flight.txt"


class InFlight:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE
        self._file = self._path.open("wb", buffering=0)
        self._open: set[str] = set()

    def begin(self, question: Question, at_most: float | None) -> None:
        self._file.write(json.dumps([question.item.id, question.round, at_most]).encode() + b"\n")
        self._open.add(question.item.id)

    def end(self, key: str) -> None:
        if key in self._open:
            self._open.remove(key)
            self._file.write(json.dumps([key]).encode() + b"\n")

    def close(self) -> None:
        self._file.close()
        if not self._open:
            self._path.unlink(missing_ok=True)


def abandoned(folder: Path) -> list[Reply]:
    """A line for the log for each request that began and never ended."""
    requests: dict[str, Reply] = {}
    said = "The command was stopped before this reply came."
    # A kill or a full disk can tear the last line.
    with suppress(FileNotFoundError, ValueError), (folder / _FILE).open("rb") as file:
        for key, *begun in map(json.loads, file):
            requests.pop(key, None)
            if begun:
                requests[key] = Reply(
                    id=key, round=begun[0], cost_at_most=begun[1], error=said, cause=ABANDONED.name
                )
    return list(requests.values())


def forget(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)
