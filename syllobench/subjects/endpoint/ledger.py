"""The batches that a run has submitted and not yet collected."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...errors import UsageError
from ...files import write_atomically


@dataclass
class Submission:
    tag: str
    file_id: str
    keys: list[str]
    tokens: int
    tried: bool = False
    batch_id: str | None = None
    dialect: list[str] | None = None
    """The fields that were sent, of those on which servers disagree."""
    weight: int = 0
    at_most: float | None = None
    """These two are of its `Hold`."""


_FORMAT = TypeAdapter(list[Submission])


def has_open_batch(folder: Path) -> bool:
    return (folder / "batches.json").exists()


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "batches.json"
        try:
            self.entries = _FORMAT.validate_json(self._path.read_bytes()) if has_open_batch(folder) else []
        except ValidationError:
            raise UsageError(f"{self._path} is damaged. Delete it to submit its questions again.") from None

    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)

    def save(self) -> None:
        if self.entries:
            write_atomically(self._path, [_FORMAT.dump_json(self.entries).decode()])
        else:
            self._path.unlink(missing_ok=True)
