"""Makes a run of replies that another runner collected."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import UsageError
from ..intake.replies import read_replies
from ..items.generate import generate
from ..items.item import Item
from ..items.spec import ItemSpec
from ..runs.manifest import Manifest
from ..runs.store import REPORTS
from ..scoring.scorecard import Scorecard
from ..subjects.protocol import Reply
from ..subjects.sampling import Sampling
from .placement import open_runs
from .plan import Plan


def import_replies(file: Path, model: str, spec: ItemSpec, out: Path | None) -> Scorecard:
    """Nothing is written until the whole file has been checked."""
    items = generate(spec)
    replies = _read(file, items)
    plan = Plan(Manifest.describe(model, None, spec, Sampling(), items), items)
    with ExitStack() as stack:
        ((writer, card, _),) = open_runs(stack, [plan], out, REPORTS)
        for stored in writer.run.replies():
            if not stored.error and replies.pop(stored.id, stored).text != stored.text:
                raise UsageError(
                    f"{writer.run.folder} has another reply to {stored.id}. Choose another --out."
                )
        for reply in replies.values():
            writer.append(reply)
            card.add(reply)
    return card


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
