"""A nightly job whose file is edited as the weeks go by."""

import asyncio
from pathlib import Path

import pytest

import syllobench
from tests.regression.checking import first
from tests.server import Server, unexplained

CHECK = ("check", "--config", "job.toml")
TOP = 'surface = "random"\nlimit = 12\nconcurrency = 12\nout = "checks"\n'
MODEL = '[[models]]\nmodel = "m"\n'
HOT = "[conditions.hot]\ntemperature = 1\n[conditions.plain]\n"


@pytest.fixture
def night(cli):
    def check(text, *options):
        Path("job.toml").write_text(TOP + text)
        return [record["status"] for record in cli(*CHECK, *options, "--format", "json").json]

    return check


@pytest.mark.parametrize(
    ("edited", "statuses"),
    [
        (MODEL + 'name = "ours"\n', ["regression"]),
        (MODEL + HOT, ["baseline", "regression"]),
    ],
)
def test_a_new_name_keeps_the_baseline(server, night, edited, statuses):
    night(MODEL)
    first(server, 12, unexplained)
    assert night(edited) == statuses


def test_a_second_provider_does_not_reset_the_first(server, night):
    ours = f'{MODEL}base-url = "{server.url}"\n'
    night(ours)
    first(server, 12, unexplained)
    with Server() as other:
        assert night(f'{ours}{MODEL}base-url = "{other.url}"\n') == ["regression", "baseline"]


def test_a_second_name_for_a_model_starts_its_own_baseline(server, night):
    night(MODEL)
    assert night(f'{MODEL}{MODEL}name = "routed"\nheader = "Route: b"\n') == ["pass", "baseline"]


def test_another_models_run_is_the_baseline_of_the_condition_that_is_chosen(cli, server, night):
    cli("run", "--model", "old", "--surface", "random", "--limit", 12, "--out", "old")
    assert night(MODEL + HOT, "--baseline", "old") == ["error"]
    assert night(MODEL + HOT, "--baseline", "old", "--condition", "plain") == ["pass"]
    assert night(MODEL + HOT) == ["baseline", "pass"]


def test_a_models_floor_on_explanations_spares_a_condition_without_them(server, night):
    bare = '[conditions.plain]\n[conditions.bare]\nexplain = "none"\n'
    first(server, 6, unexplained)
    assert night(f"{MODEL}min-explained = 0.9\n{bare}") == ["regression", "baseline"]
    assert night(f"{MODEL}{bare}min-explained = 0.9\n", "--condition", "bare") == ["error"]


def test_a_changed_label_is_not_blamed_on_the_model(cli, server):
    options = ("check", "--model", "m", "--dataset", "rows.csv", "--as-written", "--repeats", 1)
    server.behave = lambda body: '{"decision": "valid"}'
    for label, code in (("valid", 0), ("invalid", 2)):
        Path("rows.csv").write_text(f"text,label\nUn. Donc deux.,valid\nTrois. Donc quatre.,{label}\n")
        result = cli(*options)
        assert result.code == code
    assert "their labels" in result.err and "--accept" in result.err and len(server.bodies) == 2


@pytest.mark.parametrize("mistake", ["kep = 1\n", 'dataset = "gone.csv"\n', 'api-key-env = "UNSET"\n'])
def test_a_night_lost_to_the_settings_is_in_the_history_and_its_end_is_news(cli, server, night, mistake):
    job = f'model = "m"\nwebhook = "{server.root}/hook/secret-path"\nnotify = "change"\n'
    night(job)
    Path("job.toml").write_text(TOP + job + mistake)
    assert cli(*CHECK).code == 2
    night(job)
    night(job)
    kept = [row["status"] for row in cli("history", "checks", "--format", "json").json]
    assert kept == ["baseline", "error", "pass", "pass"]
    assert [hook["status"] for hook in server.hooks] == kept[:3]
    assert cli("history", "checks", "--output", "page.html").code == 0


def test_what_matters_comes_first(server, night):
    top = f'webhook = "{server.root}/hook/secret-path"\nsummary = "summary.md"\n{MODEL}'
    night(top)
    with Server() as other:
        both = f'{top}[[models]]\nmodel = "n"\nbase-url = "{other.url}"\n'
        night(both)
        other.version = "n-2"
        night(both)
        first(other, 12, unexplained)
        night(both)
    for hook, said in zip(server.hooks[1:], ("Recorded", "to n-2", "Regression"), strict=True):
        assert said in hook["text"].splitlines()[0]
    assert Path("summary.md").read_text().startswith("## n: Regression")


def test_an_overlapping_job_leaves_every_condition_to_the_first(server, night):
    overlapping = []

    async def overlap(body):
        if body.get("temperature") and len(server.bodies) == 1:
            overlapping.extend(await asyncio.to_thread(syllobench.check_study, "job.toml"))

    server.behave = overlap
    assert night(MODEL + HOT) == ["baseline", "baseline"]
    assert [record["status"] for record in overlapping] == ["busy", "busy"] and len(server.bodies) == 24
