import asyncio
import shutil
import time
from pathlib import Path

import pytest

from tests.regression.checking import CHECK, SMALL, first, junit
from tests.server import chat, error, solved, unexplained


def test_a_slow_slide_is_caught_because_the_baseline_stays(cli, server):
    outputs = (
        "--junit",
        "out/junit.xml",
        "--summary",
        "out/summary.md",
        "--webhook",
        f"{server.root}/hook/secret-path",
    )
    result = cli(*CHECK, *outputs)
    assert result.code == 0 and "as the baseline" in result.said and "Smallest drop" in result.said
    first(server, 5, unexplained)
    result = cli(*CHECK, *outputs)
    assert (
        result.code == 0
        and "No regression" in result.out
        and "Smallest drop" in result.said
        and junit() == [3, 0, 0]
    )

    first(server, 10, unexplained)
    server.version = "m-2\ud800"
    result = cli(*CHECK, *outputs)
    assert result.code == 1 and junit() == [3, 1, 0]
    assert result.said.count("version changed from m-1 to m-2") == 1
    assert "explained accuracy fell from 100.0% to 90.0%" in Path("out/summary.md").read_text()
    assert [hook["status"] for hook in server.hooks] == ["baseline", "pass", "regression"]
    assert [cli(*CHECK, *more).code for more in ([], ["--accept"], [])] == [1, 0, 0]


def test_check_repeats_one_surface_up_to_1024_items(cli):
    for options, items in (([], 1024), (["--repeats", 1, "--accept"], 256)):
        (verdict,) = cli(
            "check", "--model", "builtin/copy", "--surface", "random", "--format", "json", *options
        ).json
        assert cli("report", verdict["run"], "--format", "json").json[0]["items"] == items
        assert verdict["status"] == "baseline"
    # With one surface, the noise of a model that is wrong by chance hides a drop of under ten points.
    assert verdict["detectable_drop"]["explained"] > 0.1 > verdict["detectable_drop"]["simple"] / 2


def test_a_new_release_against_an_old_one(cli, server):
    cli("run", *CHECK[1:], "--out", "old")
    first(server, 20, unexplained)
    newer = ("check", "--model", "n", *CHECK[3:])
    result = cli(*newer, "--baseline", "old")
    assert result.code == 1 and "model changed from m to n" in result.said
    assert cli(*newer).code == 1


def test_floors_apply_from_the_first_call(cli, server):
    first(server, 10, unexplained)
    result = cli(*CHECK, "--min-explained", 0.95, "--min-simple", 1, "--junit", "out/junit.xml")
    assert result.code == 1 and "90.0% is below the floor of 95.0%" in result.said and junit() == [3, 1, 0]
    assert cli(*CHECK, "--min-explained", 0.9).code == 0
    assert cli(*CHECK, "--min-explained", 90).code == 2


@pytest.mark.parametrize(
    ("count", "how"),
    [
        (100, lambda prompt: error(500)),
        (1, lambda prompt: error(500)),
        (2, lambda prompt: error(400, "Flagged", code="content_filter")),
        (50, lambda prompt: chat(solved(prompt), model="m-2")),
    ],
)
def test_an_outage_or_a_mix_of_versions_is_no_verdict_and_no_baseline(cli, server, count, how):
    first(server, count, how)
    result = cli(*CHECK, "--retries", 0, "--accept", "--min-simple", 1, "--junit", "out/junit.xml")
    assert result.code == 3 and "No verdict" in result.err and junit() == [1, 0, 1]
    first(server, 0, None)
    assert cli(*CHECK, "--format", "json").json[0]["status"] == "baseline"
    first(server, count, how)
    assert cli(*CHECK, "--retries", 0).code == 3


def test_a_rejected_prompt_is_named_and_does_not_block(cli, server):
    first(server, 1, lambda prompt: error(400, "Flagged", code="content_filter"))
    for _ in range(2):
        result = cli(*CHECK)
        assert result.code == 0 and "rejected 1 of the prompts" in result.said and ".random.0." in result.said


def test_a_baseline_that_cannot_be_used_is_found_before_paying(cli, server):
    (verdict,) = cli(*CHECK, "--format", "json").json
    cli("run", "--model", "builtin/copy", "--seed", 1, "--out", "unpaired")
    assert "differs in --temperature" in cli(*CHECK, "--temperature", 0).err
    assert "do not pair" in cli(*CHECK, "--baseline", "unpaired").err
    shutil.rmtree(verdict["run"])
    result = cli(*CHECK, "--junit", "out/junit.xml")
    assert result.code == 2 and "--accept" in result.err and junit() == [1, 0, 1]
    assert (
        cli(*CHECK, "--accept", "--webhook", "nowhere").code
        == cli(*CHECK, "--accept", "--junit", "out").code
        == 2
    )
    assert len(server.bodies) == 100 and cli(*CHECK, "--accept").code == 0


def test_overlapping_jobs_do_no_harm(cli, server, spawn):
    release = False

    async def behave(body):
        while not release:
            await asyncio.sleep(0.01)

    server.behave = behave
    process = spawn(*CHECK)
    while not server.bodies and process.poll() is None:
        time.sleep(0.01)
    result = cli(*CHECK, "--junit", "out/junit.xml")
    assert result.code == 3 and "still running" in result.err and not Path("out/junit.xml").exists()
    release = True
    assert process.wait() == 0 and len(server.bodies) == 100


def test_a_failing_webhook_keeps_the_verdict_and_its_url_secret(cli, server):
    result = cli(*CHECK, "--webhook", f"{server.root}/gone/secret-path")
    assert result.code == 0 and "webhook failed (404)" in result.err and "secret-path" not in result.said


def test_settings_in_a_file(cli, server):
    Path("jobs").mkdir()
    config = Path("jobs/nightly.toml")
    config.write_text(
        '\ufeffmodel = "m"\nSurface = ["random"]\nlimit = 30\nmin-simple = 0.5\nout = "runs"\nstructured = true\n'
    )
    assert cli("check", "--config", config, "--limit", 10).code == 0
    assert (
        len(server.bodies) == 10
        and "response_format" in server.bodies[0]
        and Path("jobs/runs/baselines").is_dir()
    )
    assert len(cli("items", "--config", config).lines) == 30
    for text, said in (
        ('modle = "m"', "Did you mean model?"),
        ('model = "m"\nlimit = "few"', "--limit"),
        ("model = m", "line 1"),
    ):
        config.write_text(text)
        result = cli("check", "--config", config)
        assert result.code == 2 and said in result.err


def test_a_pass_takes_a_few_lines(cli, server):
    cli(*CHECK)
    first(server, 5, unexplained)
    result = cli(*CHECK)
    assert result.code == 0 and len((result.out + result.err).splitlines()) <= 6
    assert "explained accuracy 95.0% (baseline 100.0%)" in result.said


def test_a_verdict_rests_on_this_commands_replies(cli, server):
    cli(*SMALL)
    first(server, 1, lambda prompt: error(500))
    assert cli(*SMALL, "--retries", 0).code == 3
    first(server, 16, unexplained)
    server.bodies.clear()
    assert (cli(*SMALL).code, len(server.bodies)) == (1, 16)


def test_a_check_takes_nothing_from_an_unfinished_run(cli, server):
    cli(*SMALL)
    first(server, 1, lambda prompt: error(500))
    assert cli("run", *SMALL[1:], "--retries", 0).code == 3
    first(server, 16, unexplained)
    assert cli(*SMALL).code == 1


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ('modle = "m"', []),
        ("min-simple = 90", []),
        ('notify = "never"', []),
        ('webhook = "nowhere"', []),
        ("", ["--min-simple", 90]),
        ("", ["--limit", "few"]),
        ("", ["--no-such-option"]),
        ("", ["--format", "yaml"]),
    ],
)
def test_bad_settings_replace_yesterdays_pass(cli, server, line, options):
    Path("jobs").mkdir()
    Path("jobs/nightly.toml").write_text(f'{line}\njunit = "../out/junit.xml"\n')
    result = cli(*SMALL, "--config", "jobs/nightly.toml", "--summary", "out/summary.md", *options)
    assert result.code == 2 and junit() == [1, 0, 1] and Path("out/summary.md").read_text()
    assert not server.bodies


def test_a_file_that_is_not_toml_still_replaces_what_the_command_line_names(cli):
    Path("nightly.toml").write_text("model = m")
    assert cli("check", "--config", "nightly.toml", "--junit", "out/junit.xml").code == 2
    assert junit() == [1, 0, 1]


def test_a_dry_run_delivers_nothing(cli, server):
    assert cli(*SMALL, "--dry-run", "--seed", "x", "--junit", "junit.xml").code == 2
    assert not Path("junit.xml").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
@pytest.mark.parametrize("room", [0, 10**9])
def test_a_full_disk_is_an_outage_even_when_the_log_is_on_it(spawn, room):
    import resource

    with Path("/dev/full").open("w") as full:
        process = spawn(
            *("check", "--model", "builtin/solver", "--limit", 16),
            stdout=full,
            stderr=full,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert process.wait() == 3
