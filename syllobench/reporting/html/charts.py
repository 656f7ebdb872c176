"""The page's charts, as SVG made with leather. Colours come from the stylesheet, so they follow the theme."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element, tostring

import leather  # type: ignore[import-untyped]
from markupsafe import Markup

from ...scoring.measures import Scores
from ...scoring.statistics import Estimate
from ...tasks import Baseline
from ..blocks import show

# A chart is made once for each kind of screen, because scaling one would scale its text too.
_WIDTHS = {"wide": 760, "narrow": 350}
_ROW, _FRAME, _GAP_COLUMN = 46, 40, 34
_MOST_TICKS = 10


def gap_chart(rows: Mapping[str, tuple[Scores, list[Baseline]]]) -> Markup:
    """A row for each label, with the two accuracies joined by their gap."""
    chart = leather.Chart()
    chart.add_x_scale(0, 100)
    chart.add_x_axis(ticks=[0, 25, 50, 75, 100], tick_formatter=_percent)
    chart.set_y_scale(leather.Ordinal(list(rows)[::-1]))
    chart.add_series(leather.Series([(0, label, *row) for label, row in rows.items()]), _Gaps())
    return _svg(chart, _ROW * len(rows) + _FRAME, "Simple and explained accuracy, by surface", _GAP_COLUMN)


def size_chart(scores: Mapping[int, Scores], axis: str) -> Markup:
    lengths = list(scores)
    chart = leather.Chart()
    chart.set_x_scale(leather.Ordinal(lengths))
    chart.add_x_axis(ticks=lengths[:: 1 + (len(lengths) - 1) // _MOST_TICKS], name=axis)
    chart.add_y_scale(0, 100)
    chart.add_y_axis(ticks=[0, 25, 50, 75, 100], tick_formatter=_percent)
    for measure in ("simple", "explained"):
        estimates = {length: getattr(one, measure) for length, one in scores.items()}
        if points := [(length, 100 * one.value, one) for length, one in estimates.items() if one]:
            chart.add_series(leather.Series(points), _Curve(measure))
    return _svg(chart, 280, f"Simple and explained accuracy, against {axis}")


class _Gaps(leather.Shape):  # type: ignore[misc]
    def validate_series(self, series: Any) -> None:
        """Any label will do."""

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, series: Any, _: Any) -> Element:
        def x(share: float) -> float:
            return float(x_scale.project(100 * share, 0, width))

        def marks(y: float, scores: Scores, naive: list[Baseline]) -> Iterator[Element]:
            for baseline in naive:
                unexplained = baseline.explained is None
                name, share = (
                    ("constant", baseline.simple) if unexplained else ("copy", baseline.explained or 0)
                )
                yield _mark("line", name, x1=x(share), x2=x(share), y1=y - reach, y2=y + reach)
            if not scores.simple:
                yield _mark("text", "value", "no replies", x=x(0.5), y=y)
                return
            if scores.explained and scores.gap:
                yield _mark(
                    "line", "gap", x1=x(scores.explained.value), x2=x(scores.simple.value), y1=y, y2=y
                )
                yield _mark("text", "gap-size", show(scores.gap.value), x=width + _GAP_COLUMN + 16, y=y)
            # One above the band and one below it, so that they stay apart when there is no gap.
            for name, one, side in (("simple", scores.simple, -1), ("explained", scores.explained, 1)):
                if not one:
                    continue
                level = y + 4 * side
                yield _mark("line", f"interval {name}", x1=x(one.low), x2=x(one.high), y1=level, y2=level)
                yield _dot(name, one, x(one.value), level)
                yield _mark("text", f"value {name}", show(one.value), x=x(one.value), y=y + 15 * side)

        group, reach = Element("g"), height / len(series.values(0)) / 2
        group.append(_mark("text", "gap-size heading", "gap", x=width + _GAP_COLUMN + 16, y=-4))
        for datum in series.data():
            group.extend(list(marks(float(y_scale.project(datum.y, height, 0)), *datum.row[2:])))
        return group


class _Curve(leather.Line):  # type: ignore[misc]
    """A line with an interval at each point."""

    def __init__(self, measure: str) -> None:
        super().__init__("currentColor")
        self._measure = measure

    def legend_to_svg(self, series: Any, palette: Any) -> list[Element]:
        """The page has one legend for all its charts."""
        return []

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, series: Any, _: Any) -> Element:
        group: Element = super().to_svg(width, height, x_scale, y_scale, series, _)
        group.set("class", f"curve {self._measure}")
        for datum in series.data():
            estimate, x = datum.row[2], float(x_scale.project(datum.x, 0, width))
            y, low, high = (float(y_scale.project(100 * share, height, 0)) for share in estimate)
            group.append(_mark("line", f"interval {self._measure}", x1=x, x2=x, y1=low, y2=high))
            group.append(_dot(self._measure, estimate, x, y))
        return group


def _percent(value: int, *_: int) -> str:
    return f"{value}%"


def _mark(tag: str, classes: str, text: str | None = None, **place: float) -> Element:
    mark = Element(tag, {"class": classes, **{name: f"{value:.1f}" for name, value in place.items()}})
    mark.text = text
    return mark


def _dot(measure: str, estimate: Estimate, x: float, y: float) -> Element:
    dot = _mark("circle", f"dot {measure}", cx=x, cy=y, r=4.5)
    dot.append(_mark("title", measure, f"{measure}: {show(estimate)}"))
    return dot


def _svg(chart: Any, height: int, description: str, spare: int = 0) -> Markup:
    drawn = []
    for screen, width in _WIDTHS.items():
        # leather pads every side by a twentieth of the width, which is too much above and below.
        padding = (width - spare) // 20
        frame = f"0 {padding - 14} {width} {height}"
        svg = Element("svg", {"class": f"chart {screen}", "viewBox": frame, "role": "img"})
        svg.set("aria-label", description)
        svg.append(chart.to_svg_group(width - spare, height + 2 * padding - 18))
        drawn.append(tostring(svg, encoding="unicode"))
    return Markup("".join(drawn))  # ElementTree has escaped the labels.
