from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import UsageError
from ..options import require_choice
from .output import BAD_USAGE, complain, emit, emit_blocks

if TYPE_CHECKING:
    from ..reporting.records.report import Report

_ENDINGS = {"md": "markdown", "tex": "latex", "htm": "html"}
# A text table under one of these names would not open.
_UNWRITTEN = (
    "jpg",
    "jpeg",
    "gif",
    "webp",
    "tif",
    "tiff",
    "eps",
    "ps",
    "xls",
    "xlsx",
    "ods",
    "doc",
    "docx",
    "parquet",
)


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
            help="surface, model, condition, run, form, figure, mood, answer, belief, a size or a dataset's tag; "
            "give two for one table of both. Or, alone: fault, heuristic or decision.",
        ),
    ] = None,
    figure: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help="gap, size, horizon, map, belief or humans. [default: what fits the runs]"
        ),
    ] = None,
    humans: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Set people's answers, in CCOBRA's format, beside them."),
    ] = None,
    items: Annotated[bool, typer.Option("--items", help="One row for each item.")] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Add the source paper's GPT-5 figures.")] = False,
) -> None:
    """Score stored runs again, and show or export them."""
    from ..reporting.formats import FORMATS, PICTURE_FORMATS
    from ..reporting.records.report import Report, split_keys
    from ..runs.store import ITEMS, MANIFEST, REPLIES, REPORTS
    from ..scoring.loading import load_runs
    from ..scoring.people import read_people

    ending = output.suffix[1:].lower() if output else ""
    if not format and ending in _UNWRITTEN:
        raise UsageError(
            f"Cannot write .{ending}. Figures are .pdf, .svg or .png, and tables .csv, .md or .tex."
        )
    format = format or _ENDINGS.get(ending, ending if ending in (*FORMATS, *PICTURE_FORMATS) else "table")
    require_choice("--format", format, [*FORMATS, *PICTURE_FORMATS])
    if figure and format not in PICTURE_FORMATS:
        raise UsageError("--figure needs an --output that ends in .pdf, .svg or .png.")
    if output and (output.parent / MANIFEST).exists() and output.name in (MANIFEST, ITEMS, REPLIES):
        raise UsageError(f"{output} is part of a run. Choose another --output.")
    people = read_people(humans) if humans else None
    alone = people and not runs and not REPORTS.exists() and format != "html"
    cards, problems = ([], []) if alone else load_runs(runs or [])
    if cards or alone:
        _write(Report(cards, split_keys(by), items, paper, people), format, figure, output)
    for problem in problems:
        complain(f"{problem} It is left out." if cards else problem)
    if problems:
        raise typer.Exit(BAD_USAGE)


def _write(report: "Report", format: str, figure: str | None, output: Path | None) -> None:
    from ..reporting.formats import FORMATS, figure_for
    from ..reporting.text.layout import layout

    if format not in FORMATS:
        from ..reporting.figures.charts import saved

        if not output and format != "svg":
            raise UsageError(f"--format {format} needs --output FILE.")
        picture = saved(report, figure_for(report, figure), format)
        output.write_bytes(picture) if output else emit([picture.decode()])
    elif output:
        output.write_text(FORMATS[format](report), encoding="utf-8", errors="backslashreplace")
    elif format == "table":
        emit_blocks(layout(report))
    else:
        emit([FORMATS[format](report)])
