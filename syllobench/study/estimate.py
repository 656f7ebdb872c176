"""What a run would send, and roughly what it would cost."""

from typing import Any, NamedTuple

from ..draw import Draw
from ..items.generate import generate
from ..items.spec import ItemSpec
from ..subjects.builtin import builtin
from ..subjects.choose import is_remote
from ..subjects.endpoint.prices import Prices
from ..subjects.endpoint.wire import Wire, estimate_tokens
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.protocol import Question, Reply
from ..subjects.sampling import Sampling
from .plan import models_of
from .settings import Settings

_STATEMENTS_SOLVED = 10_000
"""To learn how long an answer is. Large items are slow to solve, so fewer of them are."""


class Forecast(NamedTuple):
    """For first tries; costs are in dollars, and None when no price is known."""

    model: str
    url: str | None
    request: dict[str, Any]
    """Without secrets."""
    items: int
    input_tokens: int
    least: float | None
    """If every reply were just the answer."""
    per_thousand: float | None
    """What 1,000 more tokens in every reply would add."""
    most: float | None
    """If every reply reached the cap."""


def forecast(settings: Settings) -> list[Forecast]:
    sampling, access, models = settings.get(Sampling), settings.get(EndpointOptions), models_of(settings)
    items = generate(settings.get(ItemSpec))
    # Drawn as a session orders its questions, so the first is the run's first.
    sample = Draw("order").sample(items, min(len(items), 256))
    answered = sample[: max(8, _STATEMENTS_SOLVED // max(1, *(len(item.statements) for item in sample)))]
    answer_tokens = sum(len(item.correct_reply()) for item in answered) // (3 * len(answered))

    def for_model(model: str) -> Forecast:
        if not is_remote(model):
            if model.startswith("builtin/"):
                builtin(model)
            return Forecast(model, None, {"messages": sample[0].messages}, len(items), 0, 0.0, None, None)
        prices = Prices(model, sampling, access)
        wire = Wire(model, sampling.public(), prices, stream=access.stream)
        requests = [wire.request(Question(item)) for item in sample]
        tokens = sum(map(estimate_tokens, requests)) // len(sample)

        def cost(inputs: int, outputs: int) -> float | None:
            one = prices.cost(Reply(id="", input_tokens=inputs, output_tokens=outputs), batch=access.batch)
            return None if one is None else one * len(items)

        most = cost(tokens, sampling.max_tokens) if sampling.max_tokens else None
        costs = cost(tokens, answer_tokens), cost(0, 1000), most
        return Forecast(
            model, access.public_url() + wire.path, requests[0], len(items), tokens * len(items), *costs
        )

    return [for_model(model) for model in models]
