"""Reads a run folder. Only raw replies are stored; every score is derived from them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NotRequired, TypeVar

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ..errors import UsageError
from ..items.item import PLACEHOLDER, Item, Message, StoredStatement
from ..logic import Statement
from ..subjects.protocol import Reply
from ..tasks import Problem, Tag, task_named
from .manifest import Manifest, digest_of
from .migrations import FORMAT, Step, since, was_a_check

MANIFEST, ITEMS, REPLIES = "run.json", "items.jsonl", "replies.jsonl"
ENDED, KEPT, LOCK = "ended.txt", "baseline.txt", "lock"
RUN_FILES = (REPLIES, ITEMS, ENDED, "batches.json", "in-flight.txt", MANIFEST)
REPORTS = Path("reports")
T = TypeVar("T")


class _StoredItem(TypedDict):
    id: str
    surface: str
    form: str
    logic: list[StoredStatement]
    messages: list[Message]
    repeat: int
    tags: dict[str, Tag]
    known: NotRequired[Any]
    family: NotRequired[str]
    own_text: NotRequired[bool]


MANIFEST_FORMAT = TypeAdapter(Manifest)
_ITEM = TypeAdapter(_StoredItem)
_REPLY = TypeAdapter(Reply)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            if not (newer := stored["format"] > FORMAT):
                self._migrations = since(stored["format"])
                for migration in self._migrations:
                    stored = migration.manifest(stored)
                if installed := _is_installed(stored["spec"]["task"]):
                    self.manifest = MANIFEST_FORMAT.validate_python(stored)
        except FileNotFoundError:
            raise UsageError(f"{folder} is not a run: it has no {MANIFEST}.") from None
        except OSError as error:
            raise UsageError(f"Cannot read {folder / MANIFEST}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, RecursionError, UsageError):
            raise self._damaged(f"{MANIFEST} cannot be read") from None
        if newer:
            raise UsageError(f"{folder} was written by a newer syllobench. Upgrade to read it.")
        if not installed:
            raise UsageError(
                f"{folder} is a run of the task {stored['spec']['task']!r}, which is not installed."
            )

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def is_check(self) -> bool:
        command = self.manifest.command
        return command == "check" if command else was_a_check(self.folder)

    @property
    def ended_early(self) -> str | None:
        """Why the rest of the items were not needed, if they were not."""
        path = self.folder / ENDED
        return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else None

    def items(self) -> list[Item]:
        briefing, items = self.manifest.briefing, []
        head, _, tail = briefing.template.partition(PLACEHOLDER)
        steps = [migration.item for migration in self._migrations if migration.item]
        for number, line in self._lines(ITEMS):
            stored = _parsed(_ITEM, line, steps)
            sent = stored["messages"][-1]["content"] if stored and stored["messages"] else ""
            if not (stored and sent.startswith(head) and sent.endswith(tail)):
                raise self._damaged(f"line {number} of {ITEMS} cannot be read")
            # The wording that all items share is held once, however many there are.
            text = sent[len(head) : len(sent) - len(tail)]
            statements = tuple(map(Statement._make, stored["logic"]))
            own = stored.get("known"), stored.get("family"), text if stored.get("own_text") else None
            problem = Problem(stored["form"], statements, stored["tags"], *own)
            items.append(Item(stored["id"], stored["surface"], problem, briefing, text, stored["repeat"]))
        planned = items[: self.manifest.items] if self.manifest.grows_to else items
        if digest_of(planned) != self.manifest.digest:
            raise self._damaged(f"{ITEMS} does not hold the {self.manifest.items} items that were planned")
        return items

    def replies(self) -> Iterator[Reply]:
        """The log in order. A last line that a crash tore, or that is still being written, is left out."""
        torn, steps = None, [migration.reply for migration in self._migrations if migration.reply]
        for number, line in self._lines(REPLIES):
            if torn:
                raise self._damaged(f"line {torn} of {REPLIES} cannot be read")
            if reply := parse_reply(line, steps):
                yield reply
            else:
                torn = number

    def _lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        try:
            with (self.folder / name).open("rb") as file:
                yield from ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
        except OSError as error:
            raise self._damaged(f"{name}: {error.strerror}") from None

    def _damaged(self, how: str) -> UsageError:
        return UsageError(f"{self.folder} is damaged: {how}.")


def _is_installed(task: str) -> bool:
    try:
        return bool(task_named(task))
    except UsageError:
        return False


def parse_reply(line: bytes, steps: Sequence[Step] = ()) -> Reply | None:
    return _parsed(_REPLY, line, steps)


def _parsed(format: TypeAdapter[T], line: bytes, steps: Sequence[Step]) -> T | None:
    if not steps:
        with suppress(ValidationError):
            return format.validate_json(line)
    try:  # Pydantic's own JSON parser refuses the lone surrogates that models can send.
        stored = json.loads(line)
        for step in steps:
            stored = step(stored)
        return format.validate_python(stored)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def item_line(item: Item) -> str:
    problem = item.problem
    stored = item.described() | {"repeat": item.repeat, "logic": problem.statements, "tags": problem.tags}
    own = {"known": problem.known, "family": problem.family, "own_text": bool(problem.text) or None}
    return json.dumps(stored | {name: value for name, value in own.items() if value is not None}) + "\n"


def has_replies(folder: Path) -> bool:
    return (folder / REPLIES).is_file() and (folder / REPLIES).stat().st_size > 0


def readable_runs(folders: Iterable[Path]) -> list[Run]:
    runs = []
    for folder in folders:
        with suppress(UsageError):
            runs.append(Run(folder))
    return runs


def find_runs(paths: Sequence[Path]) -> list[Path]:
    """Each path that is a run, and the runs under each that is not. A damaged run is still found.

    What a crash left before a run had begun is no run.
    """

    def under(folder: Path) -> list[Path]:
        if (folder / MANIFEST).exists():
            return [folder]
        children = sorted(child for child in folder.iterdir() if child.is_dir() and not child.is_symlink())
        runs = [run for child in children for run in under(child)]
        return runs or ([folder] if has_replies(folder) else [])

    found: dict[Path, Path] = {}
    for path in paths:
        for run in (under(path) if path.is_dir() else []) or [path]:
            found.setdefault(run.resolve(), run)
    return list(found.values())
