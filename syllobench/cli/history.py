from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..options import require_choice
from ..regression.history import HISTORY, load_history
from ..regression.trend import HISTORY_FORMATS
from .output import emit


def history(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of check.")] = Path("reports"),
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="table, json, csv or html. [default: as --output ends]"
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
) -> None:
    """Show what is failing now, and the verdicts of check night by night."""
    ending = output.suffix[1:].lower() if output else ""
    format = format or {"": "table", "txt": "table", "htm": "html"}.get(ending, ending)
    require_choice("--format", format, HISTORY_FORMATS)
    text = HISTORY_FORMATS[format](load_history(folder))
    if not output:
        emit([text])
    elif output.name == HISTORY or output.resolve().parent == (folder / "baselines").resolve():
        raise UsageError(f"{output} is check's own file. Choose another --output.")
    else:
        output.write_text(text, encoding="utf-8", errors="backslashreplace")
