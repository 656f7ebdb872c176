"""What the rate-limit headers say is left, and how long until the next request fits."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_NUMBER = r"\d{1,15}(?:\.\d{1,15})?"
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}
_FIELDS = ("limit", "remaining", "reset")
_SPELLINGS = (
    "x-ratelimit-{field}-{unit}",
    "anthropic-ratelimit-{unit}-{field}",
    "x-ratelimit-{field}-{unit}-minute",  # Cerebras
)
_LONGEST_RESET = 7 * 86_400
MINUTE = 60.0


class Quota(NamedTuple):
    """One limit, on requests or on tokens, as a bucket that refills steadily."""

    size: float
    left: float
    refill: float

    def wait(self, age: float, sent_since: int, cost: float) -> float:
        """Seconds until one more request fits.

        A reply's headers tell of the moment when its request was let in, which may be minutes ago. So the
        requests sent since then are taken off, and the refill since then is added.
        """
        reserve = min(self.size / 20, 4 * cost)  # Requests differ in size.
        needed = min(self.size, cost + reserve) + cost * sent_since
        return (needed - self.left) / self.refill - age


def read_quota(headers: Mapping[str, str], unit: str) -> Quota | None:
    """The limit on "requests" or "tokens", if the headers give one that makes sense."""
    spelling = next((one for one in _SPELLINGS if one.format(field="remaining", unit=unit) in headers), None)
    if not spelling:
        return None
    size, left, reset = (headers.get(spelling.format(field=name, unit=unit), "") for name in _FIELDS)
    if not (re.fullmatch(_NUMBER, size) and re.fullmatch(_NUMBER, left) and float(size)):
        return None
    # The reset, such as "1m6.5s", is the time until the bucket is full. Some limits are by the day.
    seconds = sum(float(n) * _SECONDS[name] for n, name in re.findall(rf"({_NUMBER})(ms|[smh]?)", reset))
    if ":" in reset or seconds > _LONGEST_RESET:  # A date or a timestamp, by a clock that may not be ours.
        seconds = 0
    used = float(size) - float(left)
    return Quota(float(size), float(left), used / seconds if used > 0 and seconds else float(size) / MINUTE)
