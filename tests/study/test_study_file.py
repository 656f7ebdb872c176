"""What a file of models and conditions means."""

import json
import random
from pathlib import Path

import pytest

TWO = """
surface = "random"
limit = 4
[[models]]
name = "small"
model = "s"
[[models]]
model = "large"
[conditions.plain]
[conditions.two-shot]
shots = 2
system = "Be careful."
"""


def write(text, name="study.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def stored(folder="reports"):
    """Each run.json, by what the run is called and its condition."""
    runs = [json.loads(path.read_text()) for path in Path(folder).glob("*/run.json")]
    return {(run["name"] or run["model"], run["condition"]): run for run in runs}


def test_one_run_for_each_model_and_condition(cli, server):
    assert cli("run", "--config", write(TWO), "--out", "out").code == 0
    assert {path.name for path in Path("out").iterdir()} == {
        *("small-plain", "small-two-shot", "large-plain", "large-two-shot")
    }
    assert stored("out")["small", "two-shot"]["model"] == "s"
    sent = [(body["model"], len(body["messages"])) for body in server.bodies]
    assert sent == [(model, turns) for model in ("s", "large") for turns in (1, 6) for _ in range(4)]


def test_the_strongest_place_wins(cli):
    draw = random.Random(1)
    for trial in range(12):
        seeds = [seed if draw.random() < 0.5 else None for seed in (1, 2, 3, 4)]
        top, model, condition = (f"seed = {seed}\n" if seed else "" for seed in seeds[:3])
        file = write(
            f'limit = 1\n{top}[[models]]\nmodel = "builtin/copy"\n{model}[conditions.c]\n{condition}'
        )
        assert cli("run", "--config", file, "--out", trial, *(["--seed", 4] if seeds[3] else [])).code == 0
        assert stored(str(trial))["builtin/copy", "c"]["spec"]["seed"] == max(seed or 0 for seed in seeds)


def test_a_models_settings_are_its_own(cli, server):
    file = write(
        'limit = 1\nsurface = "random"\n[[models]]\nmodel = "a"\ntemperature = 0.5\n[[models]]\nmodel = "b"'
    )
    assert cli("run", "--config", file).code == 0
    assert [(body["model"], body.get("temperature")) for body in server.bodies] == [("a", 0.5), ("b", None)]


def test_a_condition_can_be_for_some_models(cli, server):
    assert cli("run", "--config", write(TWO + 'models = ["small"]')).code == 0
    assert set(stored()) == {("small", "plain"), ("small", "two-shot"), ("large", "plain")}


def test_options_choose_a_part_that_the_whole_then_keeps(cli, server):
    run = ("run", "--config", write(TWO), "--out", "out")
    assert cli(*run, "--model", "small", "--condition", "two-shot").code == 0
    assert set(stored("out")) == {("small", "two-shot")}
    assert cli(*run).code == 0 and len(server.bodies) == 16


def test_a_model_that_the_file_lacks_runs_under_its_conditions(cli):
    assert cli("run", "--config", write(TWO), "--model", "builtin/solver").code == 0
    assert set(stored()) == {("builtin/solver", "plain"), ("builtin/solver", "two-shot")}


def test_paths_in_tables_are_relative_to_the_file(cli, server):
    write("Mind the gap. {instructions}\n{statements}", "jobs/own.txt")
    file = write('model = "m"\nlimit = 1\n[conditions.own]\nprompt = "own.txt"', "jobs/study.toml")
    assert cli("run", "--config", file).code == 0
    assert server.bodies[0]["messages"][0]["content"].startswith("Mind the gap.")


def test_items_takes_one_condition(cli):
    assert "--condition" in cli("items", "--config", write(TWO)).err
    lines = cli("items", "--config", "study.toml", "--condition", "two-shot").lines
    assert [len(line["messages"]) for line in lines] == [6] * 4


M = '[[models]]\nmodel = "m"\n'


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (M + "temprature = 1", (), "model 1: Unknown setting 'temprature'. Did you mean temperature?"),
        (M + "[conditions.a]\n[conditions.b]\nshots = 99", (), "m, b: --shots must be"),
        (M + "[conditions.a]\nshots = 'few'", (), "m, a: --shots"),
        (M + "budget = 1", (), "budget is for the whole study"),
        (M + "[conditions.a]\nout = 'x'", (), "[conditions.a]: out is for the whole study"),
        (M + M, (), "2 models are called m"),
        (M + "max-tokens = 1\nmax_tokens = 2", (), "max-tokens is given twice"),
        (M + 'name = ""', (), "A name is text"),
        (M + "name = 7", (), "A name is text"),
        (M + "[conditions.a]\nmodels = ['n']", (), "no model 'n'"),
        (M + "[conditions.a]\nmodels = []", (), "No condition is for m"),
        (M + "[[conditions]]\nshots = 1", (), "[conditions.NAME]"),
        (M + "[conditions]\nshots = 1", (), "[conditions.NAME]"),
        (M + "[condition.a]", (), "condition is a table"),
        ('[[model]]\nmodel = "m"', (), "[[models]]"),
        ('[models]\nmodel = "m"', (), "[[models]]"),
        ('[[models]]\nname = "m"', (), "names one model"),
        ('[[models]]\nmodel = ["a", "b"]', (), "names one model"),
        ('model = "other"\n' + M, (), "other is named at the top"),
        ("[conditions.a]", (), "Give --model"),
        pytest.param(M + "".join(f"[conditions.c{n}]\n" for n in range(201)), (), "at most 200", id="many"),
        pytest.param("seed = " + "[" * 5000, (), "study.toml", id="deep"),
        (M + "[conditions.a]", ("--condition", "b"), "Choose from: a"),
        (
            M + "[conditions.a]\n[conditions.b]\nshots = 2",
            ("--shots", 1),
            "tells the conditions a and b apart",
        ),
        (M + '[[models]]\nmodel = "n"\napi-key-env = "UNSET_KEY"', (), "n: --api-key-env"),
    ],
)
def test_what_makes_no_sense_is_refused_for_free(cli, server, text, options, said):
    result = cli("run", "--config", write(text), *options)
    assert result.code == 2 and said in result.said
    assert not server.bodies and not Path("reports").exists()


def test_a_dry_run_prices_the_whole_study_and_shows_each_prompt_once(cli, server):
    file = write('price = "0,1000"\nmax-tokens = 1000\nbudget = 0.1\n' + TWO)
    out = cli("run", "--config", file, "--dry-run").out
    total = out.partition("In all: 4 runs")[2]
    assert "16 requests" in total and "$16.00 if every reply" in total and "would stop it" in total
    assert out.count("[system]\nBe careful.") == 1 and "\nStatements:\n1. " in out and "\\n" not in out
    assert not server.bodies and not Path("reports").exists()


def test_a_dry_run_cannot_drive_the_terminal(cli):
    out = cli("run", "--model", "builtin/copy", "--system", "a\x1b[2Jb", "--dry-run").out
    assert "a\\x1b[2Jb" in out


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_dataset_is_read_once_for_all_the_models(cli, monkeypatch, command):
    write("premise1,premise2,conclusion\nAll A are B.,All B are C.,All A are C.\n", "data.csv")
    opened, original = [], Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *a, **k: opened.append(path.name) or original(path, *a, **k)
    )
    cli("items", "--dataset", "data.csv")
    for_one_reading = opened.count("data.csv")
    opened.clear()
    cli(command, "--dataset", "data.csv", "--model", "builtin/solver", "--model", "builtin/copy")
    assert opened.count("data.csv") == for_one_reading > 0 and len(stored()) == 2


def test_the_tables_of_a_file_are_found_in_any_letter_case(cli):
    Path("s.toml").write_text(
        'Limit = 2\n[[Models]]\nModel = "builtin/copy"\nName = "C"\n[CONDITIONS.Plain]\n'
    )
    (row, *_) = cli("run", "--config", "s.toml", "--format", "json").json
    assert (row["name"], row["condition"]) == ("C", "Plain")
