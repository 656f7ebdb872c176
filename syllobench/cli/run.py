import json
from collections.abc import Iterator
from typing import Annotated

import typer

from ..jobs.settings import RUN_SETTINGS, Settings, Target
from ..subjects.settings import Access, Sampling
from .options import with_settings
from .output import BAD_USAGE, INCOMPLETE, complain, emit, emit_blocks, notice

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

    from ..jobs.plan import make_plans
    from ..jobs.runner import run_plans
    from ..reporting.layout import layout
    from ..reporting.report import Report
    from .watching import watch

    plans, out, budget = make_plans(settings), settings.get(Target).out, settings.get(Access).budget
    outcomes = asyncio.run(run_plans(plans, out=out, budget=budget, watch=watch))
    if cards := [outcome.card for outcome in outcomes if outcome.card.answered]:
        emit_blocks(layout(Report(cards)))
    halts = [(outcome.card.manifest.model, outcome.halt) for outcome in outcomes if outcome.halt]
    for model, halt in halts:
        (complain if halt.misconfigured else notice)(
            f"{model}: {halt.reason}" if len(plans) > 1 else halt.reason
        )
    if halts:
        raise typer.Exit(BAD_USAGE if any(halt.misconfigured for _, halt in halts) else INCOMPLETE)


def preview(settings: Settings) -> None:
    emit(f"{line}\n" for line in _forecasts(settings))


def _forecasts(settings: Settings) -> Iterator[str]:
    from ..jobs.estimate import forecast
    from ..reporting.escaping import printable
    from ..reporting.notes import dollars
    from ..runs.manifest import without_secrets

    for one in forecast(settings):
        yield printable(f"POST {one.url}" if one.url else f"{one.model} runs here, at no cost.")
        yield json.dumps(without_secrets(one.request), indent=2)
        yield f"{one.items:,} requests" + (f", about {one.input_tokens:,} input tokens." if one.url else ".")
        if one.least is None:
            yield printable(
                f"Cost unknown: no price is listed for {one.model}. You can give one with --price."
            )
        elif one.per_thousand is not None:
            yield f"About {dollars(one.least)} if the model writes only its answers."
            yield f"Each 1,000 tokens of reasoning a request adds {dollars(one.per_thousand)}."
        if one.most is not None:
            yield f"About {dollars(one.most)} if every reply reaches --max-tokens."
        if settings.get(Sampling).feedback:
            yield "Each round of feedback asks again for the items that are still wrong."
