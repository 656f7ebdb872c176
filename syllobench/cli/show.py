from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..reporting.text.escaping import one_line
from ..reporting.text.item_text import item_lines
from ..runs.store import Run
from ..scoring.judge import Verdict, unanswered
from ..scoring.loading import run_folders
from ..scoring.scorecard import Scorecard
from .output import emit, notice

_MOST_LISTED = 40


def show(
    item: Annotated[str, typer.Argument(metavar="ITEM", help="An item's id, or the start of one.")],
    run: Annotated[
        Path | None,
        typer.Argument(metavar="RUN", help="A run. [default: the newest under reports that has the item]"),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Do not cut very long texts short.")] = False,
) -> None:
    """Show one item: its reply, its verdict and a correct answer."""
    emit(f"{line}\n" for line in item_lines(*_find(item, run), full=full))


def _find(wanted: str, where: Path | None) -> tuple[Scorecard, Verdict]:
    """In the newest run that has an id which starts so."""
    folders, runs, known = run_folders([where] if where else []), [], []

    @contextmanager
    def unless_damaged() -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            if len(folders) == 1:
                raise
            notice(f"{error} It is left out.")

    for folder in folders:
        with unless_damaged():
            runs.append(Run(folder))
    for run in sorted(runs, key=lambda run: run.manifest.created, reverse=True):
        with unless_damaged():
            items = run.items()
            known += [item.id for item in items]
            starting = [item for item in items if item.id.startswith(wanted)]
            # Whole parts of an id come first, or row 1 of a dataset could not be told from row 10.
            if found := [item for item in starting if f"{item.id}.".startswith(f"{wanted}.")] or starting:
                card = Scorecard(run, items)
                break
    else:
        raise UsageError(
            f"There is no item {wanted!r} in {where or 'reports'}.{_near_matches(wanted, known)}"
        )
    judged = {verdict.item.id: verdict for verdict in card.verdicts}
    verdicts = [judged.get(item.id) or unanswered(item) for item in found]
    if len(verdicts) == 1:
        return card, verdicts[0]
    lines = [f"\n  {one_line(one.item.id[:200])}  {one.outcome}" for one in verdicts[:_MOST_LISTED]]
    if len(verdicts) > _MOST_LISTED:
        lines.append(f"\n  and {len(verdicts) - _MOST_LISTED:,} more")
    raise UsageError(
        f"{wanted!r} matches {len(verdicts):,} items of {card.name}. Choose one:{''.join(lines)}"
    )


def _near_matches(wanted: str, ids: Sequence[str]) -> str:
    # Each id is cut to as many parts as were typed, so that a mistyped form is compared with forms.
    starts = (".".join(one.split(".")[: wanted.count(".") + 1])[:100] for one in ids)
    spelling = {start.lower(): start for start in starts}
    typed = wanted[:100].lower()
    near = get_close_matches(typed, spelling, n=20, cutoff=0.5)
    # Many forms are equally near, so those that start like the typed one come first.
    if near := sorted(near, key=lambda one: [a != b for a, b in zip_longest(one, typed)])[:5]:
        return " Near matches:" + "".join(f"\n  {one_line(spelling[one])}" for one in near)
    return f" An id looks like {one_line(ids[0][:200])}" if ids else ""
