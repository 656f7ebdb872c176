"""Times whole processes."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SYLLOBENCH = Path(sys.executable).with_name("syllobench")


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    code: int


def timed(command, folder, env=None):
    with (folder / "output.txt").open("w") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | (env or {}), stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return Timing(time.perf_counter() - began, usage.ru_maxrss / 1024, process.returncode)


@contextmanager
def endpoint(latency):
    """Gives `url`, and afterwards `answered`."""
    command = [sys.executable, HERE / "server.py", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        server = SimpleNamespace(url=f"http://127.0.0.1:{int(process.stdout.readline())}/v1")
        yield server
        server.answered = int(process.communicate()[0])
