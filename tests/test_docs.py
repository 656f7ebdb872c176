"""Runs the manual's examples. `bash` blocks install things or need an extra, and are left to other tests."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BIN = Path(sys.executable).parent
SMALL = {
    "euler train": "--examples 64 --held-out 100 --width 2 --epochs 1",
    "euler improve": "--loops 1 --mistakes 8 --candidates 64",
    "euler probe": "--drawings 1",
    "--model euler/checkpoints/super-euler-net": "--limit 8",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def shell(script, server, **env):
    script = re.sub(r"--base-url \S+", f"--base-url {server.url}", script)
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **env}
    result = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)
    assert result.returncode == 0, f"{script}\n{result.stderr}"
    return result.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands(page, server):
    script = "\n".join(blocks(page, "sh"))
    if "syllobench euler" in script:
        pytest.importorskip("torch", reason="the euler extra is not installed")
    for command, options in SMALL.items():
        script = script.replace(command, f"{command} {options}")
    assert shell(script, server, OMP_NUM_THREADS="1")


def test_python(capsys):
    exec("\n".join(block for page in PAGES for block in blocks(page, "python")), {})
    assert "right_unexplained" in capsys.readouterr().out


def test_the_scheduled_jobs(server):
    page, home = ROOT / "docs" / "cron.md", Path("syllobench").resolve()
    (home / ".venv").mkdir(parents=True)
    (home / ".venv" / "bin").symlink_to(BIN)
    (home / "nightly.toml").write_text(blocks(page, "sh")[0].split("END")[1].strip("'") + "limit = 20")
    (home / "key.sh").write_text("export OPENAI_API_KEY=from-the-file")
    cron = blocks(page, "crontab")[0].split(maxsplit=5)[5]
    assert shell(cron, server, HOME=str(home.parent), PATH="/usr/bin:/bin") == ""
    assert server.headers[0]["Authorization"] == "Bearer from-the-file"

    steps = yaml.safe_load(blocks(page, "yaml")[0])["jobs"]["check"]["steps"]
    (step,) = [step["run"] for step in steps if step.get("run", "").startswith("syllobench")]
    shell(f"cd syllobench && {step}", server, GITHUB_STEP_SUMMARY="step.md")
    assert "No regression" in (home / "step.md").read_text()

    server.behave = lambda body: "No idea."
    assert "Regression" in shell(cron, server, HOME=str(home.parent))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_the_study_as_it_scores_today(cli):
    rows = cli("report", ROOT / "reports" / "study", "--by", "run", "--format", "json").json
    readme = " ".join(PAGES[0].read_text(encoding="utf-8").split())
    for row in (row for row in rows if row["task"] == "satisfiability"):
        scores = [f"{100 * row[f'{name}_accuracy']:.1f}" for name in ("simple", "explained")]
        size = row["model"].split("-")[1]
        examples = {"no-examples": 0, "two-examples": 2}[row["condition"]]
        assert f"| {size} | {examples} | {' | '.join(scores)} | {row['unreadable']} |" in readme
    assert len(rows) == 7


def test_the_study_file_asks_what_its_runs_were_asked(cli):
    shutil.copytree(ROOT / "reports" / "study", "study")
    for run in Path("study").glob("*/run.json"):
        condition = json.loads(run.read_text())["condition"]
        asked = cli("items", "--config", "study/study.toml", "--condition", condition).lines
        stored = map(json.loads, run.with_name("items.jsonl").read_text().splitlines())
        assert [item["messages"] for item in asked] == [item["messages"] for item in stored]
