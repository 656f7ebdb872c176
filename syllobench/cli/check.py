import json
from typing import Annotated

import typer

from ..options import require_choice
from ..study.settings import CHECK_SETTINGS, Settings
from .options import with_settings
from .output import complain, emit, emit_blocks, notice
from .preview import preview
from .run import DryRun


@with_settings(*CHECK_SETTINGS)
def check(
    settings: Settings,
    dry_run: DryRun = False,
    format: Annotated[str, typer.Option("--format", metavar="NAME", help="table or json.")] = "table",
) -> None:
    """The cron job: run, compare with the baseline, exit.

    The first call records a baseline. Exit 0: no regression. 1: a real drop, or a score below a floor.
    2: bad settings. 3: no verdict, as after an outage. Without --repeats or --limit, it repeats the forms
    until there are 1,024 items.
    """
    import asyncio

    from ..regression.check import check_models, with_enough_items
    from ..regression.result import EXIT_CODES, check_blocks, check_record, worst
    from .watching import watch

    require_choice("--format", format, ("table", "json"))
    if dry_run:
        preview(with_enough_items(settings))
        return
    results = asyncio.run(check_models(settings, watch))
    if format == "json":
        emit([json.dumps([check_record(result) for result in results]) + "\n"])
    elif judged := [result for result in results if result.judged]:
        emit_blocks(check_blocks(judged))
    for result in results:
        if not result.judged:
            (complain if result.status == "error" else notice)(f"{result.model}: {result.message}")
    raise typer.Exit(EXIT_CODES[worst(results)])
