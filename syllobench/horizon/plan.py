"""What a horizon run asks: an ordinary run's items, made a wave at a time as the answers come."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UsageError
from ..items.generate import Maker
from ..items.item import Cell, Item, Message
from ..items.spec import ItemSpec
from ..options import option, require_range, settings_of
from ..tasks import TASKS, task_named

if TYPE_CHECKING:  # The search brings NumPy, which other runs do not need.
    from .search import Climb

_WITH_SIZES = [name for name, task in TASKS.items() if task.ladder]


def _as_in_run(name: str) -> Any:
    (setting,) = [one for one in settings_of(ItemSpec) if one.name == name]
    return option(setting.default, **setting.metadata)


@dataclass(frozen=True, kw_only=True)
class HorizonOptions:
    """The item settings of any run, without those that would fix its items in advance."""

    task: str = option(_WITH_SIZES[0], "A task that can be asked at any size.", metavar="TASK")
    limit: int = option(128, "The most items to ask.")
    surfaces: tuple[str, ...] = option(
        (), "How terms are named. [default: the task's]", flag="--surface", metavar="SURFACE"
    )
    seed: int = _as_in_run("seed")
    explain: str = _as_in_run("explain")
    empty_terms: bool = _as_in_run("empty_terms")
    prompt: Path | None = _as_in_run("prompt")
    system: str | None = _as_in_run("system")
    shots: int = _as_in_run("shots")
    words: Path | None = _as_in_run("words")

    def __post_init__(self) -> None:
        require_range("--limit", self.limit, 8, 1024)
        if not task_named(self.task).ladder:
            raise UsageError(f"--task {self.task} has no horizon. Choose from: {', '.join(_WITH_SIZES)}.")
        if self.explain == "none":
            raise UsageError("A horizon counts explanations, so it cannot go with --explain none.")

    def smallest_run(self) -> dict[str, Any]:
        """The settings that turn these into those of an ordinary run which asks in the same way."""
        ladder = task_named(self.task).ladder
        assert ladder
        return {"task": self.task, "limit": None, **ladder.options}


class Waves:
    """Makes the items of any sizes. Family k of a size is the one that a run of that size would ask."""

    def __init__(self, spec: ItemSpec) -> None:
        if len(spec.surfaces) > 1:
            raise UsageError(
                f"A horizon is of one surface, not of {', '.join(spec.surfaces)}. "
                "For several, give each a condition in a --config file."
            )
        ladder = task_named(spec.task).ladder
        assert ladder
        self.ladder, self._surface, self._maker = ladder, spec.surfaces[0], Maker(spec)

    def first(self) -> list[Item]:
        from .search import next_sizes

        return self.of(next_sizes([], 0, self.ladder.sizes))

    def after(self, climb: "Climb", opening: tuple[Message, ...]) -> list[Item]:
        """They depend on the stored answers alone, so a resumed run asks what an unbroken one would have."""
        return self.of(climb.next_sizes(), climb.asked, opening)

    def of(
        self, sizes: Sequence[int], asked: Sequence[int] = (), opening: tuple[Message, ...] | None = None
    ) -> list[Item]:
        cells, used = [], Counter(asked)
        for size in sizes:
            family = self.ladder.family(self._maker.recipe, size, used[size])
            cells += [Cell(0, self._surface, None, problem) for problem in family]
            used[size] += 1
        return self._maker.items_for(cells, opening)
