"""Results go to stdout; notices and errors go to stderr."""

import logging
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from ..reporting.text.escaping import printable

if TYPE_CHECKING:
    from ..reporting.text.blocks import Block

REGRESSION, BAD_USAGE, INCOMPLETE = 1, 2, 3


class Notices(logging.Handler):
    """Says each thing once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            notice(message)


def notice(message: str) -> None:
    """With nowhere to say it, as on a full disk, the exit code must still be the right one."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        _give_up(sys.stderr)


def complain(message: str) -> None:
    notice(f"Error: {message}")


def emit(pieces: Iterable[str]) -> None:
    """Writes UTF-8 whatever cron's locale is. A reader that stops early, as `head` does, is no error."""
    try:
        sys.stdout.buffer.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
        sys.stdout.buffer.flush()
    except OSError as error:
        _give_up(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise


def _give_up(stream: TextIO) -> None:
    """Python would try the stream again as it ends, and then exit with 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def emit_blocks(blocks: Sequence["Block"]) -> None:
    from ..reporting.text.terminal import to_terminal

    terminal = sys.stdout.isatty()
    width = min(110, shutil.get_terminal_size().columns) if terminal else 80
    emit([to_terminal(blocks, colour=terminal, width=width)])
