from pathlib import Path
from typing import Annotated

import typer

from ..reporting.records.report import Report
from ..reporting.text.layout import layout
from ..study.design import Study
from ..study.importing import import_replies
from ..study.settings import ITEM_SETTINGS
from .output import INCOMPLETE, emit_blocks, notice
from .parameters import with_study


@with_study(*ITEM_SETTINGS)
def score(
    study: Study,
    file: Annotated[Path, typer.Argument(metavar="FILE", help='Lines of {"id": ..., "reply": "text"}.')],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder.")] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="Who gave the replies.")] = "imported",
) -> None:
    """Import another runner's replies as a run.

    Give it the options that `items` was given.
    """
    cards = import_replies(file, study, model, out)
    emit_blocks(layout(Report(cards, brief=True)))
    if missing := sum(card.missing for card in cards):
        folder = out if cards[0].manifest.suite else cards[0].run.folder
        remedy = (
            f"Import the rest with --out {folder}." if folder else "To import a suite in parts, give --out."
        )
        notice(f"{missing} items have no reply. {remedy}")
        raise typer.Exit(INCOMPLETE)
