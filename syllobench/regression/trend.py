"""The history as people read it: whatever is failing now, and then each model night by night."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from ..reporting.text.blocks import Block, Heading, Table, show
from ..reporting.text.escaping import one_line
from ..reporting.text.exports import to_csv, to_json
from ..reporting.text.money import dollars
from ..reporting.text.terminal import to_terminal
from ..runs.manifest import titled
from .history import Night, night_row

_ASSETS = Path(__file__).parent / "assets"
_COLUMNS = ("time (UTC)", "status", "simple", "explained", "items", "cost", "version")
_STATUS_NAMES = {"incomplete": "no verdict"}
_RETIRED_AFTER = timedelta(days=8)
_LISTED_NIGHTS = 14
_DATE_WIDTH = 30
"""The room that a date needs under a chart, in percent of its width."""


class Series(NamedTuple):
    """One job's checks, or the commands that could not start."""

    title: str
    details: str
    nights: list[Night]
    failing: list[Night]
    """The nights in a row on which it has failed, up to now."""


class Point(NamedTuple):
    """A night, with its place in percent of the chart's width and height."""

    night: Night
    x: float
    heights: dict[str, float]


class Chart(NamedTuple):
    series: Series
    points: list[Point]
    half_night: float
    stretches: list[list[Point]]
    """Nights in a row that ended the same way."""
    lines: list[tuple[str, str]]
    """Each unbroken stretch of each accuracy, as SVG points."""
    levels: list[tuple[float, int]]
    dates: list[Point]


def _series(nights: Sequence[Night]) -> list[Series]:
    """Those that are failing come first. A job that was left out of the last week's checks is not among them."""
    jobs: dict[str, list[Night]] = {}
    for night in nights:
        jobs.setdefault(night.job, []).append(night)
    found = []
    for job, own in jobs.items():
        last = own[-1]
        current = nights[-1].time - last.time <= _RETIRED_AFTER
        # Any later check shows that the command starts again.
        streak = takewhile(_failed, own[::-1]) if job else takewhile(lambda one: not one.job, nights[::-1])
        details = " ".join(filter(None, [last.name and last.model, last.endpoint, last.settings]))
        title = titled(last.name or last.model, last.condition) or "The command could not start"
        found.append(Series(title, details, own, list(streak)[::-1] if current else []))
    return sorted(found, key=lambda one: (not one.failing, one.nights[-1].status != "regression", one.title))


def _failed(night: Night) -> bool:
    return night.status not in ("pass", "baseline")


def _headline(series: Sequence[Series]) -> str:
    failing = sum(bool(one.failing) for one in series)
    if not failing:
        return "Nothing is failing now"
    return f"{failing} {'check is' if failing == 1 else 'checks are'} failing now"


def _since(series: Series) -> str:
    first, last, count = series.failing[0], series.failing[-1], len(series.failing)
    earlier = f" It has failed {count} checks in a row, since {first.time:%Y-%m-%d}." if count > 1 else ""
    return f"Checked at {last.time:%Y-%m-%d %H:%M} UTC.{earlier}"


def _cells(night: Night) -> tuple[str, ...]:
    version = one_line(", ".join(night.model_versions) or "-")
    return (
        f"{night.time:%Y-%m-%d %H:%M}",
        one_line(_STATUS_NAMES.get(night.status, night.status)),
        show(night.simple_accuracy),
        show(night.explained_accuracy),
        f"{night.items:,}",
        "-" if night.cost is None else dollars(night.cost),
        f"{version} (changed)" if night.version_changed else version,
    )


def _table(nights: Sequence[Night]) -> str:
    series = _series(nights)
    blocks: list[Block] = [Heading(_headline(series))]
    for one in series:
        if one.failing:
            blocks.append(f"{one.title}: {one.failing[-1].message} {_since(one)}")
    for one in series:
        if one.nights[-1].job:
            blocks.append(Heading(f"{one.title}: {one.details}" if one.details else one.title))
            blocks.append(Table(_COLUMNS, list(map(_cells, one.nights[-_LISTED_NIGHTS:]))))
    if any(len(one.nights) > _LISTED_NIGHTS for one in series):
        blocks.append(f"Each table has the last {_LISTED_NIGHTS} checks. The other formats have them all.")
    return to_terminal(blocks)


def _page(nights: Sequence[Night]) -> str:
    from ..reporting.pages import asset, policy, templates_in

    series, templates = _series(nights), templates_in(_ASSETS)
    style = asset("page.css") + asset("history.css", _ASSETS)
    templates.filters |= {"line": one_line, "cells": _cells, "since": _since, "percent": "{:.2f}%".format}
    first, last = nights[0].time, nights[-1].time
    return templates.get_template("history.html").render(
        headline=_headline(series),
        series=series,
        charts=[_chart(one, first, last) for one in series if one.nights[-1].job],
        date_format="%Y-%m-%d" if (last - first).days else "%H:%M",
        columns=_COLUMNS,
        style=style,
        policy=policy(style),
    )


def _chart(series: Series, first: datetime, last: datetime) -> Chart:
    """Every chart spans the same time, so that an outage or a release lines up across the models."""
    lowest = min((share for night in series.nights for share in night.accuracies.values()), default=0.0)
    step = next((step for step in (5, 10, 20) if 100 * lowest > 101 - 4 * step), 25)
    points = [
        Point(
            night,
            2 + 96 * ((night.time - first) / (last - first)) if last > first else 50.0,
            {name: 2500 * (1 - share) / step for name, share in night.accuracies.items()},
        )
        for night in series.nights
    ]
    # Each date is that of a night, and stands under it.
    dates = [points[-1]]
    for point in reversed(points):
        if dates[-1].x - point.x >= _DATE_WIDTH:
            dates.append(point)
    return Chart(
        series,
        points,
        min(2.0, 48 / len(points)),
        [list(same) for _, same in groupby(points, key=lambda point: point.night.status)],
        list(_lines(points)),
        [(25.0 * level, 100 - step * level) for level in range(5)],
        dates,
    )


def _lines(points: Sequence[Point]) -> Iterator[tuple[str, str]]:
    for names, stretch in groupby(points, key=lambda point: list(point.heights)):
        judged = list(stretch)
        for name in names:
            yield name, " ".join(f"{point.x:.2f},{point.heights[name]:.2f}" for point in judged)


HISTORY_FORMATS: dict[str, Callable[[Sequence[Night]], str]] = {
    "table": _table,
    "json": lambda nights: to_json(list(map(night_row, nights))),
    "csv": lambda nights: to_csv(list(map(night_row, nights))),
    "html": _page,
}
