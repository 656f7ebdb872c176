import asyncio
from collections.abc import Callable, Sequence

import typer

from ..reporting.formats import to_json
from ..reporting.records.report import Report
from ..reporting.records.rows import Row, records
from ..reporting.text.blocks import Caution
from ..reporting.text.layout import layout
from ..study.design import Study
from ..study.runner import Ending, run_whole
from ..study.settings import RUN_SETTINGS
from .output import BAD_USAGE, INCOMPLETE, complain, emit, emit_blocks, notice
from .parameters import DryRun, TableOrJson, with_study
from .preview import preview
from .signals import Watcher


@with_study(*RUN_SETTINGS, repeatable=True)
def run(study: Study, dry_run: DryRun = False, format: TableOrJson = "table") -> None:
    """Ask a model, verify its replies and print the scores.

    Replies are stored as they arrive. The same command again resumes an unfinished run.
    With --config, a file can name several models and conditions, which are run together.
    """
    ask(study, dry_run, format, lambda endings: records(_report(endings)))


def ask(study: Study, dry_run: bool, format: str, rows: Callable[[Sequence[Ending]], list[Row]]) -> None:
    """Prints the results, and says why each run that is not complete stopped."""
    if dry_run:
        preview(study)
        return
    endings = asyncio.run(run_whole(study, Watcher(len(study.arms))))
    halts = [(ending.card.manifest.title, ending.halt) for ending in endings if ending.halt]
    if format == "json":
        emit([to_json(rows(endings))])
    elif (report := _report(endings)).cards:
        said_below = tuple(halt.reason for _, halt in halts)
        emit_blocks(
            [one for one in layout(report) if not (isinstance(one, Caution) and one.endswith(said_below))]
        )
    for title, halt in halts:
        say = complain if halt.misconfigured else notice
        say(f"{title}: {halt.reason}" if len(endings) > 1 else halt.reason)
    if halts:
        raise typer.Exit(BAD_USAGE if any(halt.misconfigured for _, halt in halts) else INCOMPLETE)


def _report(endings: Sequence[Ending]) -> Report:
    return Report([ending.card for ending in endings if ending.card.answered], brief=True)
