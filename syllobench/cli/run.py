import asyncio
from collections.abc import Sequence
from typing import Annotated

import typer

from ..options import require_choice
from ..reporting.formats import FORMATS
from ..reporting.records.report import Report
from ..reporting.text.layout import layout
from ..study.design import Study
from ..study.runner import Ending, run_whole
from ..study.settings import RUN_SETTINGS
from .output import BAD_USAGE, INCOMPLETE, complain, emit, emit_blocks, notice
from .parameters import with_study
from .preview import preview
from .signals import Watcher

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the first request and an estimate.")]
TableOrJson = Annotated[str, typer.Option("--format", metavar="NAME", help="table or json.")]


@with_study(*RUN_SETTINGS, repeatable=True)
def run(study: Study, dry_run: DryRun = False, format: TableOrJson = "table") -> None:
    """Ask a model, verify its replies and print the scores.

    Replies are stored as they arrive. The same command again resumes an unfinished run.
    With --config, a file can name several models and conditions, which are run together.
    """
    require_choice("--format", format, ("table", "json"))
    if dry_run:
        preview(study)
        return
    endings = asyncio.run(run_whole(study, Watcher(len(study.arms))))
    cards = [ending.card for ending in endings if ending.card.answered]
    if format == "json":
        emit([FORMATS["json"](Report(cards)) if cards else "[]\n"])
    elif cards:
        emit_blocks(layout(Report(cards, brief=True)))
    exit_after(endings)


def exit_after(endings: Sequence[Ending]) -> None:
    """Says why each run that is not complete stopped."""
    halts = [(ending.card.manifest.title, ending.halt) for ending in endings if ending.halt]
    for title, halt in halts:
        say = complain if halt.misconfigured else notice
        say(f"{title}: {halt.reason}" if len(endings) > 1 else halt.reason)
    if halts:
        raise typer.Exit(BAD_USAGE if any(halt.misconfigured for _, halt in halts) else INCOMPLETE)
