"""Makes a run of replies that another runner collected."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import UsageError
from ..intake.replies import read_replies
from ..items.item import Item
from ..scoring.scorecard import Scorecard
from ..subjects.protocol import Reply
from .design import Study
from .placement import open_runs
from .plan import draft_plans


def import_replies(file: Path, study: Study, model: str, out: Path | None) -> list[Scorecard]:
    """One run, or one for each part of a suite. No reply is written until the whole file has been checked."""
    arms = [arm._replace(model=model, name=None, study=None) for arm in study.item_sets()]
    if len({arm.condition for arm in study.arms}) > 1:  # Nothing says which of them the replies are for.
        arms = [arm._replace(condition=None, position=None) for arm in arms]
    plans = draft_plans(Study(study.shared, arms, tabled=bool(arms[0].suite)), offline=True)
    replies = _read(file, [item for plan in plans for item in plan.items])
    with ExitStack() as stack:
        runs = open_runs(stack, plans, out)
        for run in runs:
            for stored in run.writer.run.replies():
                if not stored.error and replies.pop(stored.id, stored).text != stored.text:
                    raise UsageError(
                        f"{run.writer.run.folder} has another reply to {stored.id}. Choose another --out."
                    )
        run_of = {item.id: run for plan, run in zip(plans, runs, strict=True) for item in plan.items}
        for reply in replies.values():
            run_of[reply.id].writer.append(reply)
            run_of[reply.id].card.add(reply)
    return [run.card for run in runs]


def _read(file: Path, items: Sequence[Item]) -> dict[str, Reply]:
    known = {item.id.lower(): item.id for item in items}
    replies: dict[str, Reply] = {}
    for place, key, text, extras in read_replies(file):
        if key.lower() not in known:
            raise UsageError(
                f"{file}, {place}: {key[:80]!r} is not one of these items. "
                "Give `score` the options that `items` was given, such as --seed, --surface and --task."
            )
        if text is None:
            continue
        reply = Reply(id=known[key.lower()], text=text, **extras)
        if replies.setdefault(reply.id, reply).text != text:
            raise UsageError(f"{file}, {place}: a second, different reply to {key}.")
    if not replies:
        raise UsageError(f"{file} holds no replies.")
    return replies
