import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import UsageError
from ..options import require_choice
from .output import emit, emit_blocks

if TYPE_CHECKING:
    from ..reporting.text.blocks import Block


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN", help="The earlier run and the later one; or any runs, or folders of runs."
        ),
    ],
    by: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="What to compare: condition, surface or model. [default: the first that varies]",
        ),
    ] = None,
    format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="table, json, markdown or latex.")
    ] = "table",
) -> None:
    """Compare two runs, or a study's conditions or surfaces.

    Between two runs, exit 1 on a real drop.
    """
    from ..regression.result import EXIT_CODES
    from ..reporting.records.conditions import contrasted
    from ..reporting.text.blocks import Heading
    from ..reporting.text.changes import comparison_blocks, comparison_record, conclusion
    from ..reporting.text.contrast_tables import contrast_blocks, contrast_records
    from ..reporting.text.horizon_changes import horizon_change_blocks, horizon_change_record
    from ..runs.store import find_runs
    from ..scoring.comparison import compare as compare_runs
    from ..scoring.horizon_change import compare_horizons
    from ..scoring.loading import load_whole
    from ..scoring.scorecard import Scorecard

    require_choice("--format", format, ("table", "json", "markdown", "latex"))
    if len(runs) == 2 and not by:
        if folder := next((path for path in runs if find_runs([path]) != [path]), None):
            raise UsageError(
                f"{folder} is a folder of runs. Name two runs, or add --by condition, model or surface."
            )
        old, new = map(Scorecard.load, runs)
        if change := compare_horizons(old, new):
            _print(format, list(horizon_change_blocks(change)), horizon_change_record(change))
            raise typer.Exit(EXIT_CODES[change.status])
        comparison = compare_runs(old, new)
        _print(
            format,
            [Heading(conclusion(comparison)), *comparison_blocks(comparison)],
            comparison_record(comparison),
        )
        raise typer.Exit(EXIT_CODES[comparison.status])
    cards = load_whole(runs)
    by, found = contrasted(cards, by)
    doubts = [
        f"{card.name} is incomplete: {card.missing} replies are missing."
        for card in cards
        if card.missing and not card.manifest.grows_to
    ]
    _print(format, [*contrast_blocks(found, by), *doubts], contrast_records(found, by))
    raise typer.Exit(EXIT_CODES["incomplete" if doubts else "pass"])


def _print(format: str, blocks: Sequence["Block"], record: object) -> None:
    from ..reporting.text.blocks import to_markdown
    from ..reporting.text.latex import to_latex

    if format == "table":
        emit_blocks(blocks)
    elif format == "json":
        emit([json.dumps(record) + "\n"])
    else:
        emit([to_markdown(blocks) if format == "markdown" else to_latex(blocks)])
