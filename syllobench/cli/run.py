from typing import Annotated

import typer

from ..study.settings import RUN_SETTINGS, Settings, Target
from ..subjects.endpoint_options import EndpointOptions
from .options import with_settings
from .output import BAD_USAGE, INCOMPLETE, complain, emit_blocks, notice
from .preview import preview

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the first request and an estimate.")]


@with_settings(*RUN_SETTINGS)
def run(
    settings: Settings,
    dry_run: DryRun = False,
) -> None:
    """Ask a model, verify its replies and print the scores.

    Replies are stored as they arrive. The same command again resumes an unfinished run.
    """
    if dry_run:
        preview(settings)
        return

    import asyncio

    from ..reporting.layout import layout
    from ..reporting.report import Report
    from ..study.plan import make_plans
    from ..study.runner import run_plans
    from .watching import watch

    plans, out, budget = make_plans(settings), settings.get(Target).out, settings.get(EndpointOptions).budget
    outcomes = asyncio.run(run_plans(plans, out=out, budget=budget, watch=watch))
    if cards := [outcome.card for outcome in outcomes if outcome.card.answered]:
        emit_blocks(layout(Report(cards, brief=True)))
    halts = [(outcome.card.manifest.model, outcome.halt) for outcome in outcomes if outcome.halt]
    for model, halt in halts:
        (complain if halt.misconfigured else notice)(
            f"{model}: {halt.reason}" if len(plans) > 1 else halt.reason
        )
    if halts:
        raise typer.Exit(BAD_USAGE if any(halt.misconfigured for _, halt in halts) else INCOMPLETE)
