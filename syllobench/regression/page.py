"""The history as one self-contained page, with a chart for each model."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..reporting.pages import asset, policy, templates_in
from ..reporting.text.escaping import one_line
from ..reporting.text.money import dollars
from .history import Night
from .series import COLUMNS, STATUS_NAMES, Series, cells, series_of

_ASSETS = Path(__file__).parent / "assets"
_MOST_DOTS, _DATES = 62, 4


class Point(NamedTuple):
    """A night, with its place and the stretch that is its own, in percent of the chart's width."""

    night: Night
    x: float
    start: float
    end: float
    heights: dict[str, float]


class Event(NamedTuple):
    """Nights in a row that ended the same way."""

    first: Point
    last: Point
    nights: int


class Chart(NamedTuple):
    series: Series
    points: list[Point]
    lines: list[tuple[str, str]]
    """Each unbroken stretch of each accuracy, as SVG points."""
    levels: list[tuple[float, int]]
    dates: list[tuple[float, str]]
    events: list[Event]
    spent: str | None


def render_history(nights: Sequence[Night]) -> str:
    style = asset("page.css") + asset("history.css", _ASSETS)
    templates = templates_in(_ASSETS)
    templates.filters |= {"line": one_line, "cells": cells, "percent": "{:.2f}%".format}
    return templates.get_template("history.html").render(
        charts=[_chart(series, nights[0].time, nights[-1].time) for series in series_of(nights)],
        checks=len(nights),
        columns=COLUMNS,
        statuses=STATUS_NAMES,
        most_dots=_MOST_DOTS,
        style=style,
        policy=policy(style),
    )


def _chart(series: Series, first: datetime, last: datetime) -> Chart:
    """Every chart spans the same time, so that an outage or a release lines up across the models."""
    nights, span = series.nights, last - first
    lowest = min((share for night in nights for share in night.accuracies.values()), default=0.0)
    step = next(step for step in (5, 10, 20, 25) if 100 * lowest > 101 - 4 * step or step == 25)
    half = min(2.0, 48 / len(nights))

    def across(time: datetime) -> float:
        return 2 + 96 * ((time - first) / span) if span else 50.0

    def point(night: Night) -> Point:
        x = across(night.time)
        heights = {name: 2500 * (1 - share) / step for name, share in night.accuracies.items()}
        return Point(night, x, x - half, x + half, heights)

    points = list(map(point, nights))
    ticks = [first + span * part / (_DATES - 1) for part in range(_DATES if span else 1)]
    pattern = "%Y-%m-%d" if span.days >= _DATES else "%d %b %H:%M"
    costs = [night.cost for night in nights if night.cost]
    return Chart(
        series,
        points,
        list(_lines(points)),
        [(25.0 * level, 100 - step * level) for level in range(5)],
        [(across(tick), format(tick, pattern)) for tick in ticks],
        list(_events(points)),
        dollars(sum(costs)) if costs else None,
    )


def _lines(points: Sequence[Point]) -> Iterator[tuple[str, str]]:
    for names, stretch in groupby(points, key=lambda point: list(point.heights)):
        judged = list(stretch)
        for name in names:
            yield name, " ".join(f"{point.x:.2f},{point.heights[name]:.2f}" for point in judged)


def _events(points: Sequence[Point]) -> Iterator[Event]:
    """All but the passes on which nothing changed."""
    event = None
    for point in points:
        night = point.night
        if event and event.last.night.status == night.status != "baseline" and not night.version_changed:
            event = Event(event.first, point, event.nights + 1) if night.status != "pass" else event
            continue
        if event:
            yield event
        event = Event(point, point, 1) if night.status != "pass" or night.version_changed else None
    if event:
        yield event
