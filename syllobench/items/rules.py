"""Settles how a task's problems are read and explained."""

from ..errors import UsageError
from ..options import require_choice
from ..tasks import Rules, Task


def rules_for(task: Task, explain: str, empty_terms: bool, compound: bool = False) -> Rules:
    """An empty `explain` is the task's first kind that fits."""
    if empty_terms and task.offers.empty_terms is False:
        raise UsageError(f"In --task {task.name} every term has a member, so it takes no --empty-terms.")
    empty_terms = empty_terms or bool(task.offers.empty_terms)
    if explain:
        require_choice("--explain", explain, [*task.offers.explains, "none"])
    if explain == "diagram" and empty_terms:
        raise UsageError("A diagram cannot show an empty term: use --empty-terms with --explain individuals.")
    # Compound statements show only once a dataset has been read, so there the next kind takes over.
    drawable = not (empty_terms or compound)
    fitting = [kind for kind in (explain, *task.offers.explains) if kind and (drawable or kind != "diagram")]
    return Rules([*fitting, "none"][0], empty_terms, compound)
