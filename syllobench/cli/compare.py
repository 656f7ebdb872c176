import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..options import require_choice
from ..regression.result import EXIT_CODES
from ..reporting.records.changes import comparison_record, contrast_records
from ..reporting.records.conditions import contrasted
from ..reporting.text.blocks import Block, Heading, to_markdown
from ..reporting.text.changes import comparison_blocks, conclusion, contrast_blocks
from ..reporting.text.latex import to_latex
from ..scoring.loading import compare_folders, load_whole
from .output import emit, emit_blocks


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN", help="The earlier run or suite and the later one; or any runs, or folders of runs."
        ),
    ],
    by: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="What to compare: condition, model, variation or surface. [default: the first that varies]",
        ),
    ] = None,
    format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="table, json, markdown or latex.")
    ] = "table",
) -> None:
    """Compare two runs, or conditions, models, variations or surfaces.

    Between two runs, exit 1 on a real drop.
    """
    require_choice("--format", format, ("table", "json", "markdown", "latex"))
    if len(runs) == 2 and not by:
        change = compare_folders(*runs)
        _print(format, [Heading(conclusion(change)), *comparison_blocks(change)], comparison_record(change))
        raise typer.Exit(EXIT_CODES[change.status])
    cards = load_whole(runs)
    by, found = contrasted(cards, by)
    doubts = [
        f"{card.name} is incomplete: {card.missing} replies are missing."
        for card in cards
        if card.missing and not card.manifest.grows_to
    ]
    _print(format, [*contrast_blocks(found, by), *doubts], contrast_records(found, by))
    raise typer.Exit(EXIT_CODES["incomplete" if doubts else "pass"])


def _print(format: str, blocks: Sequence[Block], record: object) -> None:
    if format == "table":
        emit_blocks(blocks)
    elif format == "json":
        emit([json.dumps(record) + "\n"])
    else:
        emit([to_markdown(blocks) if format == "markdown" else to_latex(blocks)])
