import asyncio
import os
import pty
from contextlib import suppress


def test_a_terminal_shows_progress(server, spawn):
    server.behave = lambda body: asyncio.sleep(0.15)
    screen, terminal = pty.openpty()
    options = {"stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    process = spawn("run", "--model", "gpt-5", "--limit", 12, "--concurrency", 2, **options)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while chunk := file.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert all(part in shown.decode() for part in ("/12", "/s", "left", "explained 100.0%", "tokens", "$0.0"))


def test_a_reader_may_stop_early(spawn):
    process = spawn("items")
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")
