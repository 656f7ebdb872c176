import json
from pathlib import Path
from typing import Annotated

import typer

from ..options import require_choice
from .output import emit, emit_blocks


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The earlier run.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The later run.")],
    format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="table, json or markdown.")
    ] = "table",
) -> None:
    """Compare two runs item by item. Exit 1 on a real drop."""
    from ..regression.result import EXIT_CODES
    from ..reporting.blocks import Heading, to_markdown
    from ..reporting.changes import comparison_blocks, comparison_record, conclusion
    from ..scoring.comparison import compare as compare_runs
    from ..scoring.scorecard import Scorecard

    require_choice("--format", format, ("table", "json", "markdown"))
    comparison = compare_runs(Scorecard.load(old), Scorecard.load(new))
    blocks = [Heading(conclusion(comparison)), *comparison_blocks(comparison)]
    if format == "table":
        emit_blocks(blocks)
    elif format == "markdown":
        emit([to_markdown(blocks)])
    else:
        emit([json.dumps(comparison_record(comparison)) + "\n"])
    raise typer.Exit(EXIT_CODES[comparison.status])
