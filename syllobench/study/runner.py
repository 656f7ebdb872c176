"""Carries out plans: those of one endpoint in turn, and different endpoints at the same time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Container, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import UsageError
from ..files import allow_many_open_files
from ..runs.budget import Budget
from ..runs.writer import remove_run
from ..scoring.scorecard import Scorecard
from ..subjects.blame import FILTERED, THROTTLED, UNREACHABLE
from ..subjects.endpoint.ledger import has_open_batch
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.protocol import Halt
from .design import Study
from .placement import Opened, is_repeatable, open_runs, other_runs
from .plan import Plan, make_plans
from .session import INTERRUPTED, Session
from .settings import Target

T = TypeVar("T")
_log = logging.getLogger(__name__)

Watch = Callable[[Session], AbstractContextManager[object]]
"""Surrounds a session: with a progress bar, say, or signal handlers."""


class Ending(NamedTuple):
    card: Scorecard
    halt: Halt | None
    """Why the run is not complete."""
    interrupted: bool = False


async def run_whole(study: Study, watch: Watch = nullcontext) -> list[Ending]:
    out, budget = study.shared.get(Target).out, study.shared.get(EndpointOptions).budget
    return await run_plans(make_plans(study), out, Budget(budget), watch)


async def by_endpoint(
    plans: Sequence[Plan], job: Callable[[int], Awaitable[T]], first: Container[int] = ()
) -> list[T]:
    """Does the job for each plan's index. Two runs at once on one server would only share its limits."""
    lanes: dict[str | None, list[int]] = {}
    for index in sorted(range(len(plans)), key=lambda index: index not in first):
        lanes.setdefault(plans[index].manifest.base_url, []).append(index)
    done: dict[int, T] = {}

    async def work(lane: list[int]) -> None:
        for index in lane:
            done[index] = await job(index)

    # Subjects that compute here would hold up the loop, and with it every request's deadline.
    await work(lanes.pop(None, []))
    for ending in await asyncio.gather(*map(work, lanes.values()), return_exceptions=True):
        if ending:  # Only now, so that a crash in one lane drops no reply in another.
            raise ending
    return [done[index] for index in range(len(plans))]


async def run_plans(
    plans: Sequence[Plan], out: Path | None, budget: Budget | None = None, watch: Watch = nullcontext
) -> list[Ending]:
    """Runs or resumes `out`, or else folders under reports/. The budget is for all the runs together."""
    allow_many_open_files()  # Each run holds two from the start, and then one for each request in flight.
    with ExitStack() as stack:
        runs = open_runs(stack, plans, out)
        shared = budget or Budget(None)
        if shared.is_limited:
            for other in other_runs(plans, out, runs):
                shared.count(other)
        sessions = [
            Session(plan, run.writer, run.card, shared) for plan, run in zip(plans, runs, strict=True)
        ]
        outages: dict[str | None, Halt] = {}
        void: set[tuple[str, str | None]] = set()
        unasked: set[int] = set()

        async def sit(index: int) -> Ending:
            session, manifest = sessions[index], plans[index].manifest
            url, whose = manifest.base_url, (manifest.label, manifest.condition)
            if whose in void:  # The suite can have no score, so its other parts are not worth paying for.
                unasked.add(index)
                return Ending(session.card, None)
            if out:
                session.card.agenda.reopen()
            if url in outages:
                session.stop(outages[url])
            await _work(runs[index], session, watch)
            halt = _why_incomplete(session, out)
            if halt and halt.outage:
                outages[url] = session.halt or Halt(f"Not asked, since {url} is down.", outage=True)
            if session.card.void and not manifest.grows_to:
                void.add(whose)
            return Ending(session.card, halt, session.halt is INTERRUPTED)

        # Open batches are collected first, since the budget holds money back for them.
        waiting = {index for index, session in enumerate(sessions) if has_open_batch(session.folder)}
        endings = await by_endpoint(plans, sit, first=waiting)
    for index, (run, (card, halt, _)) in enumerate(zip(runs, endings, strict=True)):
        mistaken = index in unasked or (halt and halt.misconfigured)
        if mistaken and _got_nothing(card) and not run.holds_place:
            remove_run(card.run.folder)  # So that a mistake in the set-up leaves no folder to trip over.
    return [one for index, one in enumerate(endings) if index not in unasked or one.card.answered]


def _got_nothing(card: Scorecard) -> bool:
    paid = card.answered or card.spending.replies or card.spending.estimated_tries
    return not (paid or has_open_batch(card.run.folder))


async def _work(run: Opened, session: Session, watch: Watch) -> None:
    card = session.card
    if card.agenda.finished:
        _log.warning(f"{session.folder} is finished, so there is nothing to ask.")
    elif not (run.writer.is_new or card.void):
        _log.warning(
            f"Resuming {session.folder}: {card.answered} of {card.manifest.items} items have a reply."
        )
    session.account.working = True
    work = asyncio.create_task(session.work())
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


def _why_incomplete(session: Session, out: Path | None) -> Halt | None:
    card, halt, last = session.card, session.halt, session.card.agenda.usual_failure()
    resumable = not card.run.is_check
    if card.void:
        return Halt(card.void)
    if card.agenda.finished:
        if not last or (card.manifest.grows_to and not card.missing):
            return None
        remedy = " Naming the run with --out asks for them again." if resumable else ""
        if is_repeatable(card.manifest, out):
            remedy += " Once all its runs have ended, the same command would start afresh and pay again."
        return Halt(f"The server rejects some prompts. {last.error}{remedy}")
    if last and last.error and not halt:
        all_rejected = last.rejected and last.cause != FILTERED.name and not card.answered
        # A few items use up their tries before the time that makes an outage.
        down = last.cause in (THROTTLED.name, UNREACHABLE.name) or (session.retries > 0 and not card.answered)
        halt = Halt(f"{'A' if card.answered else 'Every'} request failed: {last.error}", all_rejected, down)
    halt = halt or Halt("Some replies are missing.")
    if halt.misconfigured or not resumable:
        return halt
    return halt._replace(reason=f"{halt.reason} Run the same command again to resume {session.folder}.")
