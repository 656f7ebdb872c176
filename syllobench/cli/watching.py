"""What surrounds a session at the command line: a progress bar, and a clean stop on a signal."""

import asyncio
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from ..reporting.money import cost
from ..study.session import INTERRUPTED, Session
from .output import notice

_GRACE_SECONDS = 5


@contextmanager
def watch(session: Session) -> Iterator[None]:
    _allow_many_connections()
    # The modules and items live to the end, so the collector need not walk them again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    with _stop_on_signal(session), _progress(session) if sys.stderr.isatty() else nullcontext():
        yield
    if session.retries and session.card.spending.replies:
        notice(f"Retried {session.retries} requests after passing faults.")


def _allow_many_connections() -> None:
    """macOS allows 256 open files unless a process asks for more."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))


@contextmanager
def _stop_on_signal(session: Session) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    def interrupt() -> None:
        if session.halt is INTERRUPTED:
            session.abandon()
            return
        notice(f"Stopping. Replies in flight get {_GRACE_SECONDS} s to arrive; Ctrl-C again drops them.")
        session.halt = INTERRUPTED
        session.stopping.set()
        loop.call_later(_GRACE_SECONDS, session.abandon)

    before = {
        number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(interrupt))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _progress(session: Session) -> Iterator[None]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
    from rich.text import Text

    card = session.card
    bar = Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[rate]:.1f}/s"),
        TimeRemainingColumn(),
        TextColumn("left"),
        speed_estimate_period=600,
    )
    before = card.spending.replies
    task = bar.add_task("", total=card.manifest.items, completed=card.answered, rate=0)

    def draw() -> Group:
        rate = (card.spending.replies - before) / max(bar.tasks[0].elapsed or 0, 0.1)
        bar.update(task, completed=card.answered, rate=rate)
        parts = [f"{name} {share:.1%}" for name, share in card.accuracies.items()]
        if tokens := card.spending.input_tokens + card.spending.output_tokens:
            parts += [f"{tokens:,} tokens", cost(card.spending)]
        if due := len(card.agenda.awaiting_feedback):
            parts.append(f"{due} to ask again")
        if session.retries:
            parts.append(f"{session.retries} retries")
        return Group(bar.get_renderable(), Text("  ".join(parts) or "waiting for the first reply"))

    with Live(console=Console(stderr=True), get_renderable=draw, transient=True, redirect_stdout=False):
        yield
