from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..intake.bulk import no_collection
from ..options import require_choice
from ..reporting.formats import FORMATS, PICTURE_FORMATS
from ..reporting.records.report import Report
from ..reporting.text.layout import layout
from ..runs.store import ITEMS, MANIFEST, REPLIES, REPORTS
from ..scoring.loading import load_runs
from ..scoring.people import read_people
from .output import BAD_USAGE, complain, emit, emit_blocks

_ENDINGS = {"": "table", "txt": "table", "md": "markdown", "tex": "latex", "htm": "html"}


@no_collection()
def report(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="RUN", help="Runs, or folders of runs. [default: reports]"),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="table, json, csv, markdown, latex or html; pdf, svg or png for a figure. [default: as --output ends]",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY",
            help="A row for each model, condition, surface, variation, part, fault, fault_kind, form, size, tag "
            "and so on. Join several with commas.",
        ),
    ] = None,
    detail: Annotated[bool, typer.Option("--detail", help="Add counts, faults and lesser measures.")] = False,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="The columns of the tables, as in explained,tokens,cost."),
    ] = None,
    width: Annotated[
        str,
        typer.Option(metavar="one|two", help="The columns of a paper that a figure or LaTeX table takes."),
    ] = "one",
    figure: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="gap, cost, tokens, faults, variation, profile, size, horizon, map, belief or humans. "
            "[default: what fits the runs]",
        ),
    ] = None,
    humans: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Set people's answers, in CCOBRA's format, beside them."),
    ] = None,
    items: Annotated[bool, typer.Option("--items", help="One row for each item.")] = False,
    full: Annotated[
        bool, typer.Option("--full", help="With --items, add the statements and replies.")
    ] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Add the source paper's GPT-5 figures.")] = False,
) -> None:
    """Score stored runs again, and show or export them."""
    ending = output.suffix[1:].lower() if output else ""
    format = format or _ENDINGS.get(ending, ending)
    require_choice("--format", format, [*FORMATS, *PICTURE_FORMATS])
    if figure and format not in PICTURE_FORMATS:
        raise UsageError("--figure needs an --output that ends in .pdf, .svg or .png.")
    if output and (output.parent / MANIFEST).exists() and output.name in (MANIFEST, ITEMS, REPLIES):
        raise UsageError(f"{output} is part of a run. Choose another --output.")
    people = read_people(humans) if humans else None
    alone = people and not runs and not REPORTS.exists() and format != "html"
    cards, problems = ([], []) if alone else load_runs(runs or [])
    if cards or alone:
        wanted = Report(cards, by or (), items, paper, people, detail, full, columns or (), width)
        _write(wanted, format, figure, output)
    for problem in problems:
        complain(f"{problem} It is left out." if cards else problem)
    if problems:
        raise typer.Exit(BAD_USAGE)


def _write(report: Report, format: str, figure: str | None, output: Path | None) -> None:
    if format not in FORMATS:
        from ..reporting.figures.charts import saved

        if not output and format != "svg":
            raise UsageError(f"--format {format} needs --output FILE.")
        picture = saved(report, figure, format)
        if output:
            output.write_bytes(picture)
        else:
            emit([picture.decode()])
    elif output:
        output.write_text(FORMATS[format](report), encoding="utf-8", errors="backslashreplace")
    elif format == "table":
        emit_blocks(layout(report))
    else:
        emit([FORMATS[format](report)])
