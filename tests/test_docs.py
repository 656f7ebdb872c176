"""Runs the manual's examples. `bash` blocks install things or need an extra, and are left to other tests."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import syllobench
from tests.server import prompt_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STUDY = ROOT / "reports" / "study"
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
    known = {item.prompt: item.correct_reply() for item in syllobench.make_items(suite="quick")}
    server.behave = lambda body: known.get(prompt_of(body))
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


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benchmarks" / "README.md"], ids=lambda page: page.name
)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def words(text):
    return " ".join(text.replace("> ", "").split())


def test_the_readme_opens_with_a_real_reply_and_its_verdict(cli):
    rows = cli(
        "report", STUDY / "profiles" / "SmolLM3-3B-forms", "--items", "--full", "--format", "json"
    ).json
    (row,) = [row for row in rows if row["id"].startswith("OAA-4.words")]
    readme = words(PAGES[0].read_text(encoding="utf-8"))
    assert row["outcome"] == "right_unexplained"
    assert words(row["statements"]) in readme and row["reason"] in readme


def test_the_readme_shows_the_profile_as_it_scores_today(cli):
    printed = cli("report", *STUDY.glob("profiles/SmolLM3-3B-*")).out
    assert words(blocks(PAGES[0], "text")[0]) == words(printed)


def test_the_readme_gives_each_model_as_it_scores_today(cli):
    rows = cli("report", STUDY / "profiles", "--by", "run", "--format", "json").json
    readme = PAGES[0].read_text(encoding="utf-8")
    for model in ("SmolLM2-1.7B-Instruct", "SmolLM3-3B"):
        parts = [row for row in rows if row["model"] == model]
        explained = sum(row["right_explained"] for row in parts)
        right = explained + sum(row["right_unexplained"] for row in parts)
        ends = [100 * parts[0][f"suite_score{end}"] for end in ("", "_low", "_high")]
        (line,) = [line for line in readme.splitlines() if line.startswith(f"| {model}")]
        assert line.endswith("| {} | {} | {:.1f} ({:.1f}-{:.1f}) |".format(right, explained, *ends))


@pytest.mark.parametrize("name", ["profiles", "thinking"])
def test_each_study_file_asks_only_what_its_runs_hold(name, server):
    shutil.copytree(STUDY, ".", dirs_exist_ok=True)
    for path in (Path(f"{name}.toml"), *Path(name).glob("*/run.json")):
        path.write_text(re.sub(r"http://127.0.0.1:\d+/v1", server.url, path.read_text()))
    assert shell(f"syllobench run --config {name}.toml", server) and not server.bodies
