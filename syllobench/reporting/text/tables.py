"""The tables that the text formats and the page both show."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...horizon.views import bands, stated
from ...scoring.judge import OUTCOMES
from ...scoring.measures import decision_counts
from ...tasks import Baseline
from ..records import published
from ..records.conditions import condition_names, model_names
from ..records.groups import Group
from ..records.keys import OF_A_RUN
from ..records.tokens import mean
from .blocks import Cell, Table, show
from .money import dollars

if TYPE_CHECKING:
    from ...horizon.search import Climb

PAPER_TABLE = Table(published.Figure._fields, published.FIGURES)


def whole(number: float | None) -> str | None:
    return None if number is None else f"{number:,.0f}"


def price(amount: float | None) -> str | None:
    return dollars(amount) if amount else None


def _at_most(group: Group) -> float | None:
    bounds = group.bounds("explained") or group.bounds("simple")
    return bounds[1] if bounds and group.usage.cut_by_server else None


def _count(*outcomes: str) -> Callable[[Group], Cell]:
    return lambda group: sum(count for name, count in group.scores.counts.items() if name in outcomes)


COLUMNS: dict[str, Callable[[Group], Cell]] = {
    "simple": lambda group: group.scores.simple,
    "explained": lambda group: group.scores.explained,
    "at_most": _at_most,
    "gap": lambda group: group.scores.gap and group.scores.gap.value,
    "hard": lambda group: group.scores.hard,
    "balanced": lambda group: group.scores.balanced,
    "held": lambda group: group.held and group.held.accuracy,
    "horizon": lambda group: group.horizon and stated(group.horizon),
    "tokens": lambda group: whole(group.usage.mean_output_tokens),
    "thinking": lambda group: whole(group.usage.mean_reasoning_tokens),
    # A whole run's cost includes its rounds of feedback.
    "cost": lambda group: price(group.usage.cost if group.keys else group.card.spending.cost),
    "cost_per_explained": lambda group: price(group.usage.cost_per_explained),
    "items": lambda group: len(group.verdicts),
    "percent": lambda group: len(group.verdicts) / group.among,
    "mean_step": lambda group: (step := group.mean_fault_step) and f"{step:.1f}",
    "depth": lambda group: mean(group.depths),
    "right": _count("right_explained", "right_unexplained"),
    "wrong": _count("wrong_explained", "wrong_unexplained"),
    **{outcome: _count(outcome) for outcome in OUTCOMES},
    "cut_off": lambda group: group.cut_off,
}
FAULT_COLUMNS = ("items", "percent", "mean_step", "depth")


def labels(groups: Sequence[Group], by: Sequence[str] = ()) -> list[dict[str, str]]:
    """For each group, its value of each key, after those of whatever else tells the runs apart."""
    cards = list(dict.fromkeys(group.card for group in groups))
    models, conditions = model_names(cards), condition_names(cards, surfaces="surface" not in by)
    of_runs = {
        card: {
            "suite": card.manifest.suite,
            "task": None if card.manifest.suite else card.manifest.spec.task,
            "model": models[card],
            "condition": card.manifest.condition if card.manifest.suite else conditions[card],
            "part": card.manifest.part,
        }
        for card in cards
    }
    shown = [
        key for key in OF_A_RUN[:-1] if key not in by and len({run[key] for run in of_runs.values()}) > 1
    ]
    shown += by
    values = [of_runs[group.card] | {"run": group.card.name} | group.keys for group in groups]
    if len({tuple(one[key] for key in shown) for one in values}) < len(groups):
        shown.append("run")
    return [{key: show(one[key]) for key in shown or ["model"]} for one in values]


def group_table(
    groups: Sequence[Group],
    by: Sequence[str],
    columns: Sequence[str],
    shortcuts: Sequence[Baseline] = (),
    ranks: Mapping[Group, int] | None = None,
) -> Table:
    """A row for each group, then for each shortcut. A column with nothing in it is left out."""
    named = labels(groups, by)
    keys, rows = list(named[0]), []
    cells = {name: [COLUMNS[name](group) for group in groups] for name in columns if name in COLUMNS}
    kept = [name for name in cells if any(cell is not None for cell in cells[name])]
    starred = [group for group in groups if not group.complete and not group.card.void]
    for place in _in_order([tuple(names.values()) for names in named]):
        group, names = groups[place], list(named[place].values())
        if ranks:
            names[0] = f"{rank_mark(ranks.get(group), list(ranks.values()))} {names[0]}"
        if group in starred:
            names[-1] += "*"
        rows.append((*names, *(cells[name][place] for name in kept)))
    if {"simple", "explained", "hard"} & set(kept):
        rows += [_shortcut_row(one, len(keys), kept) for one in shortcuts]
    if starred:
        keys[-1] += "\n*incomplete"
    return Table([*keys, *(heading_of(name) for name in kept)], rows, names=len(keys))


def heading_of(column: str) -> str:
    """Its last word goes on a second line."""
    return "\n".join(column.rsplit("_", 1)).replace("_", " ")


def _shortcut_row(shortcut: Baseline, names: int, columns: Sequence[str]) -> tuple[Cell, ...]:
    simple, explained = shortcut.simple, shortcut.explained or 0.0
    known = {"simple": simple, "explained": explained, "gap": simple - explained, "hard": shortcut.hard}
    outer = ["" if place else "shortcuts" for place in range(names - 1)]
    return (*outer, shortcut.label, *(known.get(name, "") for name in columns))


def _in_order(rows: Sequence[tuple[str, ...]]) -> list[int]:
    """Rows that share their first names come together. Numbers are sorted, and words keep their order."""
    first_seen: dict[tuple[str, ...], int] = {}
    orders = []
    for place, names in enumerate(rows):
        seen = [first_seen.setdefault(names[:end], place) for end in range(1, len(names) + 1)]
        orders.append(
            [(0, float(name)) if name.isdecimal() else (1, at) for name, at in zip(names, seen, strict=True)]
        )
    return sorted(range(len(rows)), key=orders.__getitem__)


def other_shares(group: Group, detail: bool) -> dict[str, Cell]:
    """By label. Without `detail`, only what the run was set up to measure."""
    if group.manifest.grows_to and not group.keys:  # Each would be pooled over sizes that follow the answers.
        return {}
    results = [*group.results, *group.lesser_results] if detail else group.results
    shares: dict[str, Cell] = {one.label: one.estimate for one in results}
    if held := group.held:
        shares |= {"Explained in every variation": held.accuracy, "What noise alone would leave": held.noise}
    if detail:
        shares["Same decision on every surface"] = group.consistency
    return {label: share for label, share in shares.items() if label and share is not None}


def shares_table(groups: Sequence[Group], by: Sequence[str], detail: bool) -> Table | None:
    """Each of the other shares, with a row for each group that has it."""
    named, rows = labels(groups, by), defaultdict(list)
    for group, names in zip(groups, named, strict=True):
        for label, share in other_shares(group, detail).items():
            rows[label].append((label, ", ".join(names.values()), share))
    table = Table(
        ("measure", ", ".join(named[0]), "percent"), [row for some in rows.values() for row in some], 2
    )
    return table if rows else None


def rank_mark(rank: int | None, among: Sequence[int | None]) -> str:
    """As in a league table, = marks a tie."""
    if rank is None:
        return "-"
    return f"{rank}=" if among.count(rank) > 1 else f"{rank}."


def count_columns(groups: Sequence[Group]) -> list[str]:
    """Where no explanation was asked for, none is said to be lacking."""
    if any(group.manifest.rules.explained for group in groups):
        return list(OUTCOMES)
    return ["right", "wrong", "unreadable", "missing"]


def rung_table(climb: "Climb") -> Table:
    rows = [(*band, band.passed / band.pairs) for band in bands(climb)]
    return Table((climb.unit, "pairs", "explained", "percent"), rows)


def heuristic_table(run: Group) -> Table:
    header = ("heuristic", "model's\nerrors", "heuristic's\nerrors", "shared\nerrors", "correlation\n(phi)")
    found = run.resemblances
    return Table(
        header, [(*one[:4], None if one.correlation is None else f"{one.correlation:.2f}") for one in found]
    )


def decision_table(run: Group) -> Table:
    counts = decision_counts(run.verdicts)
    right = {
        verdict.item.form: {verdict.item.task.code(verdict.problem, one) for one in verdict.truth.decisions}
        for verdict in run.verdicts
    }
    codes = list(next(iter(counts.values())))
    rows = [
        (form, *(f"{row[code]}*" if code in right[form] else str(row[code] or ".") for code in codes))
        for form, row in counts.items()
    ]
    return Table(("form\n*right", *codes), rows)
