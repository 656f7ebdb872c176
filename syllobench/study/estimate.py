"""What a run would send, and roughly what it would cost."""

from typing import Any, NamedTuple

from ..draw import Draw
from ..items.item import Message
from ..subjects.builtin import builtin, is_remote
from ..subjects.endpoint.cost import estimate_tokens
from ..subjects.endpoint.wire import Wire
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.protocol import Question
from .plan import Plan

_STATEMENTS_SOLVED = 10_000
"""To learn how long an answer is. Large items are slow to solve, so fewer of them are."""


class Forecast(NamedTuple):
    """For first tries; costs are in dollars, and None when no price is known."""

    plan: Plan
    url: str | None
    request: dict[str, Any]
    """Without its messages, or any secret."""
    messages: list[Message]
    input_tokens: int
    least: float | None
    """If every reply were just the answer."""
    per_thousand: float | None
    """What 1,000 more tokens in every reply would add."""
    most: float | None
    """If every reply reached the cap."""


def forecast(plan: Plan, *, answers: bool = True) -> Forecast:
    """It needs no key, and sends nothing. Without `answers`, the least cost is that of the prompts."""
    model, sampling, items = plan.manifest.model, plan.manifest.sampling, plan.items
    # Drawn as a session orders its questions, so the first is the run's first.
    sample = Draw("order").sample(items, min(len(items), 256))
    if not is_remote(model):
        if model.startswith("builtin/"):
            builtin(model)
        return Forecast(plan, None, {}, sample[0].messages, 0, 0.0, None, None)
    access = plan.arm.settings.get(EndpointOptions)
    wire = Wire(model, sampling, access, batch=access.batch)
    requests = [wire.request(Question(item)) for item in sample]
    tokens = sum(map(estimate_tokens, requests)) // len(sample)
    answered = sample[: max(8, _STATEMENTS_SOLVED // max(1, *(len(item.statements) for item in sample)))]
    answer_tokens = sum(len(item.correct_reply()) for item in answered if answers) // (3 * len(answered))

    def cost(inputs: int, outputs: int) -> float | None:
        one = wire.prices.of_tokens(inputs, outputs)
        return None if one is None else one * len(items)

    most = cost(tokens, cap) if (cap := sampling.cap()) else None
    costs = cost(tokens, answer_tokens), cost(0, 1000), most
    fields = {
        name: value for name, value in requests[0].items() if name not in ("messages", "input", "prompt")
    }
    url = access.public_url() + wire.path
    return Forecast(plan, url, fields, sample[0].messages, tokens * len(items), *costs)
