"""`syllobench euler`: train, improve and probe Euler Net. PyTorch is imported only once a command runs."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from ..errors import UsageError
from .command import Strict

euler = typer.Typer(help="Train and test the paper's Euler Net. Needs the euler extra.", no_args_is_help=True)

_TRAINED = Path("checkpoints/euler-net")
_IMPROVED = Path("checkpoints/super-euler-net")

Source = Annotated[Path, typer.Argument(help="A checkpoint: its folder, or its safetensors file.")]
Out = Annotated[Path, typer.Option(help="The checkpoint's folder. The same command again resumes it.")]
Seed = Annotated[int, typer.Option(help="Decides every random choice.")]
Device = Annotated[str, typer.Option(help="cpu, cuda, cuda:N, or auto for a GPU if there is one.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as JSON, not as tables.")]


@euler.command(cls=Strict)
def train(
    out: Out = _TRAINED,
    examples: Annotated[int, typer.Option(min=1, help="Size of the training set.")] = 80_000,
    held_out: Annotated[int, typer.Option(min=100, help="Size of the validation and test sets.")] = 8_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the training set.")] = 2,
    width: Annotated[int, typer.Option(min=1, max=256, help="Filters in the first convolutions.")] = 16,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Train Euler Net on clear diagrams, then test it on those and on unrestricted ones."""
    from ..paper.euler import tables, training
    from ..paper.euler.checkpoint import Training

    settings = Training(examples=examples, held_out=held_out, epochs=epochs, width=width, seed=seed)
    with _progress_bar() as progress:
        record = training.train(settings, out, device, progress).record
    tables.show(tables.of_record(record), as_json)
    typer.echo(f"The checkpoint is in {out}.", err=True)


@euler.command(cls=Strict)
def improve(
    checkpoint: Source = _TRAINED,
    out: Out = _IMPROVED,
    loops: Annotated[int, typer.Option(min=1, help="Rounds of searching and retraining.")] = 20,
    mistakes: Annotated[int, typer.Option(min=1, help="A search ends on finding this many.")] = 2_000,
    candidates: Annotated[int, typer.Option(min=1, help="Or on trying this many inputs.")] = 50_000,
    threshold: Annotated[
        float, typer.Option(min=0, help="An input with a greater loss is a mistake.")
    ] = 0.05,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Make Super Euler Net: find a trained network's mistakes, retrain on them, and repeat."""
    if not math.isfinite(threshold):
        raise UsageError(f"--threshold must be a finite number, not {threshold}.")
    from ..paper.euler import plots, tables, training
    from ..paper.euler.checkpoint import Improving

    settings = Improving(
        loops=loops, mistakes=mistakes, candidates=candidates, threshold=threshold, seed=seed
    )
    with _progress_bar() as progress:
        record = training.improve(checkpoint, settings, out, device, progress).record
    tables.show(tables.of_record(record), as_json)
    typer.echo(f"The checkpoint is in {out}; the plot is {plots.plot_loops(record.tests, out)}.", err=True)


@euler.command(cls=Strict)
def probe(
    checkpoint: Source = _TRAINED,
    out: Annotated[
        Path | None,
        typer.Option(help="Folder for the figures.", show_default="probes/ beside the checkpoint"),
    ] = None,
    drawings: Annotated[int, typer.Option(min=1, help="Inputs for each case.")] = 500,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Stress a network with single circles, arcs, shifted colours and the 24 valid forms."""
    from ..paper.euler import plots, probes, tables
    from ..paper.euler.checkpoint import load
    from ..paper.euler.network import find_device

    network = load(checkpoint, find_device(device)).network
    out = out or (checkpoint if checkpoint.is_dir() else checkpoint.parent) / "probes"
    with _progress_bar() as progress:
        findings = probes.probe(network, drawings, seed, progress)
    tables.show(tables.of_probes(findings), as_json)
    typer.echo(f"The figures are {', '.join(map(str, plots.plot_probes(findings, out)))}.", err=True)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, float], None]]:
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda activity, done: bar.update(task, description=activity, completed=done)
