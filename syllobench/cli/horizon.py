import asyncio

from ..options import require_choice
from ..reporting.records.report import Report
from ..reporting.records.rows import horizon_row
from ..reporting.text.exports import to_json
from ..reporting.text.layout import layout
from ..study.design import Study
from ..study.runner import run_whole
from ..study.settings import HORIZON_SETTINGS
from .output import emit, emit_blocks
from .parameters import with_study
from .preview import preview
from .run import DryRun, TableOrJson, exit_after
from .signals import Watcher


@with_study(*HORIZON_SETTINGS)
def horizon(study: Study, dry_run: DryRun = False, format: TableOrJson = "table") -> None:
    """Find the size of problem that a model explains half the time.

    Sizes are chosen from the answers so far. The same command again resumes an unfinished search.
    """
    require_choice("--format", format, ("table", "json"))
    if dry_run:
        preview(study)
        return
    endings = asyncio.run(run_whole(study, Watcher(len(study.arms))))
    if format == "json":
        rows = [horizon_row(one.card) | {"stopped": one.halt and one.halt.reason} for one in endings]
        emit([to_json(rows)])
    elif cards := [ending.card for ending in endings if ending.card.answered]:
        emit_blocks(layout(Report(cards, brief=True)))
    exit_after(endings)
