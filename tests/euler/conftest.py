"""One small network, trained once through the command line, serves every test that needs weights."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from typer.testing import CliRunner

from syllobench.cli.euler import euler as app


@pytest.fixture(scope="session")
def euler() -> Callable[..., Any]:
    """Runs `syllobench euler ... --json` on the CPU and returns the tables. Errors are raised."""
    torch = pytest.importorskip("torch")
    # Small batches gain little from threads, and test workers would fight over the cores.
    torch.set_num_threads(1)

    def run(command: str, *arguments: object) -> Any:
        device = [] if "--device" in arguments else ["--device", "cpu"]
        words = [command, "--json", *device, *map(str, arguments)]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="session")
def trained(euler: Callable[..., Any], tmp_path_factory: pytest.TempPathFactory) -> Path:
    out = tmp_path_factory.mktemp("euler") / "net"
    euler("train", "--out", out, "--examples", 12_000, "--held-out", 300, "--epochs", 1, "--width", 8)
    return out
