"""One table for many runs, cut by keys. Model by surface is the source paper's Table 2."""

from collections.abc import Sequence

from ..scoring.measures import score
from ..scoring.scorecard import Scorecard
from .blocks import Table
from .conditions import condition_names, model_names
from .report import OF_A_RUN, cells

COUNTS = ("right\nexpl.", "right\nunexpl.", "wrong\nexpl.", "wrong\nunexpl.", "unreadable", "missing")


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
    # Each column keeps the order in which its values first came.
    frame = frame.sort_values(columns, key=lambda column: pd.Series(pd.factorize(column)[0]), kind="stable")
    labels = frame[columns]
    repeated = (labels == labels.shift()).cummin(axis=1)
    rows = [
        (*named, scores.simple, scores.explained, *scores.counts.values())
        for named, scores in zip(labels.mask(repeated, "").to_numpy().tolist(), frame["_scores"], strict=True)
    ]
    header = (*columns, "simple", "explained", *COUNTS)
    kept = len(header) - (not any(card.missing for card in cards))
    return Table(header[:kept], [row[:kept] for row in rows], wide=True)
