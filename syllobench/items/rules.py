"""Settles how a task's problems are read and explained."""

from ..errors import UsageError
from ..options import require_choice
from ..tasks import Rules, Task


def rules_for(task: Task, explain: str, empty_terms: bool, compound: bool = False) -> Rules:
    """An empty `explain` is the task's first kind that fits."""
    if empty_terms and task.empty_terms is False:
        raise UsageError(f"In --task {task.name} every term has a member, so it takes no --empty-terms.")
    empty_terms = empty_terms or bool(task.empty_terms)
    if explain:
        require_choice("--explain", explain, [*task.explains, "none"])
    if why := task.cannot_explain(explain, empty_terms=empty_terms, compound=False):
        raise UsageError(why)
    # Compound statements show only once a dataset has been read, so there the next kind takes over.
    fitting = [
        kind
        for kind in (explain, *task.explains)
        if kind and not task.cannot_explain(kind, empty_terms=empty_terms, compound=compound)
    ]
    return Rules([*fitting, "none"][0], empty_terms, compound)
