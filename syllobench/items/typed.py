"""An item made of statements that someone typed."""

from collections.abc import Sequence

from ..english.sentences import read_statements
from ..errors import UsageError
from .item import Item, Rules
from .spec import ItemSpec
from .tasks import TASKS


def typed_item(sentences: Sequence[str], *, task: str, explain: str, empty_terms: bool) -> Item:
    # Typed statements are already whatever length they are, so a chain is just a set to be satisfied.
    spec = ItemSpec(
        task="satisfiability" if task == "chain" else task, explain=explain, empty_terms=empty_terms
    )
    if not (statements := read_statements(sentences)):
        raise UsageError('Give at least one statement, as in "All cats are animals".')
    return Item("typed", "own", "typed", statements, Rules(TASKS[spec.task], spec.explain, spec.empty_terms))
