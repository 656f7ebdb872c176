"""CPU time of the asking itself: python benchmarks/overhead.py [instant | streams]

`instant` is 10,240 instant replies beside bare.py. `streams` is 128 replies of 200 KB, four characters an event.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from timing import HERE, endpoint

SYLLOBENCH = [sys.executable, "-m", "syllobench"]


def measured(*command):
    """CPU seconds and peak megabytes."""
    with TemporaryDirectory() as folder:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert not process.returncode
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def instant():
    with TemporaryDirectory() as folder, endpoint(0) as server:
        items = Path(folder, "items.jsonl")
        items.write_bytes(subprocess.check_output([*SYLLOBENCH, "items", "--repeats", "10"]))
        run = [
            *SYLLOBENCH,
            "run",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--repeats",
            10,
            "--concurrency",
            64,
        ]
        bare = [sys.executable, HERE / "bare.py", server.url, items, 64]
        pairs = [(measured(*run)[0], measured(*bare)[0]) for _ in range(3)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(f"syllobench {ours:.2f} s, bare.py {theirs:.2f} s: {ours / theirs:.2f} times")


def streams():
    with patch.dict(os.environ, STREAM_KILOBYTES="200"), endpoint(0) as server:
        options = ["--model", "m", "--base-url", server.url, "--limit", 128, "--concurrency", 128, "--stream"]
        seconds, megabytes = measured(*SYLLOBENCH, "run", *options)
    print(f"streams: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["instant", "streams"]:
        {"instant": instant, "streams": streams}[name]()
