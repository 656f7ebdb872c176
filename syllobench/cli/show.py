from pathlib import Path
from typing import Annotated

import typer

from ..reporting.records.lookup import find_item
from ..reporting.text.item_text import item_lines
from .output import emit


def show(
    item: Annotated[str, typer.Argument(metavar="ITEM", help="An item's id, or the start of one.")],
    run: Annotated[
        Path | None,
        typer.Argument(metavar="RUN", help="A run. [default: the newest under reports that has the item]"),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Do not cut very long texts short.")] = False,
) -> None:
    """Show one item: its reply, its verdict and a correct answer."""
    emit(f"{line}\n" for line in item_lines(*find_item(item, run), full=full))
