import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..intake.bulk import no_collection
from ..reporting.records.changes import comparison_record, contrast_records
from ..reporting.records.conditions import contrasted
from ..reporting.text.blocks import Heading, to_markdown
from ..reporting.text.changes import comparison_blocks, conclusion, contrast_blocks
from ..reporting.text.latex import to_latex
from ..scoring.loading import compare_folders, load_whole
from .output import INCOMPLETE, REGRESSION, emit, emit_blocks

_RUNS = "The earlier run or suite and the later one; or any runs, or folders of runs."
_BY = "What to compare: condition, model, variation or surface. [default: the first that varies]"


@no_collection()
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help=_RUNS)],
    by: Annotated[str | None, typer.Option(metavar="KEY", help=_BY)] = None,
    format: Annotated[
        Literal["table", "json", "markdown", "latex"], typer.Option(help="How to print the results.")
    ] = "table",
) -> None:
    """Compare two runs, or conditions, models, variations or surfaces.

    Between two runs, exit 1 on a real drop.
    """
    record: object
    if len(runs) == 2 and not by:
        change = compare_folders(*runs)
        blocks, record = [Heading(conclusion(change)), *comparison_blocks(change)], comparison_record(change)
        status = change.status
    else:
        cards = load_whole(runs)
        by, found = contrasted(cards, by)
        partial = [card for card in cards if card.missing and not card.manifest.grows_to]
        doubts = [f"{card.name} is incomplete: {card.missing} replies are missing." for card in partial]
        blocks, record = [*contrast_blocks(found, by), *doubts], contrast_records(found, by)
        status = "incomplete" if partial else "pass"
    if format == "table":
        emit_blocks(blocks)
    elif format == "json":
        emit([json.dumps(record) + "\n"])
    else:
        emit([to_markdown(blocks) if format == "markdown" else to_latex(blocks)])
    raise typer.Exit({"pass": 0, "regression": REGRESSION, "incomplete": INCOMPLETE}[status])
