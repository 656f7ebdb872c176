"""What --dry-run prints."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ..reporting.text.escaping import printable
from ..study.design import Study
from ..subjects.endpoint_options import EndpointOptions
from .output import emit

if TYPE_CHECKING:
    from ..study.estimate import Forecast


def preview(study: Study, enough: int = 0) -> None:
    from ..study.estimate import forecast

    forecasts = forecast(study, enough)
    lines = [*_prompts(forecasts), *(line for one in forecasts for line in _run(one))]
    if len(forecasts) > 1:
        lines += _total(forecasts, study.shared.get(EndpointOptions).budget)
    emit([printable("\n".join(lines)).strip() + "\n"])


def preview_horizons(study: Study) -> None:
    from ..study.climbing import forecast_horizons

    forecasts = forecast_horizons(study)
    firsts = [next(iter(at_size.values())) for at_size in forecasts]
    lines = [*_prompts(firsts), *(line for at_size in forecasts for line in _search(at_size))]
    emit([printable("\n".join(lines)).strip() + "\n"])


def _prompts(forecasts: Sequence["Forecast"]) -> Iterator[str]:
    """Once each, however many models get it. They come first, so that the prices stay on the screen."""
    from ..study.plan import title_of

    askers: dict[str, list[Forecast]] = {}
    for one in forecasts:
        askers.setdefault(one.plan.manifest.digest, []).append(one)
    for group in askers.values():
        yield f"\n== The first prompt of {'; '.join(title_of(one.plan.manifest) for one in group)}"
        for message in group[0].messages:
            yield f"\n[{message['role']}]\n{message['content']}"


def _request(one: "Forecast") -> Iterator[str]:
    from ..study.plan import title_of

    yield f"\n== {title_of(one.plan.manifest)}"
    if one.url:
        yield f"POST {one.url}, with the prompt and:"
        yield json.dumps(one.request)


def _search(at_size: Mapping[str, "Forecast"]) -> Iterator[str]:
    from ..reporting.text.money import dollars

    first = next(iter(at_size.values()))
    manifest = first.plan.manifest
    yield from _request(first)
    if not first.url:
        yield f"At most {manifest.grows_to} requests. {manifest.model} runs here, at no cost."
        return
    yield f"At most {manifest.grows_to} requests. Their prompts take, with a horizon near"
    for size, one in at_size.items():
        cost = "" if one.least is None else f", {dollars(one.least)}"
        capped = "" if one.most is None else f" ({dollars(one.most)} with replies that reach --max-tokens)"
        yield f"  {size}: about {one.input_tokens:,} tokens{cost}{capped}"
    if first.per_thousand is None:
        yield _no_price(manifest.model)
    else:
        yield f"Each 1,000 tokens of reply or reasoning a request adds {dollars(first.per_thousand)}."


def _no_price(model: str) -> str:
    return f"Cost unknown: no price is listed for {model}. You can give one with --price."


def _run(one: "Forecast") -> Iterator[str]:
    from ..reporting.text.money import dollars

    manifest = one.plan.manifest
    yield from _request(one)
    if one.url:
        yield f"{manifest.items:,} requests, about {one.input_tokens:,} input tokens."
    else:
        yield f"{manifest.items:,} requests. {manifest.model} runs here, at no cost."
    if one.least is None:
        yield _no_price(manifest.model)
    elif one.per_thousand is not None:
        yield f"About {dollars(one.least)} if the model writes only its answers."
        yield f"Each 1,000 tokens of reasoning a request adds {dollars(one.per_thousand)}."
    if one.most is not None:
        yield f"About {dollars(one.most)} if every reply reaches --max-tokens."
    if manifest.sampling.feedback:
        yield "Each round of feedback asks again for the items that are still wrong."


def _total(forecasts: Sequence["Forecast"], budget: float | None) -> Iterator[str]:
    from ..reporting.text.money import dollars
    from ..study.plan import title_of

    requests = sum(one.plan.manifest.items for one in forecasts)
    yield f"\n== In all: {len(forecasts)} runs"
    yield f"{requests:,} requests, about {sum(one.input_tokens for one in forecasts):,} input tokens."
    if priced := [one for one in forecasts if one.url and one.least is not None]:
        least, more = sum(one.least or 0 for one in priced), sum(one.per_thousand or 0 for one in priced)
        yield f"About {dollars(least)} if the models write only their answers."
        yield f"Each 1,000 tokens of reasoning a request adds {dollars(more)}."
        if all(one.most is not None for one in priced):
            yield f"About {dollars(sum(one.most or 0 for one in priced))} if every reply reaches --max-tokens."
        if budget is not None and budget < least:
            yield f"The budget of {dollars(budget)} would stop it before the end."
    if unknown := [title_of(one.plan.manifest) for one in forecasts if one.least is None]:
        yield f"Not counted, for want of a price: {'; '.join(unknown)}."
