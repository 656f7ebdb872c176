"""Items and verdicts from Python, with no run."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import UsageError
from ..items.item import Item
from ..items.typed import exported_item, typed_item
from ..scoring.judge import Verdict, judge
from ..study.config import Config
from ..study.design import compose
from ..study.settings import ITEM_SETTINGS


def make_items(**settings: object) -> list[Item]:
    """The items of `syllobench items`."""
    return compose(Config(), settings, ITEM_SETTINGS).items()


def training_items(**settings: object) -> list[Item]:
    """Items whose prompts are in no benchmark run, whatever the seeds. Takes the settings of `make_items`."""
    if {"surface", "surfaces", "dataset", "suite"} & settings.keys():
        raise UsageError("Training items have terms of their own, so they take no surface, dataset or suite.")
    return make_items(surface="training", **settings)


def verify(item: Item | Mapping[str, Any] | Sequence[str], reply: str) -> Verdict:
    """Judges a reply to an item, to an item's `export()`, or to a list of statements that may be satisfiable."""
    if isinstance(item, Item):
        return judge(item, reply)
    if isinstance(item, Mapping):
        return judge(exported_item(item), reply)
    return judge(typed_item([item] if isinstance(item, str) else item), reply)
