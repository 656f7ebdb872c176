"""What surrounds a command's sessions: one progress display, and a clean stop on a signal."""

import asyncio
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..study.session import INTERRUPTED, Session
from .output import notice

_GRACE_SECONDS = 5


class Watcher:
    """Sessions come and go, several at a time. The display and the signal handlers last while any is at work."""

    def __init__(self, runs: int) -> None:
        self._runs = runs
        self._working: list[Session] = []
        self._ended: list[Session] = []
        self._interrupted = False
        self._shared = ExitStack()

    @contextmanager
    def __call__(self, session: Session) -> Iterator[None]:
        if self._interrupted:
            session.stop(INTERRUPTED)
        if not self._working:
            self._begin()
        self._working.append(session)
        try:
            yield
        finally:
            self._working.remove(session)
            self._ended.append(session)
            if not self._working:
                self._shared.close()
        if session.retries and session.spending.replies:
            whose = f"{session.card.manifest.title}: " if self._runs > 1 else ""
            notice(f"{whose}Retried {session.retries} requests after passing faults.")

    def _begin(self) -> None:
        gc.freeze()  # The modules and items live to the end.
        gc.set_threshold(20_000)  # So do the verdicts, and a request leaves few cycles.
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._interrupt))
            self._shared.callback(signal.signal, number, before)
        if sys.stderr.isatty():
            from .progress import display

            self._shared.enter_context(display(self._working, self._ended, self._runs))

    def _interrupt(self) -> None:
        if not self._interrupted:
            notice(f"Stopping. Replies in flight get {_GRACE_SECONDS} s to arrive; Ctrl-C again drops them.")
        for session in self._working:
            session.halt = INTERRUPTED
            session.stop(INTERRUPTED)
            asyncio.get_running_loop().call_later(0 if self._interrupted else _GRACE_SECONDS, session.abandon)
        self._interrupted = True
