"""What a reply cost. An unknown price is None, never zero and never a guess."""

from contextlib import suppress
from typing import Any

from ..endpoint_options import EndpointOptions
from ..protocol import Reply

# An unknown host may be a gateway to these vendors. Open models cost whatever their host charges.
_CLOSED_VENDORS = ("openai", "anthropic")


class Prices:
    def __init__(self, model: str, access: EndpointOptions) -> None:
        self._model = model
        self._url = access.public_url()
        self._own = access.own_prices()
        self._listings: dict[str, Any] = {}

    def known(self) -> bool:
        return bool(self._own or self._listing(self._model))

    def made_by_openai(self) -> bool:
        listing = self._listing(self._model)
        return listing is not None and listing.provider.id in ("openai", "azure")

    def cost(self, reply: Reply, *, batch: bool) -> float | None:
        if reply.input_tokens is None or reply.output_tokens is None:
            return None
        if self._own:
            dollars = (reply.input_tokens * self._own[0] + reply.output_tokens * self._own[1]) / 1e6
        # On Azure the name that was asked for is a deployment, so the reply's name comes first.
        elif listing := self._listing(reply.model or self._model) or self._listing(self._model):
            from genai_prices import Usage

            usage = Usage(
                input_tokens=reply.input_tokens,
                cache_read_tokens=min(reply.cached_tokens or 0, reply.input_tokens),
                output_tokens=reply.output_tokens,
            )
            dollars = float(listing.model.calc_price(usage, listing.provider).total_price)
        else:
            return None
        return dollars / 2 if batch else dollars

    def _listing(self, model: str) -> Any:
        if model not in self._listings:
            self._listings[model] = _look_up(model, self._url)
        return self._listings[model]


def _look_up(model: str, url: str) -> Any:
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        return calc_price(Usage(), model, provider_api_url=url)
    # Ollama's name:tag is a local model, whatever hosted one it resembles.
    if ":" not in model or model.startswith("ft:"):
        for vendor in _CLOSED_VENDORS:
            with suppress(LookupError):
                return calc_price(Usage(), model, provider_id=vendor)
    return None
