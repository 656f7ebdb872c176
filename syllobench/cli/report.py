from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..options import require_choice
from .output import BAD_USAGE, complain, emit, emit_blocks


def report(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="Runs, or folders of runs. [default: reports]"),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="table, json, csv, markdown, latex or html. [default: as --output ends]",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="KEY", help="surface, run, form, figure, mood, length, belief, fault or heuristic."
        ),
    ] = None,
    items: Annotated[bool, typer.Option("--items", help="One row for each item.")] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Add the source paper's GPT-5 figures.")] = False,
) -> None:
    """Score stored runs again, and show or export them."""
    from ..reporting.formats import FORMATS
    from ..reporting.layout import layout
    from ..reporting.report import Report
    from ..runs.store import ITEMS, MANIFEST, REPLIES
    from ..scoring.loading import load_runs

    ending = output.suffix[1:].lower() if output else ""
    format = format or {"md": "markdown", "tex": "latex"}.get(
        ending, ending if ending in FORMATS else "table"
    )
    require_choice("--format", format, FORMATS)
    if output and (output.parent / MANIFEST).exists() and output.name in (MANIFEST, ITEMS, REPLIES):
        raise UsageError(f"{output} is part of a run. Choose another --output.")
    cards, problems = load_runs(runs or [])
    if cards:
        wanted = Report(cards, by, items, paper)
        if output:
            output.write_text(FORMATS[format](wanted), encoding="utf-8", errors="backslashreplace")
        elif format == "table":
            emit_blocks(layout(wanted))
        else:
            emit([FORMATS[format](wanted)])
    for problem in problems:
        complain(f"{problem} It is left out." if cards else problem)
    if problems:
        raise typer.Exit(BAD_USAGE)
