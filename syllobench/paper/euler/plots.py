"""Pictures of the experiments. They use no pyplot, so they need no display and share no global state."""

import math
from pathlib import Path

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .checkpoint import writing
from .labels import Accuracy
from .probes import Case
from .scenes import OUTPUTS, SIDE

_BAR, _MARK = "#4477aa", "#cc3311"
_COLUMNS = 3


def plot_loops(tests: list[dict[str, Accuracy]], folder: Path) -> Path:
    """Accuracy on each held-out set, before the first loop and after every one."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    titles = {"bits": "Output bits right", "answers": "Whole answers right"}
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for name in tests[0]:
            axes.plot([getattr(scores[name], measure) for scores in tests], marker=".", label=name)
        # A linear scale would flatten every loop but the first against the top.
        axes.set_yscale("function", functions=(lambda y: -((1.001 - y) ** 0.25), lambda y: 1.001 - y**4))
        axes.set_yticks([0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.998, 1])
        axes.set(title=title, xlabel="Loop", ylim=(0, 1.0005))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.suptitle("Super Euler Net on held-out inputs (the scale stretches towards 100%)")
    return _save(figure, folder / "loops.png")


def plot_probes(findings: dict[str, list[Case]], folder: Path) -> list[Path]:
    """A sheet of inputs and outputs for each probe."""
    sheets = {
        "single-circles": _sheet("Single circles: nothing follows", findings["single_circles"]),
        "arcs": _arc_sheet(findings["arcs"]),
        "colours": _sheet("The middle term in other colours", findings["colours"]),
        "forms": _sheet("One drawing of each group of valid forms", findings["forms"]),
    }
    return [_save(figure, folder / f"{name}.png") for name, figure in sheets.items()]


def _sheet(title: str, cases: list[Case]) -> Figure:
    examples = [example for _, example in cases if example]
    rows = math.ceil(len(examples) / _COLUMNS)
    figure = Figure(figsize=(4.2 * _COLUMNS, 1.6 * rows + 0.6), layout="constrained")
    figure.suptitle(f"{title}\nBars: the network's outputs for red to blue. Red marks: the label.")
    grid = figure.add_gridspec(rows, 2 * _COLUMNS, width_ratios=[2, 1] * _COLUMNS)
    for index, example in enumerate(examples):
        inputs, outputs = figure.add_subplot(grid[2 * index]), figure.add_subplot(grid[2 * index + 1])
        first, second = example.images
        inputs.imshow(torch.cat([first, torch.ones(SIDE, 2, 3), second], dim=1).numpy())
        inputs.set_title(example.caption, fontsize=10)
        inputs.set_axis_off()
        outputs.barh(OUTPUTS, example.output.tolist(), color=_BAR)
        outputs.scatter(example.wanted.tolist(), OUTPUTS, marker="|", s=150, color=_MARK, zorder=2)
        outputs.set(xlim=(-0.08, 1.08), xticks=[0, 0.5, 1], ylim=(len(OUTPUTS) - 0.4, -0.6))
        outputs.tick_params(labelsize=8)
    return figure


def _arc_sheet(arcs: list[Case]) -> Figure:
    # Every other example leaves two cells of the last row free for the curve.
    figure = _sheet("Red and blue cut to arcs", arcs[::2])
    grid = figure.axes[0].get_gridspec()
    assert grid is not None
    axes = figure.add_subplot(grid[-1, 2:])
    degrees = [row["degrees"] for row, _ in arcs]
    axes.plot(degrees, [row["confidence"] for row, _ in arcs], marker=".", color=_BAR)
    axes.set_title('Mean output for "inside" over all drawings, by degrees of arc', fontsize=10)
    axes.set(xticks=degrees, ylim=(-0.08, 1.08))
    axes.tick_params(labelsize=8)
    return figure


def _save(figure: Figure, path: Path) -> Path:
    with writing(path.parent):
        figure.savefig(path, dpi=80)
    return path
