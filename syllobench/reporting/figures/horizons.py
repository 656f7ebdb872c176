"""The figure of horizons: a row for each run, highest first."""

from matplotlib.figure import Figure

from ...errors import UsageError
from ...horizon.views import stated
from ..records.report import Report
from .canvas import BLUE, row_axes, short_names

_TICKS = (2, 5, 10, 20, 50, 100, 200, 500)


def horizon_figure(report: Report) -> Figure:
    runs = [(run.card, climb) for run in report.horizons if run.horizon and (climb := run.card.climb)]
    if not runs:
        raise UsageError("The figure of horizons needs runs that `syllobench horizon` made.")
    horizons, names = [climb.horizon for _, climb in runs], short_names([card for card, _ in runs])
    figure, axes = row_axes(len(runs))
    for y, (value, low, high) in enumerate(horizons):
        if value and low and high:
            axes.errorbar(value, y, xerr=[[value - low], [high - value]], fmt="o", color=BLUE, linewidth=1)
        elif bound := low or high:
            axes.errorbar(
                bound, y, xerr=bound / 6, xlolims=bool(low), xuplims=bool(high), fmt="|", color=BLUE
            )
    ends = [end for horizon in horizons for end in horizon if end]
    least, most = min([5, *ends]) / 1.3, max([20, *ends]) * 1.3
    axes.set(xscale="log", xlabel=f"horizon, in {runs[0][1].unit}, with 95% intervals")
    axes.set_xticks(_TICKS, list(map(str, _TICKS)))
    axes.minorticks_off()
    axes.set_yticks(range(len(runs)), list(names.values()))
    axes.set(xlim=(least, most), ylim=(len(runs) - 0.5, -0.5))
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(runs)), list(map(stated, horizons)))
    right.tick_params(length=0)
    axes.grid(axis="x", alpha=0.3)
    return figure
