"""Runs one model on one set of items."""

import asyncio
import logging
import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..errors import UsageError
from ..items.item import Item
from ..items.spec import ItemSpec
from ..options import as_flags
from ..runs.manifest import Manifest
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.choose import choose_subject, is_remote
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.function import FunctionSubject
from ..subjects.protocol import Halt, Subject
from ..subjects.settings import Access, Sampling
from .placement import REPORTS, open_under
from .session import Session

_log = logging.getLogger(__name__)

Watch = Callable[[Session], AbstractContextManager[object]]
"""Surrounds a session: with a progress bar, say, or signal handlers."""


@dataclass(frozen=True)
class Plan:
    """A run that is ready to start. Making one checks everything that can be checked for free."""

    manifest: Manifest
    items: Sequence[Item]
    subject: Subject
    command: str

    @classmethod
    def make(
        cls,
        model: str,
        items: Sequence[Item],
        spec: ItemSpec,
        sampling: Sampling,
        access: Access,
        subject: Subject | None = None,
    ) -> "Plan":
        url = access.public_url() if not subject and is_remote(model) else None
        manifest = Manifest.describe(model, url, spec, sampling, items)
        words = ["syllobench run --model", shlex.quote(model), *(["--base-url", url] if url else [])]
        words += as_flags(spec, ItemSpec()) + as_flags(manifest.sampling, Sampling())
        return cls(manifest, items, subject or choose_subject(model, sampling, access), " ".join(words))


class Outcome(NamedTuple):
    card: Scorecard
    stopped: str | None
    """Why the run is not complete."""


async def run_plan(
    plan: Plan,
    *,
    out: Path | None = None,
    home: Path = REPORTS,
    budget: float | None = None,
    watch: Watch = nullcontext,
    command: str | None = None,
) -> Outcome:
    """Runs or resumes `out`, or else a folder under `home`. Raises UsageError if the settings are at fault."""
    if out:
        writer = Writer(out, plan.manifest, plan.items)
    else:
        # Two functions can share a name, so only `out` says that one continues another's run.
        resume = not isinstance(plan.subject, FunctionSubject)
        command = plan.command if command is None else command
        writer = open_under(home, plan.manifest, plan.items, resume=resume, command=command)
    with writer:
        session = Session(writer, plan.items, budget)
        card = session.card
        if card.finished:
            _log.warning("%s is finished, so there is nothing to ask.", session.folder)
        elif not writer.is_new:
            _log.warning(
                "Resuming %s: %d of %d items have a reply.", session.folder, card.answered, len(plan.items)
            )
        await _work(session, plan.subject, watch)

        error = session.last_error
        if error and error.error and not card.answered:
            session.stop(
                Halt(error.error, misconfigured=error.rejected or isinstance(plan.subject, FunctionSubject))
            )
        if session.halt and session.halt.misconfigured:
            if not card.replies and not has_open_batch(session.folder):
                writer.discard()
            raise UsageError(session.halt.reason)
    if not card.missing and not card.awaiting_feedback:
        return Outcome(card, None)
    if card.finished:
        return Outcome(card, "The server rejects some prompts for good." if card.missing else None)
    reason = (
        session.halt.reason if session.halt else f"Some requests failed. The last: {error and error.error}"
    )
    return Outcome(card, f"{reason} Run the same command again to resume {session.folder}.")


async def _work(session: Session, subject: Subject, watch: Watch) -> None:
    work = asyncio.create_task(session.work(subject))
    session.abandon = work.cancel
    try:
        with watch(session):
            try:
                await work
            except asyncio.CancelledError:
                if not session.halt:
                    raise
    except* OSError as errors:
        error = errors.exceptions[0]
        session.stop(Halt(f"Cannot write to {session.folder}: {getattr(error, 'strerror', error)}."))
    except* UsageError as errors:
        session.stop(Halt(str(errors.exceptions[0]), misconfigured=True))
