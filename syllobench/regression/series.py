"""The history, model by model, as people read it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..reporting.text.blocks import show
from ..reporting.text.escaping import one_line
from ..reporting.text.money import dollars
from .history import Night

COLUMNS = ("time (UTC)", "status", "simple", "explained", "items", "cost", "version")
STATUS_NAMES = {"incomplete": "no verdict"}


class Series(NamedTuple):
    """One model's checks, under one choice of items."""

    title: str
    details: str
    nights: list[Night]


def series_of(nights: Sequence[Night]) -> list[Series]:
    jobs: dict[tuple[str, str], list[Night]] = {}
    for night in nights:
        jobs.setdefault((night.model, night.job), []).append(night)
    found = [
        Series(
            ", ".join(filter(None, [own[-1].name or own[-1].model, own[-1].condition])),
            " ".join(filter(None, [own[-1].name and own[-1].model, own[-1].endpoint, own[-1].settings])),
            own,
        )
        for own in jobs.values()
    ]
    return sorted(found, key=lambda series: series.title)


def cells(night: Night) -> tuple[str, ...]:
    return (
        f"{night.time:%Y-%m-%d %H:%M}",
        one_line(STATUS_NAMES.get(night.status, night.status)),
        show(night.simple_accuracy),
        show(night.explained_accuracy),
        f"{night.items:,}",
        "-" if night.cost is None else dollars(night.cost),
        one_line(", ".join(night.model_versions) or "-") + " (changed)" * night.version_changed,
    )
