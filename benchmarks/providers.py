"""Times a study of three equally fast providers against one: python benchmarks/providers.py [SECONDS A REPLY]

Each provider is a loopback server with a key of its own. The last row has one of them down.
"""

import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import SYLLOBENCH, endpoint, timed

ITEMS, TRIES = 1024, 3


def study(latency, up, dead_url=None):
    """Seconds from the command's start until the last reply of a provider that is up."""
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder, servers = Path(name), [stack.enter_context(endpoint(latency)) for _ in range(up)]
        urls = [dead_url] * bool(dead_url) + [server.url for server in servers]
        tables = [
            f'[[models]]\nmodel = "m{number}"\nbase-url = "{url}"\napi-key-env = "KEY_{number}"\n'
            for number, url in enumerate(urls)
        ]
        (folder / "study.toml").write_text('out = "runs"\nretries = 3\n' + "".join(tables))
        keys = {f"KEY_{number}": f"key-{number}" for number in range(len(urls))}
        timing = timed([SYLLOBENCH, "run", "--config", "study.toml"], folder, keys)
        stack.close()
        assert bool(timing.code) == bool(dead_url), (folder / "output.txt").read_text()
        assert [server.answered for server in servers] == [ITEMS] * up
        logs = [folder / f"runs/m{number}/replies.jsonl" for number in range(len(urls) - up, len(urls))]
        last = max(log.stat().st_mtime for log in logs)
        return last - (folder / "study.toml").stat().st_mtime, timing.seconds


def main(latency):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound and not listening, so it refuses every connection.
        dead = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        cases = {"one provider": (1,), "three providers": (3,), "two, and one down": (2, dead)}
        tries = [{name: study(latency, *case) for name, case in cases.items()} for _ in range(TRIES)]
    print(f"{ITEMS:,} items a provider, {latency} s a reply; medians of {TRIES}")
    print(f"{'':20}{'to the last reply':>20}{'whole command':>20}")
    medians = {name: [median(one[name][part] for one in tries) for part in (0, 1)] for name in cases}
    for name, times in medians.items():
        cells = [
            f"{own:.1f} s ({own / one:.2f}x)" for own, one in zip(times, medians["one provider"], strict=True)
        ]
        print(f"{name:20}{cells[0]:>20}{cells[1]:>20}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 2.0)
