"""Runs each model of a command in turn."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import NamedTuple

from ..errors import UsageError
from ..runs.budget import Budget
from ..runs.store import REPORTS
from ..runs.writer import Writer
from ..scoring.scorecard import Scorecard
from ..subjects.blame import FILTERED
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.protocol import Halt
from .placement import IDLE_HOURS, open_runs
from .plan import Plan
from .session import INTERRUPTED, Session

_log = logging.getLogger(__name__)

Watch = Callable[[Session], AbstractContextManager[object]]
"""Surrounds a session: with a progress bar, say, or signal handlers."""


class Ending(NamedTuple):
    card: Scorecard
    halt: Halt | None
    """Why the run is not complete."""
    interrupted: bool = False


async def run_plans(
    plans: Sequence[Plan],
    *,
    out: Path | None = None,
    home: Path = REPORTS,
    budget: Budget | float | None = None,
    watch: Watch = nullcontext,
    idle_hours: float = IDLE_HOURS,
) -> list[Ending]:
    """Runs or resumes `out`, or else folders under `home`. The budget is for all the runs together."""
    endings: list[Ending] = []
    with ExitStack() as stack:
        writers = open_runs(stack, plans, out, home, idle_hours)
        shared = budget if isinstance(budget, Budget) else Budget(budget)
        sessions = [Session(writer, plan.items, shared) for writer, plan in zip(writers, plans, strict=True)]
        for plan, writer, session in zip(plans, writers, sessions, strict=True):
            if out:
                session.card.agenda.reopen()
            if endings and endings[-1].interrupted:
                session.stop(INTERRUPTED)
            await _work(plan, writer, session, watch)
            endings.append(Ending(session.card, _why_incomplete(session), session.halt is INTERRUPTED))
            halt = endings[-1].halt
            if (
                halt
                and halt.misconfigured
                and not (session.card.answered or session.spending.replies or session.spending.estimated)
                and not has_open_batch(session.folder)
            ):
                writer.discard()
    return endings


async def _work(plan: Plan, writer: Writer, session: Session, watch: Watch) -> None:
    assert plan.subject
    card = session.card
    if card.agenda.finished:
        _log.warning(f"{session.folder} is finished, so there is nothing to ask.")
    elif not writer.is_new:
        _log.warning(f"Resuming {session.folder}: {card.answered} of {len(plan.items)} items have a reply.")
    work = asyncio.create_task(session.work(plan.subject, plan.schedule))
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


def _why_incomplete(session: Session) -> Halt | None:
    card, halt, last = session.card, session.halt, session.card.agenda.usual_failure()
    if card.agenda.finished:
        remedy = "Naming the run with --out asks for them again."
        return Halt(f"The server rejects some prompts. {remedy}") if card.missing else None
    if last and last.error and not halt:
        all_rejected = last.rejected and last.cause != FILTERED.name and not card.answered
        halt = Halt(f"{'Every' if not card.answered else 'A'} request failed: {last.error}", all_rejected)
    halt = halt or Halt("Some replies are missing.")
    if halt.misconfigured:
        return halt
    return Halt(f"{halt.reason} Run the same command again to resume {session.folder}.")
