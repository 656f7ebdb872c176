"""A study's items for another runner."""

from ..items.generate import generate
from ..items.item import Item
from ..items.spec import ItemSpec
from .design import Study


def study_items(study: Study) -> list[Item]:
    """Those of a suite are tagged with its full name and their part."""
    items = []
    for arm in study.item_sets():
        made = generate(arm.settings.get(ItemSpec))
        if arm.suite and arm.part:
            tags = {"suite": arm.suite, "part": arm.part}
            made = [one._replace(problem=one.problem._replace(tags={**one.tags, **tags})) for one in made]
        items += made
    return items
