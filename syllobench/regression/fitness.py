"""Whether a run can be a baseline, and for which items."""

from pathlib import Path

from ..errors import UsageError
from ..runs.store import Run, find_runs
from ..scoring.comparison import obstacle, require_pairing
from ..scoring.scorecard import Scorecard
from ..study.check_options import CheckOptions
from ..study.plan import Plan
from .baseline import BaselinePointer


def unfit(card: Scorecard) -> str | None:
    """Why a run cannot be a baseline, even on request."""
    if card.run.ended_early:
        return f"{card.name} stopped early, so it lacks most of the items."
    if reason := obstacle(card):
        return reason
    if not any(card.accuracies.values()):
        return mostly_unreadable(card) or f"{card.name} has no right answer, so nothing could fall."
    return None


def mostly_unreadable(card: Scorecard) -> str | None:
    count = sum(verdict.outcome == "unreadable" for verdict in card.verdicts)
    if 2 * count <= card.answered:
        return None
    return f"{count} of the {card.answered} replies are unreadable; see: syllobench report {card.run.folder}."


def old_run(plan: Plan, options: CheckOptions, baseline: BaselinePointer) -> Scorecard | None:
    """Whatever would keep the comparison from being made is found here, before anything is paid for."""
    try:
        old = Scorecard(named_run(options.baseline)) if options.baseline else baseline.load()
        if old:
            if reason := unfit(old):
                raise UsageError(f"{reason} It cannot be a baseline.")
            _require_same_items(old, plan)
    except UsageError as error:
        if options.baseline:
            raise
        if options.accept:
            return None
        raise UsageError(f"The baseline cannot be used. {error} To record a new one, add --accept.") from None
    if old and options.baseline:
        baseline.move_to(old.run.folder)
    return old


def _require_same_items(old: Scorecard, plan: Plan) -> None:
    theirs, ours = {verdict.item.id: verdict.item for verdict in old.verdicts}, plan.manifest
    ids = {item.id for item in plan.items}
    from_files = any(isinstance(value, Path) for value in vars(ours.spec).values())
    by_user = from_files or old.manifest.grows_to or ours.spec.differing(old.manifest.spec)
    if not by_user and ids - theirs.keys() and theirs.keys() - ids:
        raise UsageError(
            f"The items of {old.run.folder} do not pair with the new run's. The settings are the same, "
            "but syllobench has changed these items since."
        )
    require_pairing(old, theirs.keys(), ours, ids)
    # An id says what was asked, and not what a file calls the right answer.
    stamp = ours.task.stamp
    if changed := [one for one in plan.items if stamp(theirs.get(one.id, one).problem) != stamp(one.problem)]:
        raise UsageError(f"The label of {changed[0].form} has changed since {old.run.folder}.")


def named_run(path: Path) -> Run:
    if len(found := find_runs([path])) > 1:
        raise UsageError(f"{path} holds {len(found)} runs. Give --baseline one of them.")
    return Run(found[0])
