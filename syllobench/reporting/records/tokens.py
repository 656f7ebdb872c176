"""What some replies took, and how that grows with the size of the problem."""

from collections.abc import Iterable, Mapping
from math import exp, log
from statistics import fmean, linear_regression
from typing import NamedTuple

_FEWEST_SIZES = 3


class Usage(NamedTuple):
    """Of first replies. Each mean is over the replies whose server gave the number."""

    mean_output_tokens: float | None
    mean_reasoning_tokens: float | None
    cost: float | None
    """In dollars, for all of them."""
    cost_per_explained: float | None
    asked_again: int
    cut_by_server: int


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


class Growth(NamedTuple):
    """A straight line through the logarithm of the tokens, against the size or else against its logarithm."""

    exponential: bool
    slope: float
    intercept: float

    def at(self, size: float) -> float:
        return exp(self.intercept + self.slope * (size if self.exponential else log(size)))

    @property
    def doubling(self) -> float | None:
        """How much larger a problem takes twice the tokens."""
        return log(2) / self.slope if self.exponential else None

    @property
    def power(self) -> float | None:
        return None if self.exponential else self.slope

    def stated(self, unit: str) -> str:
        if self.doubling:
            return f"double every {self.doubling:.1f} {unit}"
        return f"grow as {unit} to the power {self.slope:.1f}"


def growth_of(tokens: Mapping[int, float]) -> Growth | None:
    """From the tokens at each size: a power of the size, or an exponential if that rises and fits better."""
    if len(tokens) < _FEWEST_SIZES:
        return None
    logs = [log(count) for count in tokens.values()]
    power = Growth(False, *linear_regression([log(size) for size in tokens], logs))
    exponential = Growth(True, *linear_regression(list(tokens), logs))

    def misfit(growth: Growth) -> float:
        return sum(log(growth.at(size) / count) ** 2 for size, count in tokens.items())

    return exponential if exponential.slope > 0 and misfit(exponential) < misfit(power) else power
