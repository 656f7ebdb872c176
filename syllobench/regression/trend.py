"""The history as people read it: whatever is failing now, and then each model night by night."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from ..reporting.formats import to_csv, to_json
from ..reporting.pages import asset, policy, templates_in
from ..reporting.text.blocks import Block, Heading, Table, show
from ..reporting.text.escaping import one_line
from ..reporting.text.money import dollars
from ..reporting.text.terminal import to_terminal
from ..runs.manifest import titled
from .history import Night, night_row

_ASSETS = Path(__file__).parent / "assets"
_COLUMNS = ("time (UTC)", "status", "simple", "explained", "items", "cost", "version")
_RETIRED_AFTER = timedelta(days=8)
_LISTED_NIGHTS = 14
_DATE_WIDTH = 30
"""The room that a date needs under a chart, in percent of its width."""


class Series:
    """One job's checks, or the commands that could not start."""

    def __init__(self, job: str, history: Sequence[Night]) -> None:
        self.job, self.nights = job, [night for night in history if night.job == job]
        self.last = last = self.nights[-1]
        self.title = titled(last.name or last.model, last.condition) or "The command could not start"
        self.details = " ".join(filter(None, [last.name and last.model, last.endpoint, last.settings]))
        # Any later check shows that the command starts again.
        failed = takewhile(
            lambda one: one.job == job and one.failed, reversed(self.nights if job else history)
        )
        self.failing = list(failed) if history[-1].time - last.time <= _RETIRED_AFTER else []
        """The nights in a row on which it has failed, the latest first."""
        self.fall = next((night for night in self.failing if night.status == "regression"), None)

    @property
    def since(self) -> str:
        said = f"Checked at {self.last.time:%Y-%m-%d %H:%M} UTC."
        if len(self.failing) > 1:
            said += (
                f" It has failed {len(self.failing)} checks in a row, since {self.failing[-1].time:%Y-%m-%d}."
            )
        if self.fall and self.fall is not self.last:  # An outage must not hide a regression.
            said += f" Its last verdict, on {self.fall.time:%Y-%m-%d}: {self.fall.message}"
        return said


class Point(NamedTuple):
    """A night, with its place in percent of the chart's width and height."""

    night: Night
    x: float
    heights: dict[str, float]


class Chart:
    """Every chart spans the same time, so that an outage or a release lines up across the models."""

    def __init__(self, series: Series, first: datetime, last: datetime) -> None:
        self.series, nights = series, series.nights
        lowest = min((share for night in nights for share in night.accuracies.values()), default=0.0)
        step = next((step for step in (5, 10, 20) if 100 * lowest > 101 - 4 * step), 25)
        self.levels = [(25.0 * level, 100 - step * level) for level in range(5)]
        self.half_night = min(2.0, 48 / len(nights))
        self.points = []
        for night in nights:
            x = 2 + 96 * ((night.time - first) / (last - first)) if last > first else 50.0
            heights = {name: 2500 * (1 - share) / step for name, share in night.accuracies.items()}
            self.points.append(Point(night, x, heights))
        self.stretches = [list(same) for _, same in groupby(self.points, lambda point: point.night.status)]
        self.unbroken = [list(same) for _, same in groupby(self.points, lambda point: list(point.heights))]
        """The nights that one line joins."""
        self.dates = self.points[-1:]
        for point in reversed(self.points):
            if self.dates[-1].x - point.x >= _DATE_WIDTH:
                self.dates.append(point)


def _series(nights: Sequence[Night]) -> list[Series]:
    found = [Series(job, nights) for job in dict.fromkeys(night.job for night in nights)]
    return sorted(found, key=lambda one: (not one.failing, not one.fall, one.title))


def _headline(series: Sequence[Series]) -> str:
    failing = sum(bool(one.failing) for one in series)
    return {0: "Nothing is", 1: "1 check is"}.get(failing, f"{failing} checks are") + " failing now"


def _cells(night: Night) -> tuple[str, ...]:
    version = one_line(", ".join(night.model_versions) or "-")
    return (
        f"{night.time:%Y-%m-%d %H:%M}",
        "no verdict" if night.status == "incomplete" else one_line(night.status),
        show(night.simple_accuracy),
        show(night.explained_accuracy),
        f"{night.items:,}",
        "-" if night.cost is None else dollars(night.cost),
        f"{version} (changed)" if night.version_changed else version,
    )


def _table(nights: Sequence[Night]) -> str:
    series = _series(nights)
    blocks: list[Block] = [Heading(_headline(series))]
    blocks += [f"{one.title}: {one.last.message} {one.since}" for one in series if one.failing]
    for one in (one for one in series if one.job):
        rows: list[tuple[str, ...]] = []
        for night in one.nights[-_LISTED_NIGHTS:]:  # A version's name is long, so it is not repeated.
            cells = _cells(night)
            rows.append(cells if night.version_changed or not rows else (*cells[:-1], ""))
        blocks += [
            Heading(f"{one.title}: {one.details}" if one.details else one.title),
            Table(_COLUMNS, rows),
        ]
    if any(len(one.nights) > _LISTED_NIGHTS for one in series):
        blocks.append(f"Each table has the last {_LISTED_NIGHTS} checks. The other formats have them all.")
    return to_terminal(blocks)


def _page(nights: Sequence[Night]) -> str:
    series, templates = _series(nights), templates_in(_ASSETS)
    style = asset("page.css") + asset("history.css", _ASSETS)
    templates.filters |= {"line": one_line, "cells": _cells, "percent": "{:.2f}%".format}
    first, last = nights[0].time, nights[-1].time
    return templates.get_template("history.html").render(
        headline=_headline(series),
        series=series,
        charts=[Chart(one, first, last) for one in series if one.job],
        date_format="%Y-%m-%d" if (last - first).days else "%H:%M",
        columns=_COLUMNS,
        style=style,
        policy=policy(style),
    )


HISTORY_FORMATS: dict[str, Callable[[Sequence[Night]], str]] = {
    "table": _table,
    "json": lambda nights: to_json(list(map(night_row, nights))),
    "csv": lambda nights: to_csv(list(map(night_row, nights))),
    "html": _page,
}
