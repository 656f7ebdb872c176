import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from syllobench.cli import main
from tests.server import Server
from tests.simulation.world import World


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def said(self):
        """Both streams, unwrapped."""
        return " ".join((self.out + self.err).split())


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """An empty folder, no key, and a base URL that no request can leave the machine by."""
    monkeypatch.chdir(tmp_path)
    for name in [
        name for name in os.environ if name.startswith("OPENAI_") or name.lower().endswith("_proxy")
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", "unset")


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert "Traceback" not in result.err, result.err
        return result

    return run


@pytest.fixture
def spawn():
    """Starts a command in a process of its own."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "syllobench", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def server_class():
    return Server


@pytest.fixture
def server(server_class, monkeypatch):
    """A loopback endpoint that answers correctly until a test says otherwise."""
    with server_class() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running
        assert not running.bugs


@pytest.fixture
def world():
    with World() as running:
        yield running


@pytest.fixture
def virtual(world, server_class, monkeypatch):
    """As `server`, on a virtual clock and network, for behaviour that takes time."""
    server = server_class()
    server.url = f"{world.serve(server.app)}/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    yield server
    assert not server.bugs


@pytest.fixture
def imported(cli):
    """Makes a run from `reply(item)`, which is given each exported item and returns text, or None."""

    def make(out, reply, *options, model="m"):
        items = cli("items", *options).lines
        with Path(f"{Path(out).name}.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": item["id"], "reply": reply(item)}) + "\n" for item in items)
        result = cli("score", file.name, "--out", out, "--model", model, *options)
        assert result.code in (0, 3), result.err
        return result

    return make
