from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ..study.design import Study
from ..study.settings import RUN_SETTINGS
from .output import BAD_USAGE, INCOMPLETE, complain, emit_blocks, notice
from .parameters import with_study
from .preview import preview

if TYPE_CHECKING:
    from ..study.runner import Ending

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the first request and an estimate.")]


@with_study(*RUN_SETTINGS, repeatable=True)
def run(
    study: Study,
    dry_run: DryRun = False,
) -> None:
    """Ask a model, verify its replies and print the scores.

    Replies are stored as they arrive. The same command again resumes an unfinished run.
    With --config, a file can name several models and conditions, which are run together.
    """
    if dry_run:
        preview(study)
        return

    import asyncio

    from ..reporting.records.report import Report
    from ..reporting.text.layout import layout
    from ..study.runner import run_whole
    from .signals import Watcher

    endings = asyncio.run(run_whole(study, Watcher(len(study.arms))))
    if cards := [ending.card for ending in endings if ending.card.answered]:
        emit_blocks(layout(Report(cards, brief=True)))
    exit_after(endings)


def exit_after(endings: Sequence["Ending"]) -> None:
    """Says why each run that is not complete stopped."""
    from ..study.plan import title_of

    halts = [(title_of(ending.card.manifest), ending.halt) for ending in endings if ending.halt]
    for title, halt in halts:
        (complain if halt.misconfigured else notice)(f"{title}: " * (len(endings) > 1) + halt.reason)
    if halts:
        raise typer.Exit(BAD_USAGE if any(halt.misconfigured for _, halt in halts) else INCOMPLETE)
