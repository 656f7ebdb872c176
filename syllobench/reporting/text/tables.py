"""The tables that the text formats and the page both show."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...horizon.views import bands, stated
from ...scoring.judge import OUTCOMES, Verdict
from ...scoring.measures import decision_counts, score
from ...scoring.people import Likeness, People, likeness, likenesses
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ...tasks import Baseline
from ..records.conditions import condition_names, model_names
from ..records.groups import Group
from ..records.keys import OF_A_RUN, grouped
from ..records.tokens import mean
from .blocks import Block, Cell, Heading, Note, Table, show
from .money import dollars

if TYPE_CHECKING:
    from ...horizon.search import Climb

RANK_MEANS = "A rank is one more than the number of clearly better models, and = marks a tie."


def whole(number: float | None) -> str | None:
    return None if number is None else f"{number:,.0f}"


def price(amount: float | None) -> str | None:
    return dollars(amount) if amount else None


def _accuracy(group: Group, name: str) -> Cell:
    """Missing replies may move a score beyond its interval. It is then shown as the range that they allow."""
    estimate: Estimate | None = getattr(group.scores, name)
    bounds = group.bounds(name) if group.counts["missing"] else None
    if estimate and bounds and not estimate.low <= bounds[0] <= bounds[1] <= estimate.high:
        return " to ".join(map(show, bounds))
    return estimate


def _at_most(group: Group) -> float | None:
    if not (group.card.server_limit and group.usage.cut_by_server):
        return None
    bounds = group.bounds("explained") or group.bounds("simple")
    return bounds and bounds[1]


def _count(*outcomes: str) -> Callable[[Group], Cell]:
    return lambda group: sum(group.counts[outcome] for outcome in outcomes)


COLUMNS: dict[str, Callable[[Group], Cell]] = {
    "simple": lambda group: _accuracy(group, "simple"),
    "explained": lambda group: _accuracy(group, "explained"),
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
    ranks: Mapping[Group, int | None] | None = None,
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


def shares_table(groups: Sequence[Group], by: Sequence[str] = (), *, detail: bool = False) -> Table | None:
    """The shares that have no column. Without `detail`, only what the runs were set up to measure."""
    named, found = labels(groups, by), defaultdict(list)
    for group, names in zip(groups, named, strict=True):
        who = [", ".join(names.values())] if len(groups) > 1 else []
        for label, share in _other_shares(group, detail):
            if label and share is not None:
                found[label].append((label, *who, share))
    header = ["measure", ", ".join(named[0])] if len(groups) > 1 else ["measure"]
    rows = [row for some in found.values() for row in some]
    return Table([*header, "percent"], rows, len(header)) if rows else None


def _other_shares(group: Group, detail: bool) -> Iterator[tuple[str, Cell]]:
    if group.card.void or (group.manifest.grows_to and not group.keys):
        return  # A horizon run's would be pooled over sizes that follow the answers.
    for one in group.shares:
        if detail or not one.lesser:
            yield one.label, "not yet known" if one.pending else one.estimate
    if held := group.held:
        yield "Explained in every variation", held.accuracy
        yield "What noise alone would leave", held.noise
    if detail:
        yield "Same decision on every surface", group.consistency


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


def people_blocks(people: People, cards: Sequence[Scorecard]) -> Iterator[Block]:
    groups, found = list(grouped(people.verdicts, "answer")), likenesses(people, cards)

    def row(name: str, verdicts: Sequence[Verdict], like: Likeness) -> list[Cell]:
        parts = grouped(verdicts, "answer")
        accuracies = [score(parts[key]).simple if key in parts else None for key in groups]
        correlations = [r and "{:.2f} ({:.2f} to {:.2f})".format(*r) for r in (like.by_pair, like.by_answer)]
        return [name, score(verdicts).simple, *accuracies, *correlations]

    rows = [
        row("people", people.verdicts, likeness(*people.halves)),
        row("the solver", people.solver, likeness(people.verdicts, people.solver)),
    ]
    for (card, like), names in zip(found.items(), labels(list(map(Group, found)), ["model"]), strict=True):
        name = ", ".join(names.values())
        rows.append(row(f"{name} (incomplete)" if card.missing else name, card.verdicts, like))
    yield Heading(
        f"Beside {people.persons:,} people ({len(people.verdicts):,} answers, from {people.source})"
    )
    yield Table(("who", "all", *map(str, groups), "r by pair", "r by answer"), rows)
    yield Note(
        "Percent of right decisions, with 95% intervals. r is Pearson's correlation with the people: by pair, of "
        "the share that is right; by answer, of how often each answer is given to each pair. The people's own r "
        "is between one half of them and the other. The solver's is what being right gives by itself."
    )
    if not found:
        yield f"There is no run of --task {people.task.name} to set beside them."
