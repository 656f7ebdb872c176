"""A clock, a network and a source of chance that the code under test cannot tell from real ones.

    with World() as world:
        url = world.serve(app)  # An aiohttp application.
        main(["run", "--base-url", f"{url}/v1", ...])  # Or anything else that calls asyncio.run.
        assert world.now < 120

Time passes only when every task is waiting, and then at once. Work given to a thread is done on the spot.
Connections are pairs of objects in memory, so no socket is opened.
"""

import asyncio
import errno
import os
import pkgutil
import random
import signal
import socket
import sys
import time
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from importlib import import_module
from itertools import count
from unittest.mock import patch

from aiohttp import web

EPOCH = 1_780_000_000  # In May 2026.
_TIMED_PACKAGES = ("regression", "runs", "study", "subjects")


class Stuck(BaseException):
    """The wait has no end, or has passed the world's deadline."""


class World:
    def __init__(self, seed=0, trip=0.002):
        self.now = 0.0
        self.trip = trip
        """Seconds that bytes take to cross a connection."""
        self.deadline = float("inf")
        self.listeners = {}
        """For each port, what makes the server's side of a connection. Any other port refuses."""
        self.loop = _Loop(self)
        self._seed = seed
        self._ports = count(8001)
        self._ends = []
        self._when_idle = None
        self._undo = ExitStack()

    def __enter__(self):
        modules = _modules_that_know_the_date()
        replacements = [
            (time, "time", lambda: EPOCH + self.now),
            (time, "monotonic", lambda: self.now),
            (time, "sleep", self._block),
            (os, "urandom", random.Random(self._seed).randbytes),
            (socket, "socket", _Socket),
            (asyncio.events, "new_event_loop", lambda: self.loop),
            *((module, "datetime", _Datetime) for module in modules),
        ]
        for owner, name, replacement in replacements:
            self._undo.enter_context(patch.object(owner, name, replacement))
        self._undo.callback(random.setstate, random.getstate())
        random.seed(self._seed)
        return self

    def __exit__(self, *_):
        with self._undo:
            self.deadline = float("inf")
            self.disconnect()
            self.sleep(1)
            asyncio.BaseEventLoop.close(self.loop)

    def serve(self, app):
        """Returns the application's URL. Its handlers are cancelled when their client hangs up."""
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, handle_signals=False)
        self.loop.run_until_complete(runner.setup())
        port = next(self._ports)
        self.listeners[port] = runner.server
        return f"http://127.0.0.1:{port}"

    def sleep(self, seconds):
        """Lets time pass between commands."""
        self.loop.run_until_complete(asyncio.sleep(seconds))

    def when_idle(self, action):
        """Calls the action the next time that every task is waiting. What it raises ends `asyncio.run`."""
        self._when_idle = action

    def disconnect(self, port=None):
        """Breaks every connection, or those to one port."""
        for end in self._ends:
            if port in (None, end.port):
                end.abort()

    def connect(self, port, client):
        near, far = _End(self, port, client), _End(self, port, self.listeners[port]())
        near.peer, far.peer = far, near
        self._ends += [near, far]
        far.get_protocol().connection_made(far)
        client.connection_made(near)
        return near

    def select(self, timeout):
        """Where a real loop would wait for its sockets."""
        if timeout == 0:
            return []
        if action := self._when_idle:
            self._when_idle = None
            action()
        elif timeout is None or self.now + timeout > self.deadline:
            self.deadline = float("inf")
            raise Stuck
        else:
            self.now += timeout
        return []

    def _block(self, seconds):
        self.now += seconds


class _Loop(asyncio.BaseEventLoop):
    """One loop serves every `asyncio.run`, so that servers outlive a command."""

    def __init__(self, world):
        super().__init__()
        self._world = self._selector = world
        self._clock_resolution = 1e-6  # More than the rounding error of a year in seconds.

    def time(self):
        return self._world.now

    def close(self):
        pass

    async def shutdown_default_executor(self, timeout=None):
        pass

    async def shutdown_asyncgens(self):
        await super().shutdown_asyncgens()
        self._asyncgens_shutdown_called = False

    def run_in_executor(self, executor, function, *arguments):
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def add_signal_handler(self, number, callback, *arguments):
        signal.signal(number, lambda *_: self.call_soon(callback, *arguments))

    def remove_signal_handler(self, number):
        signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)

    async def getaddrinfo(self, host, port, **_):
        if host not in ("localhost", "127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    async def sock_connect(self, sock, address):
        await asyncio.sleep(self._world.trip)
        if address[0] != "127.0.0.1" or address[1] not in self._world.listeners:
            raise ConnectionRefusedError(errno.ECONNREFUSED, f"Connect call failed {address}")
        sock.port = address[1]

    async def create_connection(self, protocol_factory, host=None, port=None, *, sock=None, **_):
        if sock is None:
            await self.sock_connect(sock := _Socket(), (host, port))
        protocol = protocol_factory()
        return self._world.connect(sock.port, protocol), protocol

    def _process_events(self, events):
        pass

    def _write_to_self(self):
        pass


class _End(asyncio.Transport):
    """One end of a connection. What is written arrives a trip later and in order, and then any closing."""

    def __init__(self, world, port, protocol):
        super().__init__({"peername": ("127.0.0.1", port), "sockname": ("127.0.0.1", port)})
        self.port = port
        self.peer = None
        self._loop, self._trip, self._protocol = world.loop, world.trip, protocol
        self._arriving = bytearray()
        self._closed = self._paused = False

    def get_protocol(self):
        return self._protocol

    def is_closing(self):
        return self._closed

    def write(self, data):
        if not self._closed:
            self.peer._arriving += data
            self._loop.call_later(self._trip, self.peer._receive)

    def close(self):
        if not self._closed:
            self._closed = True
            self._loop.call_soon(self._protocol.connection_lost, None)
            self._loop.call_later(self._trip, self.peer._receive)

    abort = close

    def pause_reading(self):
        self._paused = True

    def resume_reading(self):
        self._paused = False
        self._loop.call_soon(self._receive)

    def _receive(self):
        if self._closed or self._paused:
            return
        if self._arriving:
            data, self._arriving = bytes(self._arriving), bytearray()
            self._protocol.data_received(data)
        if self.peer._closed:
            self._protocol.eof_received()
            self.close()


class _Socket:
    """As much of a socket as a client touches before it hands it to the loop."""

    def __init__(self, *_, **__):
        self.port = None

    def setblocking(self, flag):
        pass

    def setsockopt(self, *option):
        pass

    def close(self):
        pass


class _Datetime(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.fromtimestamp(time.time(), tz)


@cache
def _modules_that_know_the_date():
    """`datetime.now` does not ask `time.time`, and cannot be replaced but in the modules that import it."""
    for name in _TIMED_PACKAGES:
        package = import_module(f"syllobench.{name}")
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(found.name)
    ours = [module for name, module in sys.modules.items() if name.startswith("syllobench.")]
    return [module for module in ours if vars(module).get("datetime") is datetime]
