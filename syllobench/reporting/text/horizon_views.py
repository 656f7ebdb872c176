"""Horizons, and the change between two, for people and for programs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...scoring.scorecard import Scorecard
from .blocks import Block, Heading, Table
from .money import usage_fields

if TYPE_CHECKING:  # They bring NumPy, which other reports do not need.
    from ...horizon.estimate import Bracket
    from ...horizon.search import Climb

_BANDS = 8


def bracket_fields(name: str, bracket: Bracket) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), bracket, strict=True))


def horizon_fields(card: Scorecard) -> dict[str, Any]:
    """Empty unless it is a horizon run."""
    if not (climb := card.climb):
        return {}
    value, low, high = horizon = climb.horizon
    bound = None if value else "lower" if low else "upper" if high else None
    return bracket_fields("horizon", horizon) | {"horizon_bound": bound}


def horizon_row(card: Scorecard) -> dict[str, Any]:
    manifest = card.manifest
    return {
        "model": manifest.model,
        **horizon_fields(card),
        "items": card.size,
        "missing": card.missing,
        "complete": is_complete(card),
        "name": manifest.label,
        "condition": manifest.condition,
        "endpoint": manifest.base_url,
        "created": manifest.created.isoformat(timespec="seconds"),
        "task": manifest.spec.task,
        "settings": manifest.settings,
        "model_versions": list(card.versions),
        "run": str(card.run.folder),
        **usage_fields(card.spending),
    }


def is_complete(card: Scorecard) -> bool:
    return not card.missing and not card.agenda.grows()


def stated(bracket: Bracket, unit: str = "", digits: str = "g") -> str:
    value, low, high = (one and format(one, digits) for one in bracket)
    unit = unit and f" {unit}"
    if value:
        return f"{value}{unit} ({low} to {high})"
    return f"at least {low}{unit}" if low else f"at most {high}{unit}" if high else "unknown"


def headline(card: Scorecard, climb: Climb) -> str:
    return f"Horizon{' so far' * (not is_complete(card))}: {stated(climb.horizon, climb.unit)}."


def horizon_cautions(card: Scorecard) -> Iterator[str]:
    if not (climb := card.climb):
        return
    if card.agenda.grows():
        yield f"{card.name} is incomplete: its search has more sizes to ask."
    if lost := [size for size, passed in climb.rungs if passed is None]:
        sizes = _span(min(lost), max(lost))
        yield (
            f"{card.name} is incomplete: {card.missing} replies are missing, so its horizon leaves out "
            f"{len(lost)} of {len(climb.rungs)} pairs, of {sizes} {climb.unit}. "
            "Its interval allows for any outcome of theirs."
        )


def horizon_legend(unit: str) -> str:
    return (
        f"Horizon: the number of {unit} at which both twins of a pair are explained half the time, with its "
        "95% interval. The sizes follow the answers, so the accuracy of a horizon run ranks nothing."
    )


def rung_table(climb: Climb) -> Table:
    """Neighbouring sizes share a row, since most are asked only once or twice."""
    asked = Counter(size for size, _ in climb.trials)
    passed = Counter(size for size, solved in climb.trials if solved)
    bands: list[list[int]] = []
    for size in sorted(asked):
        if (
            bands
            and size <= 1.25 * bands[-1][0]
            and sum(map(asked.__getitem__, bands[-1])) < asked.total() / _BANDS
        ):
            bands[-1].append(size)
        else:
            bands.append([size])
    rows = []
    for band in bands:
        pairs, good = (sum(counts[size] for size in band) for counts in (asked, passed))
        rows.append((_span(band[0], band[-1]), pairs, good, good / pairs))
    return Table((climb.unit, "pairs", "explained", "percent"), rows)


class HorizonView(NamedTuple):
    """What the page shows of one run."""

    complete: bool
    figure: str
    unit: str
    interval: str
    rungs: Table
    legend: str


def horizon_view(card: Scorecard) -> HorizonView | None:
    if not (climb := card.climb):
        return None
    figure, _, interval = stated(climb.horizon).partition(" (")
    return HorizonView(
        is_complete(card),
        figure,
        climb.unit,
        interval.rstrip(")"),
        rung_table(climb),
        horizon_legend(climb.unit),
    )


def highest_first(cards: Sequence[Scorecard]) -> list[tuple[Scorecard, Climb]]:
    """The horizon runs among them."""
    runs = [(card, climb) for card in cards if (climb := card.climb)]
    return sorted(runs, key=lambda run: -next(filter(None, run[1].horizon), 0))


def horizon_tables(cards: Sequence[Scorecard]) -> Iterator[tuple[str, Table]]:
    """Highest first, under the settings that they share."""
    alike: dict[object, list[tuple[Scorecard, Climb]]] = {}
    for card, climb in highest_first(cards):
        # Whatever its --limit, a search measures the same thing.
        alike.setdefault((card.run.manifest.digest, card.manifest.sampling), []).append((card, climb))
    for runs in alike.values():
        names = [_title(card) for card, _ in runs]
        rows = [
            (
                (name if names.count(name) == 1 else card.name) + " (incomplete)" * (not is_complete(card)),
                stated(climb.horizon),
                card.size,
            )
            for name, (card, climb) in zip(names, runs, strict=True)
        ]
        card, climb = runs[0]
        yield (
            f"Horizons: {card.manifest.settings}",
            Table(("model", f"horizon, in {climb.unit}", "items"), rows),
        )


def horizon_blocks(cards: Sequence[Scorecard]) -> Iterator[Block]:
    for title, table in horizon_tables(cards):
        yield from (Heading(title), table)


def _title(card: Scorecard) -> str:
    manifest = card.manifest
    return f"{manifest.label} ({manifest.condition})" if manifest.condition else manifest.label


def _span(least: int, most: int) -> str:
    return str(least) if least == most else f"{least} to {most}"
