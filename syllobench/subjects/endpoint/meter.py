"""Prices each try, and reckons what a try used when it ended without saying."""

from collections import deque
from statistics import fmean, median

from ..blame import AT_CAP, CAUSES, GATEWAY_TIMEOUT, REPLY_CUT, TIMED_OUT, TOO_SILENT, RequestFault
from ..protocol import Reply
from .prices import Prices
from .responses import Json
from .wire import estimate_tokens

_CHARACTERS_A_TOKEN = 4
# Until a reply shows better.
_TOKENS_A_SECOND, _QUICKEST = 50, 0.4
# No model writes a reply this quickly, so such a time says nothing about its speed.
_INSTANT = 0.01
_LONGEST_LAG = 0.25
_LONGEST_REPLY = 128_000


class Meter:
    def __init__(self, prices: Prices, cap: int | None, *, batch: bool = False) -> None:
        self._prices = prices
        self._cap = cap
        self._batch = batch
        self._recent: deque[tuple[int, int, float]] = deque(maxlen=256)
        """The input tokens, output tokens and seconds of whole replies."""
        self._fastest = 0.0, 0.0
        """The tokens a second, and the seconds, of the fastest reply."""
        self._answered = 0
        self._first_failed: dict[str, int] = {}

    @property
    def usual_seconds(self) -> float:
        return fmean(seconds for _, _, seconds in self._recent) if self._recent else 0.0

    def charge(
        self, reply: Reply, fault: RequestFault | None, request: Json, seconds: float = 0, characters: int = 0
    ) -> None:
        """`characters` is how much of a stream arrived. A batch's requests have no time of their own."""
        reply.cost = self._prices.cost(reply, batch=self._batch)
        written = reply.output_tokens
        if written is None and reply.cost is None and reply.cause and CAUSES[reply.cause].billed:
            written = self._reckon(reply, seconds, characters)
            if written is not None:
                self.estimate(reply, request, written)
        elif written and not reply.cause:
            self._recent.append((reply.input_tokens or 0, written, seconds))
            self._answered += 1
            if seconds:
                self._fastest = max(self._fastest, (written / seconds, seconds))
        if fault and (written is not None or reply.cost):
            fault.charged = True
            fault.costly = bool(self._recent) and self._was_long(reply, seconds)

    def _was_long(self, reply: Reply, seconds: float) -> bool:
        if reply.output_tokens is not None:
            return reply.output_tokens > 2 * self._usual_tokens(1)
        # A request that timed out may only have been queued.
        return reply.cause != TIMED_OUT.name and seconds > 2 * self.usual_seconds

    def estimate(self, reply: Reply, request: Json, written: int | None = None) -> None:
        """Without `written`, from the reply's own length."""
        if written is None:
            written = (len(reply.text) + len(reply.reasoning or "")) // _CHARACTERS_A_TOKEN
        read = round(self._usual_tokens(0)) if self._recent else estimate_tokens(request)
        guess = Reply(id=reply.id, model=reply.model, input_tokens=read, output_tokens=written)
        reply.estimated_cost = self._prices.cost(guess, batch=self._batch)

    def _reckon(self, reply: Reply, seconds: float, characters: int) -> int | None:
        """Output tokens, or None for a try that ended too soon for the model to have begun."""
        if self._cap and reply.cause in (AT_CAP.name, REPLY_CUT.name):
            return self._cap
        quickest = min((seconds for _, _, seconds in self._recent), default=_QUICKEST)
        if reply.error and not characters and seconds < quickest / 2:
            if not self._reached_the_model(reply):
                return None
            by_time = self._usual_tokens(1) if self._recent else 0
        else:
            by_time = self._written_in(seconds) if self._recent else seconds * _TOKENS_A_SECOND
        return min(self._cap or _LONGEST_REPLY, round(max(by_time, characters / _CHARACTERS_A_TOKEN)))

    def _reached_the_model(self, reply: Reply) -> bool:
        """For a quick failure. A 524 says so, and so does an item that keeps breaking while others are answered."""
        again = self._answered > self._first_failed.setdefault(reply.id, self._answered)
        return reply.cause == TOO_SILENT.name or (again and reply.cause != GATEWAY_TIMEOUT.name)

    def _written_in(self, seconds: float) -> float:
        best, took_best = self._fastest
        if took_best < _INSTANT:
            return self._usual_tokens(1)
        # A busy client adds a moment to every request, which the fastest reply shows up in the others.
        lags = [min(_LONGEST_LAG, took - written / best) for _, written, took in self._recent]
        speeds = sorted(
            written / (took - lag) for (_, written, took), lag in zip(self._recent, lags, strict=True)
        )
        # Waiting in the server's queue makes a reply look slow, so the faster ones are nearer the model's speed.
        speed = speeds[len(speeds) * 9 // 10]
        return max((seconds - median(lags[-16:])) * speed, min(self._usual_tokens(1), seconds * speed))

    def _usual_tokens(self, side: int) -> float:
        return fmean(entry[side] for entry in self._recent)
