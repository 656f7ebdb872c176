"""What --dry-run prints."""

import json
from collections.abc import Iterator, Sequence

from ..horizon.plan import Waves
from ..items.spec import ItemSpec
from ..reporting.text.escaping import printable
from ..reporting.text.money import dollars
from ..runs.manifest import titled
from ..study.design import Arm, Study
from ..study.estimate import Forecast, forecast
from ..study.plan import draft_plans
from ..subjects.endpoint_options import EndpointOptions
from .output import emit


def preview(study: Study, enough: int = 0) -> None:
    forecasts = [forecast(plan) for plan in draft_plans(study, enough)]
    fixed: dict[tuple[str, str | None], list[Forecast]] = {}
    for one in forecasts:
        manifest = one.plan.manifest
        if not manifest.grows_to:
            fixed.setdefault((manifest.label, manifest.condition), []).append(one)
    lines = list(_prompts(forecasts))
    for parts in fixed.values():
        manifest = parts[0].plan.manifest
        lines += [*_request(titled(manifest.label, manifest.condition, manifest.suite), parts[0])]
        lines += _costs(parts)
    if len(fixed) > 1:
        runs = [one for parts in fixed.values() for one in parts]
        lines += [f"\n== In all: {len(runs)} runs", *_costs(runs, study.shared.get(EndpointOptions).budget)]
    for one in forecasts:
        if one.plan.manifest.grows_to:
            lines += [*_request(one.plan.manifest.title, one), *_search_costs(one.plan.arm, one)]
    emit([printable("\n".join(lines)).strip() + "\n"])


def _prompts(forecasts: Sequence[Forecast]) -> Iterator[str]:
    """Once each, however many models get it. They come first, so that the prices stay on the screen."""
    askers: dict[str, list[Forecast]] = {}
    for one in forecasts:
        askers.setdefault(one.plan.manifest.digest, []).append(one)
    for group in askers.values():
        yield f"\n== The first prompt of {'; '.join(one.plan.manifest.title for one in group)}"
        for message in group[0].messages:
            yield f"\n[{message['role']}]\n{message['content']}"


def _request(title: str, one: Forecast) -> Iterator[str]:
    yield f"\n== {title}"
    if one.url:
        yield f"POST {one.url}, with the prompt and:"
        yield json.dumps(one.request)


def _costs(runs: Sequence[Forecast], budget: float | None = None) -> Iterator[str]:
    requests = sum(one.plan.manifest.items for one in runs)
    if not (remote := [one for one in runs if one.url]):
        yield f"{requests:,} requests. {_models(runs)} runs here, at no cost."
        return
    yield f"{requests:,} requests, about {sum(one.input_tokens for one in runs):,} input tokens."
    if priced := [one for one in remote if one.least is not None]:
        least, more = sum(one.least or 0 for one in priced), sum(one.per_thousand or 0 for one in priced)
        yield f"About {dollars(least)} if the model writes only its answers."
        yield f"Each 1,000 tokens of reasoning a request adds {dollars(more)}."
        if all(one.most is not None for one in priced):
            yield f"About {dollars(sum(one.most or 0 for one in priced))} if every reply reaches --max-tokens."
        if budget is not None and budget < least:
            yield f"The budget of {dollars(budget)} would stop it before the end."
    if unpriced := [one for one in remote if one.least is None]:
        yield _no_price(unpriced)
    if any(one.plan.manifest.sampling.feedback for one in runs):
        yield "Each round of feedback asks again for the items that are still wrong."


def _search_costs(arm: Arm, first: Forecast) -> Iterator[str]:
    """The sizes depend on the answers, so the whole limit is priced at each of several."""
    if not first.url:
        yield f"At most {arm.grows_to} requests. {arm.model} runs here, at no cost."
        return
    yield f"At most {arm.grows_to} requests. Their prompts take, with a horizon near"
    waves, scale = Waves(arm.settings.get(ItemSpec)), first.plan.manifest.task.scale
    assert scale and arm.grows_to
    sizes = waves.ladder.sizes
    for size in sorted({max(sizes[0], sizes[-1] // part) for part in (sizes[-1], 8, 4, 2, 1)}):
        whole = first.plan._replace(items=waves.of([size])[:1] * arm.grows_to)
        one = forecast(whole, answers=False)
        cost = "" if one.least is None else f", {dollars(one.least)}"
        capped = "" if one.most is None else f" ({dollars(one.most)} with replies that reach --max-tokens)"
        yield f"  {size} {scale.label}: about {one.input_tokens:,} tokens{cost}{capped}"
    if one.per_thousand is None:
        yield _no_price([first])
    else:
        yield f"Each 1,000 tokens of reply or reasoning a request adds {dollars(one.per_thousand)}."


def _no_price(runs: Sequence[Forecast]) -> str:
    return f"Cost unknown: no price is listed for {_models(runs)}. You can give one with --price."


def _models(runs: Sequence[Forecast]) -> str:
    return ", ".join(dict.fromkeys(one.plan.manifest.label for one in runs))
