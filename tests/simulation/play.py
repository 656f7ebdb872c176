"""Plays a scenario through the real command line, and holds it to the promises after every command."""

import io
import json
import os
import shlex
import shutil
import signal
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from syllobench import cli

from .caches import keep_between_commands
from .promises import breaches_of, overspent
from .provider import Provider
from .record import Command, Record, Run
from .user import KEY_VARIABLE, SECRET, User
from .world import EPOCH, Stuck, World

_LONGEST_COMMAND = 6 * 3600
_MOST_REQUESTS = 20_000
_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None


class _Killed(BaseException):
    pass


def play(scenario):
    """The record of all that happened, with the breaches."""
    with ExitStack() as stack:
        top = Path(stack.enter_context(TemporaryDirectory(dir=_MEMORY)))
        (top / "work").mkdir()
        stack.enter_context(chdir(top / "work"))
        variables = {KEY_VARIABLE: SECRET, "OPENAI_BASE_URL": "unset", "COLUMNS": "200", "no_proxy": "*"}
        stack.enter_context(patch.dict(os.environ, variables, clear=True))
        keep_between_commands(stack)
        stack.enter_context(patch("gc.freeze", lambda: None))  # It would keep every world for ever.
        # With no time on the wire, a reply that was sent before a kill was also received.
        return _Player(scenario, stack.enter_context(World(scenario.seed, trip=0))).play()


def call(*arguments):
    """The exit code, the output, and all that was said."""
    out, err, code = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code or 0
        except _Killed:
            code = "killed"
        except Stuck:
            code = "stuck"
    output = out.buffer.getvalue().decode()
    return code, output, " ".join(f"{output} {err.getvalue()}".split())


class _Player:
    def __init__(self, scenario, world):
        self._scenario, self._world = scenario, world
        self._provider = Provider(world, scenario)
        self._record = Record(scenario, self._provider)
        self._user = User.of(scenario.study, self._provider.open_server())
        self._sizes = {}

    def play(self):
        for number, step in enumerate(self._scenario.steps):
            self._world.sleep(60 + 3600 * step.hours)
            self._edit(step.edit, number)
            command = self._command(number, step)
            output = self._run(command)
            self._stamp_files()
            self._read_runs(command)
            if step.command == "check":
                self._read_verdicts(command, output)
            self._record.commands.append(command)
            self._record.breaches += breaches_of(command, self._record)
            if (over := overspent(command, self._record)) is not None:
                self._record.overspent.append(over)
            self._record.note_baselines(command)
        return self._record

    def _edit(self, edit, number):
        if edit == "break":
            self._provider.model = replace(self._provider.model, ability=0)
        elif edit:
            url = self._provider.open_server() if edit in ("add elsewhere", "move") else None
            self._user = self._user.edited(edit, number, url)

    def _command(self, number, step):
        user, jobs = self._user, self._user.jobs(step.command, step.only)
        home = f"{step.command}s" if user.study.out else None
        arguments, named = user.arguments(step), None
        if step.option == "accept" and step.command == "check":
            arguments.append("--accept")
        if step.option == "release" and step.command == "check" and len(jobs) == 1:
            named = self._record.last_checked(jobs[0])
        if named:
            home = "release"
            arguments += ["--baseline", named]
        if home:
            arguments += ["--out", home]
        if step.command != "run":
            arguments += ["--format", "json"]
        return Command(number, step, user, jobs, home or "reports", arguments, named, began=self._world.now)

    def _run(self, command):
        world, provider, listeners = self._world, self._provider, dict(self._world.listeners)
        provider.command, first, timers = command.number, len(provider.heard), []

        def on_request():
            requests = len(provider.heard) - first
            if requests > _MOST_REQUESTS:
                world.deadline = world.now
            if requests == command.step.after + 1 and command.step.event:
                delay = Random(self._scenario.seed).choice([0, provider.model.seconds * 1.05])
                if command.step.event in ("kill", "interrupt", "unreachable"):
                    timers.append(
                        world.loop.call_later(delay, world.when_idle, lambda: self._befall(command))
                    )
                else:
                    self._befall(command)

        provider.on_request, world.deadline = on_request, world.now + _LONGEST_COMMAND
        command.code, output, command.said = call(*command.arguments)
        command.ended, world.deadline = world.now, float("inf")
        for timer in timers:
            timer.cancel()
        world.when_idle(None)
        world.disconnect()
        world.sleep(0.001)
        provider.trouble, world.listeners = None, listeners
        if command.code == "killed":
            for path in Path().iterdir():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            for path in Path("../at-kill").iterdir():
                path.rename(path.name)
        return output

    def _befall(self, command):
        event = command.event = self._provider.trouble = command.step.event
        command.event_at = self._world.now
        if event == "interrupt":
            signal.raise_signal(signal.SIGINT)
        if event in ("kill", "unreachable"):
            self._world.listeners = {}
            self._world.disconnect()
        if event == "kill":
            # The product cleans up as the exception passes, which a dead process cannot. That is undone.
            shutil.copytree(".", "../at-kill", dirs_exist_ok=True)
            for attempt in self._provider.tries:
                attempt.killed |= attempt.command == command.number and attempt.received is None
            raise _Killed

    def _stamp_files(self):
        """The file system has the real time, which is later than any virtual one."""
        now = EPOCH + self._world.now
        for path in Path().rglob("*"):
            if path.stat().st_mtime > now:
                os.utime(path, (now, now))

    def _read_runs(self, command):
        """Asks `report` about each run that the command changed, and files the command's tries under them."""
        jobs = {job.who: job for job in command.jobs}
        for folder in sorted(path.parent for path in Path().rglob("run.json")):
            sizes = {path.name: path.stat().st_size for path in folder.iterdir() if path.stat().st_size}
            sizes["run.json"] = (folder / "run.json").stat().st_mtime
            if sizes == self._sizes.get(folder):
                continue
            self._sizes[folder] = sizes
            code, output, said = call("report", folder, "--by", "model", "--format", "json")
            assert code in (0, 3), said
            (row,) = json.loads(output)
            words = shlex.split(row["settings"])
            temperature = float(words[words.index("--temperature") + 1]) if "--temperature" in words else None
            who = row["endpoint"], row["model"], temperature
            if (who, row["created"]) not in self._record.runs:
                self._record.runs[who, row["created"]] = Run(jobs[who], command.home, command.number)
            run = self._record.runs[who, row["created"]]
            run.folder, run.row = folder, row
            if run.job in command.jobs and run.home == command.home:
                command.runs[who] = max(command.runs.get(who, run), run, key=lambda one: one.made_by)
        for job in command.jobs:
            if (
                job.who not in command.runs
                and job.command != "check"
                and self._record.runs_of(job, command.home)
            ):
                command.runs[job.who] = self._record.runs_of(job, command.home)[-1]
        command.tries = [attempt for attempt in self._provider.tries if attempt.command == command.number]
        for attempt in command.tries:
            if attempt.who in command.runs:
                command.runs[attempt.who].tries.append(attempt)
        command.finished = [run.job for run in command.runs.values() if run.finished]

    def _read_verdicts(self, command, output):
        if output:
            verdicts = json.loads(output)
        else:  # A check that was killed may have reached some.
            nights = json.loads(call("history", command.home, "--format", "json")[1] or "[]")
            new = [one for one in nights if _seconds(one["time"]) >= int(command.began)]
            verdicts = [night | {"comparison": night["baseline"]} for night in new]
        for verdict in verdicts:
            if verdict["status"] in ("baseline", "pass", "regression"):
                command.judged.append((verdict, self._record.run_in(verdict["run"])))


def _seconds(stamp):
    return datetime.fromisoformat(stamp).timestamp() - EPOCH
