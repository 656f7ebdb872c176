"""One table for many runs, cut by keys. Model by surface is the source paper's Table 2."""

from collections.abc import Sequence

from ...scoring.measures import Scores, score
from ...scoring.scorecard import Scorecard
from ..records.conditions import condition_names, model_names
from ..records.report import OF_A_RUN, cells
from .blocks import Cell, Table

_COUNTS = ("right\nexpl.", "right\nunexpl.", "wrong\nexpl.", "wrong\nunexpl.", "unreadable", "missing")


def count_cells(scores: Scores, explained: bool) -> dict[str, int]:
    """By heading. Where no explanation was asked for, none is said to be lacking."""
    counts = list(scores.counts.values())
    if explained:
        return dict(zip(_COUNTS, counts, strict=True))
    return {
        "right": sum(counts[:2]),
        "wrong": sum(counts[2:4]),
        **dict(zip(_COUNTS[4:], counts[4:], strict=True)),
    }


def crosstab(cards: Sequence[Scorecard], by: Sequence[str]) -> Table:
    """Runs are never pooled: whatever tells them apart becomes a column, asked for or not."""
    import pandas as pd

    models, conditions = model_names(cards), condition_names(cards, surfaces="surface" not in by)
    frame = pd.DataFrame(
        {
            "task": card.manifest.spec.task,
            "model": models[card],
            "condition": conditions[card],
            "run": card.name,
            **{name: "-" if key is None else str(key) for name, key in keys.items()},
            "_scores": score(verdicts),
        }
        for card in cards
        for keys, verdicts in cells(card.verdicts, by)
    )
    columns = [name for name in OF_A_RUN[:-1] if name not in by and frame[name].nunique() > 1] + list(by)
    if frame.duplicated(columns).any():
        columns.append("run")
    # Runs may ask different sizes, so numbers are sorted. Other values keep the order in which they first came.
    frame = frame.sort_values(
        columns,
        key=lambda column: (
            column.map(int) if column.str.isdecimal().all() else pd.Series(pd.factorize(column)[0])
        ),
        kind="stable",
    )
    labels = frame[columns].copy()
    if (starred := frame["_scores"].map(lambda scores: scores.counts["missing"] > 0)).any():
        labels.loc[starred, columns[-1]] += "*"
        columns[-1] += " (*incomplete)"
    repeated = (labels == labels.shift()).cummin(axis=1)
    explained = any(card.manifest.rules.explained for card in cards)
    shares = [_share_cells(scores, explained) for scores in frame["_scores"]]
    counts = [count_cells(scores, explained) for scores in frame["_scores"]]
    rows = [
        (*named, *share.values(), *count.values())
        for named, share, count in zip(
            labels.mask(repeated, "").to_numpy().tolist(), shares, counts, strict=True
        )
    ]
    header = (*columns, *shares[0], *counts[0])
    kept = len(header) - (not starred.any())
    split = len(columns) + len(shares[0])
    return Table(header[:kept], [row[:kept] for row in rows], wide=True, names=len(columns), split=split)


def _share_cells(scores: Scores, explained: bool) -> dict[str, Cell]:
    if not explained:
        return {"simple": scores.simple}
    return {"simple": scores.simple, "explained": scores.explained, "gap": scores.gap and scores.gap.value}
