import json
from typing import Annotated

import typer

from ..options import require_choice
from ..study.design import Study
from ..study.horizon_options import HORIZON_SETTINGS
from .output import emit, emit_blocks
from .parameters import with_study
from .preview import preview_horizons
from .run import DryRun, exit_after


@with_study(*HORIZON_SETTINGS)
def horizon(
    study: Study,
    format: Annotated[str, typer.Option("--format", metavar="NAME", help="table or json.")] = "table",
    dry_run: DryRun = False,
) -> None:
    """Find the size of problem that a model explains half the time.

    Sizes are chosen from the answers so far. The same command again resumes an unfinished search.
    """
    require_choice("--format", format, ("table", "json"))
    if dry_run:
        preview_horizons(study)
        return

    import asyncio

    from ..reporting.records.report import Report
    from ..reporting.text.horizon_views import horizon_row
    from ..reporting.text.layout import layout
    from ..study.climbing import climb_whole
    from .signals import Watcher

    endings = asyncio.run(climb_whole(study, Watcher(len(study.arms))))
    if format == "json":
        rows = [horizon_row(card) | {"stopped": halt and halt.reason} for card, halt, _ in endings]
        emit(["[\n", ",\n".join(map(json.dumps, rows)), "\n]\n"])
    elif cards := [ending.card for ending in endings if ending.card.answered]:
        emit_blocks(layout(Report(cards, brief=True)))
    exit_after(endings)
