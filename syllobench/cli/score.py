from pathlib import Path
from typing import Annotated

import typer

from ..items.spec import ItemSpec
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
    card = import_replies(file, model, study.item_sets()[0].settings.get(ItemSpec), out)
    emit_blocks(layout(Report([card], brief=True)))
    if card.missing:
        notice(f"{card.missing} items have no reply. Import the rest with --out {card.run.folder}.")
        raise typer.Exit(INCOMPLETE)
