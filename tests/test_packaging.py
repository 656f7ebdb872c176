import os
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_from_any_directory(source):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", "dist", ROOT], check=True)
        (wanted,) = Path("dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        wanted = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", "site", wanted], check=True)
    assert {path.name.partition("-")[0] for path in Path("site").iterdir()} == {"bin", "syllobench"}

    def run(*command):
        env = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    assert "/site/" in run(sys.executable, "-c", "from syllobench.resources import PROMPTS; print(PROMPTS)")
    surfaces = ("--surface", "all", "--surface", "meaningful")
    assert "82.0" in run("site/bin/syllobench", "run", "--model", "builtin/copy", *surfaces)
    assert "<svg" in run("site/bin/syllobench", "report", "--format", "html")


def test_imports_flow_one_way():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("syllobench", cache_dir=None)
    imports = [
        (one, other) for one in graph.modules for other in graph.find_modules_directly_imported_by(one)
    ]
    assert len(imports) > 500
    assert [(one, other) for one, other in imports if graph.chain_exists(other, one)] == []
