"""The core starts without PyTorch, and says how to get it. These tests need no extra."""

import subprocess
import sys

import pytest


def python(code: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_the_commands_are_defined_without_heavy_imports() -> None:
    result = python("import sys, syllobench.cli.euler; print(*sys.modules)")
    assert result.returncode == 0
    assert not {"torch", "numpy", "matplotlib"} & set(result.stdout.split())


@pytest.mark.parametrize("command", ["train", "improve", "probe"])
def test_a_missing_extra_is_explained(command: str) -> None:
    hidden = "import sys; sys.modules['torch'] = None; from syllobench.cli.euler import euler; euler()"
    assert 'pip install ".[euler]"' in python(hidden, command).stderr
