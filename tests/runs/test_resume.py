import asyncio
import json
import resource
import signal
import time
from pathlib import Path

import pytest

from tests.server import error, prompt_of, unexplained

COMMAND = ("run", "--model", "m", "--surface", "random", "--limit", 40, "--concurrency", 4)


def runs():
    return sorted(path.parent for path in Path("reports").glob("*/run.json"))


def answered(cli):
    return [row["items"] - row["missing"] for row in cli("report", "--format", "json").json]


def run_out_after(server, count):
    server.behave = lambda body: error(429, type="insufficient_quota") if len(server.bodies) > count else None


def refill(server):
    server.behave = lambda body: None
    server.bodies.clear()


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def test_the_same_command_resumes_and_then_starts_anew(cli, server):
    run_out_after(server, 15)
    result = cli(*COMMAND)
    assert result.code == 3 and "incomplete" in result.out and answered(cli) == [15]
    refill(server)
    assert cli(*COMMAND).code == 0 and len(server.bodies) == 25
    assert cli(*COMMAND).code == 0 and answered(cli) == [40, 40]
    assert cli(*COMMAND, "--out", runs()[0]).code == 0 and len(server.bodies) == 65


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_replies_in_flight(cli, server, spawn, number):
    release = False

    async def behave(body):
        while len(server.bodies) > 10 and not release:
            await asyncio.sleep(0.01)

    server.behave = behave
    process = spawn(*COMMAND)
    wait_until(lambda: len(server.bodies) == 14, process)
    process.send_signal(number)
    assert "Stopping" in process.stderr.readline()
    release = True
    assert process.wait() == 3 and "Traceback" not in process.stderr.read()
    assert answered(cli) == [14]
    assert cli(*COMMAND).code == 0 and len(server.bodies) == 40


def test_two_processes_cannot_write_one_run_and_a_second_interrupt_is_final(cli, server, spawn):
    server.behave = lambda body: asyncio.sleep(600)
    process = spawn(*COMMAND)
    wait_until(lambda: server.bodies, process)
    for more in ([], ["--out", runs()[0]]):
        result = cli(*COMMAND, *more)
        assert result.code == 2 and "Another process" in result.err
    process.send_signal(signal.SIGINT)
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait() == 3 and len(runs()) == 1


def test_a_full_disk(cli, server, spawn):
    run_out_after(server, 1)
    cli(*COMMAND)
    refill(server)
    process = spawn(*COMMAND, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)))
    _, said = process.communicate()
    assert process.returncode == 3 and "Cannot write" in said and "Traceback" not in said
    assert cli(*COMMAND).code == 0 and answered(cli) == [40] and len(server.bodies) <= 39 + 4


@pytest.mark.parametrize(
    ("cut", "added", "lost"), [(1, b"", 0), (30, b"", 1), (30, b"\n", 1), (0, b"\0" * 99, 0)]
)
def test_a_torn_last_line(cli, server, cut, added, lost):
    cli(*COMMAND)
    log = runs()[0] / "replies.jsonl"
    kept = b"".join(log.read_bytes().splitlines(keepends=True)[:20])
    log.write_bytes(kept[: len(kept) - cut] + added)
    assert answered(cli) == [20 - lost]
    refill(server)
    assert cli(*COMMAND).code == 0 and answered(cli) == [40] and len(server.bodies) == 20 + lost


@pytest.mark.parametrize(
    "change",
    [
        ("--seed", 1),
        ("--structured",),
        ("--reasoning-effort", "low"),
        ("--body", "top_p=1"),
        ("--feedback", 1),
    ],
)
def test_other_settings_are_never_mixed_in(cli, server, change):
    run_out_after(server, 15)
    cli(*COMMAND)
    (folder,) = runs()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    refill(server)
    result = cli(*COMMAND, *change, "--out", folder)
    assert result.code == 2 and change[0] in result.err
    assert cli(*COMMAND, *change).code == 0 and len(server.bodies) == 40
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_folders_that_cannot_hold_a_run(cli, server):
    Path("notes").mkdir()
    Path("notes/items.jsonl").write_text("mine")
    for out in ("notes", "notes/items.jsonl", "notes/items.jsonl/deeper"):
        result = cli(*COMMAND, "--out", out)
        assert result.code == 2 and out in result.err
    Path("reports").write_text("a file")
    assert cli(*COMMAND).code == 2
    assert not server.bodies and [path.read_text() for path in Path("notes").iterdir()] == ["mine"]


def test_a_crash_while_the_folder_was_being_made_leaves_no_obstacle(cli, server):
    cli(*COMMAND, "--out", "reports/half")
    Path("reports/half/run.json").unlink()
    assert cli(*COMMAND, "--out", "reports/half").code == 2
    Path("reports/half/replies.jsonl").write_text("")
    assert cli(*COMMAND).code == cli("report").code == cli(*COMMAND, "--out", "reports/half").code == 0


def test_several_models_resume_together(cli, server):
    command = (*COMMAND, "--model", "n", "--model", "builtin/copy")
    run_out_after(server, 50)
    assert cli(*command).code == 3 and answered(cli) == [40, 40, 10]
    refill(server)
    result = cli(*command)
    assert result.code == 0 and answered(cli) == [40, 40, 40] and "builtin/copy" in result.out
    assert [body["model"] for body in server.bodies] == ["n"] * 30
    assert cli(*command, "--out", "all").code == 0
    assert {path.name for path in Path("all").iterdir()} == {"m", "n", "builtin-copy"}


def test_feedback_keeps_first_tries_as_the_headline_and_resumes(cli, server):
    def behave(body):
        """Of the 40 prompts, ten are right at once, ten after each of two rounds, and ten never."""
        needs = list(server.asked).index(prompt_of(body)) % 4
        return None if len(body["messages"]) // 2 >= needs else unexplained(prompt_of(body))

    server.behave = lambda body: (
        error(429, type="insufficient_quota") if len(server.bodies) > 55 else behave(body)
    )
    assert cli(*COMMAND, "--feedback", 2).code == 3
    assert cli("report", "--format", "json").json[0]["feedback_missing"] > 0
    server.bodies.clear()
    server.behave = behave
    result = cli(*COMMAND, "--feedback", 2)
    assert (
        result.code == 0
        and "feedback round 2 75.0" in result.said
        and len(server.bodies) == 40 + 30 + 20 - 55
    )
    (row,) = cli("report", "--format", "json").json
    scores = [
        row[name]
        for name in ("simple_accuracy", "explained_accuracy", "explained_after_1", "explained_after_2")
    ]
    assert scores == [1, 0.25, 0.5, 0.75]
    last = server.bodies[-1]["messages"]
    assert [turn["role"] for turn in last] == ["user", "assistant", "user", "assistant", "user"]
    assert "the reply gives none" in last[-1]["content"]


def test_the_folder_holds_the_exact_prompts(cli, server):
    cli(*COMMAND)
    stored = map(json.loads, (runs()[0] / "items.jsonl").read_text().splitlines())
    assert {item["messages"][0]["content"] for item in stored} == set(server.asked)


def test_a_finished_run_dated_in_the_future_does_not_hide_the_open_one(cli, server):
    cli(*COMMAND)
    manifest = runs()[0] / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"created": "2999-01-01T00:00:00Z"}))
    run_out_after(server, 40 + 15)
    cli(*COMMAND)
    refill(server)
    assert cli(*COMMAND).code == 0 and len(server.bodies) == 25


def test_models_whose_names_make_one_folder_name_get_a_run_each(cli, server):
    for first, second in [("qwen3:8b", "qwen3-8b"), ("qwen3-8b", "qwen3:8b")]:
        assert cli("run", "--model", first, "--model", second, "--limit", 2, "--out", "all").code == 0
    assert len(server.bodies) == 4 and len(list(Path("all").glob("*/run.json"))) == 2
