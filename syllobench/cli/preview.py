"""What --dry-run prints."""

import json
from collections.abc import Iterator

from ..study.settings import Settings
from ..subjects.sampling import Sampling
from .output import emit


def preview(settings: Settings) -> None:
    emit(f"{line}\n" for line in _forecasts(settings))


def _forecasts(settings: Settings) -> Iterator[str]:
    from ..reporting.escaping import printable
    from ..reporting.money import dollars
    from ..study.estimate import forecast

    for one in forecast(settings):
        yield printable(f"POST {one.url}" if one.url else f"{one.model} runs here, at no cost.")
        yield json.dumps(one.request, indent=2)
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
