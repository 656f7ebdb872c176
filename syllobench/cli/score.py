from pathlib import Path
from typing import Annotated

import typer

from ..items.spec import ItemSpec
from ..study.settings import Settings
from .output import INCOMPLETE, emit_blocks, notice
from .parameters import with_settings


@with_settings(ItemSpec)
def score(
    settings: Settings,
    file: Annotated[Path, typer.Argument(metavar="FILE", help='Lines of {"id": ..., "reply": "text"}.')],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder.")] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="Who gave the replies.")] = "imported",
) -> None:
    """Import another runner's replies as a run.

    Give it the options that `items` was given.
    """
    from ..reporting.records.report import Report
    from ..reporting.text.layout import layout
    from ..study.importing import import_replies

    card = import_replies(file, model, settings.get(ItemSpec), out)
    emit_blocks(layout(Report([card], brief=True)))
    if card.missing:
        notice(f"{card.missing} items have no reply. Import the rest with --out {card.run.folder}.")
        raise typer.Exit(INCOMPLETE)
