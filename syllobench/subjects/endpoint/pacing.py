"""How many requests to keep in flight."""

from collections.abc import Mapping
from statistics import fmean

_FIRST, _MOST = 4, 256
# A queue makes latency at least 1.5 times that at half the limit; this leaves room for noise.
_QUEUEING = 1.35
_CALM_EPOCHS = 12


class Pacer:
    """Doubles the limit while the server keeps up, and halves it when the server pushes back.

    A hosted API pushes back with 429; a local server queues, so doubling the limit doubles the latency.
    Each limit is kept for an epoch, and judged only by requests that began under it. Latency is compared
    with that at half the limit, not with the best ever seen, so one lucky reply cannot hold a run back.
    """

    def __init__(self, fixed: int | None) -> None:
        self.limit = fixed or _FIRST
        self._fixed = fixed is not None
        self._latency_at: dict[int, float] = {}
        self._rising = True
        self._calm = 0
        self._answered_since_cut = True
        self._epoch = 0
        self._begun = self._refused = 0
        self._latencies: list[float] = []

    def begin(self) -> int:
        """Counts a request, and gives the epoch to report its end with."""
        self._begun += 1
        return self._epoch

    def delay(self) -> float:
        """Seconds to wait before the next request may start."""
        return 0.0

    def failed(self, epoch: int) -> None:
        """A request ended in a way that says nothing about load."""

    def overloaded(self, epoch: int, headers: Mapping[str, str]) -> None:
        """A request was throttled or timed out. A few are noise; a fifth is a limit."""
        if self._fixed or epoch != self._epoch:
            return
        self._refused += 1
        # While nothing at all gets through, the server is closed, and a second cut would teach nothing.
        if self._refused >= max(3, max(self._begun, self.limit) / 5) and self._answered_since_cut:
            self._calm, self._answered_since_cut = _CALM_EPOCHS, False
            self._move(self.limit // 2)

    def answered(self, epoch: int, latency: float, headers: Mapping[str, str], tokens: int | None) -> None:
        self._answered_since_cut = True
        if self._fixed or epoch != self._epoch:
            return
        self._latencies.append(latency)
        if len(self._latencies) < max(_FIRST, self.limit // 2):
            return
        # An epoch at a low limit has few replies, so it is averaged with the earlier ones at that limit.
        measured = fmean(self._latencies)
        latency = self._latency_at[self.limit] = (measured + self._latency_at.get(self.limit, measured)) / 2
        lighter = self._latency_at.get(self.limit // 2)
        queueing = latency > _QUEUEING * lighter if lighter else not self._rising
        if self._calm:
            self._calm -= 1
            self._move(self.limit)
        else:
            self._move(self.limit // 2 if queueing and self.limit > 2 else self.limit * 2)

    def _move(self, limit: int) -> None:
        self._rising = limit >= self.limit
        self.limit = max(1, min(_MOST, limit))
        self._epoch += 1
        self._begun = self._refused = 0
        self._latencies = []
