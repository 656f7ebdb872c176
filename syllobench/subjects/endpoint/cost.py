"""What a reply cost. An unknown price is None, never a guess."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

from ..endpoint_options import EndpointOptions
from ..protocol import Reply
from ..sampling import Sampling

# An unknown host may be a gateway to these vendors. Open models cost whatever their host charges.
_CLOSED_VENDORS = ("openai", "anthropic")
# Ollama's name:tag is a local model, whatever hosted one it resembles.
_OPEN_MODEL = re.compile(r"^(?!ft:).*:|\boss\b|whisper", re.I)
_ORDINARY_TIERS = (None, "auto", "default", "standard", "on_demand")


class Prices:
    def __init__(self, model: str, sampling: Sampling, access: EndpointOptions, *, batch: bool) -> None:
        self._model = model
        # The price list knows Together only by its older address.
        self._url = access.public_url().replace("//api.together.ai/", "//api.together.xyz/")
        self._own = access.own_prices()
        self._tier = sampling.extra_fields().get("service_tier")
        self._batch = batch

    def known(self) -> bool:
        """OpenRouter gives each reply's cost itself."""
        return self.of_tokens(0, 0) is not None or self._url.startswith("https://openrouter.ai/")

    def made_by_openai(self) -> bool:
        listing = _listing(self._model, self._url)
        return listing is not None and listing.provider.id in ("openai", "azure")

    def of_tokens(self, read: int, written: int) -> float | None:
        return self.cost(Reply(id="", input_tokens=read, output_tokens=written))

    def cost(self, reply: Reply) -> float | None:
        """The server's own figure, else --price, else the list's price for the tier that answered."""
        # A gateway that has no price for a model says 0.
        if reply.cost or (reply.cost == 0 and not self._own):
            return reply.cost
        if reply.input_tokens is None or reply.output_tokens is None:
            return None
        if self._own:
            dollars = (reply.input_tokens * self._own[0] + reply.output_tokens * self._own[1]) / 1e6
            return dollars / 2 if self._batch else dollars
        # On Azure the name that was asked for is a deployment, so the reply's name comes first.
        listing = _listing(reply.model or self._model, self._url) or _listing(self._model, self._url)
        if not listing:
            return None
        tier = reply.service_tier or self._tier
        terms = None if tier in _ORDINARY_TIERS else {"service_tier": tier}
        terms = {"processing": "batch"} if self._batch else terms
        if terms and not any(variant.when == terms for variant in listing.model.price_variants or ()):
            return None
        from genai_prices import Usage

        read = min(reply.cached_tokens or 0, reply.input_tokens)
        usage = Usage(
            input_tokens=reply.input_tokens,
            cache_read_tokens=read,
            cache_write_tokens=min(reply.cache_write_tokens or 0, reply.input_tokens - read) or None,
            output_tokens=reply.output_tokens,
        )
        return float(listing.model.calc_price(usage, listing.provider, price_context=terms).total_price)


def estimate_tokens(request: dict[str, Any]) -> int:
    """Input tokens, erring high: English runs at about four characters a token."""
    return len(json.dumps(request)) * 10 // 35


@cache
def _listing(model: str, url: str) -> Any:
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        return calc_price(Usage(), model, provider_api_url=url)
    if _OPEN_MODEL.search(model):
        return None
    for vendor in _CLOSED_VENDORS:
        with suppress(LookupError):
            return calc_price(Usage(), model, provider_id=vendor)
    return None
