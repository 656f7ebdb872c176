"""Items and verdicts from Python, with no run."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import UsageError
from ..items.generate import generate
from ..items.item import Item
from ..items.spec import ItemSpec
from ..items.typed import exported_item, typed_item
from ..scoring.judge import Verdict, judge
from ..study.settings import Settings


def make_items(**settings: object) -> list[Item]:
    """The items of `syllobench items`."""
    return generate(Settings(settings, (ItemSpec,)).get(ItemSpec))


def training_items(**settings: object) -> list[Item]:
    """Items whose prompts are in no benchmark run, whatever the seeds. Takes the settings of `make_items`."""
    if {"surface", "surfaces", "dataset"} & settings.keys():
        raise UsageError("Training items have terms of their own, so they take no surface and no dataset.")
    return make_items(surface="training", **settings)


def verify(item: Item | Mapping[str, Any] | Sequence[str], reply: str) -> Verdict:
    """Judges a reply to an item, to an item's `export()`, or to a list of statements that may be satisfiable."""
    if isinstance(item, Mapping):
        item = exported_item(item)
    elif not isinstance(item, Item):
        item = typed_item([item] if isinstance(item, str) else item)
    return judge(item, reply)
