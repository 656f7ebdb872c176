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
    if empty_terms and explain == "diagram":
        raise UsageError("A diagram cannot show an empty term: use --empty-terms with --explain individuals.")
    # Nor can it show a compound statement.
    fitting = [
        kind
        for kind in (explain, *task.explains)
        if kind and not (kind == "diagram" and (empty_terms or compound))
    ]
    return Rules([*fitting, "none"][0], empty_terms, compound)
