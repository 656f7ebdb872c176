"""The settings of `check`. They are here since every command accepts a file that holds them."""

from dataclasses import dataclass
from pathlib import Path

from ..options import option, require_choice, require_range

WEBHOOK_FORMATS = ("json", "slack", "discord", "teams", "google-chat")


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """How one model is judged."""

    baseline: Path | None = option(None, "Make this run the baseline, and compare with it.", metavar="RUN")
    accept: bool = option(False, "Make the new run the baseline, whatever the comparison shows.")
    min_simple: float | None = option(None, "Fail below this simple accuracy, from 0 to 1.")
    min_explained: float | None = option(None, "Fail below this explained accuracy, from 0 to 1.")
    stop_early: bool = option(False, "Ask every form once, then stop when a five-point drop is ruled out.")
    keep: int | None = option(None, "Remove the runs of passing checks, except each model's last N.")

    def __post_init__(self) -> None:
        require_range("--min-simple", self.min_simple, 0, 1)
        require_range("--min-explained", self.min_explained, 0, 1)
        require_range("--keep", self.keep, 1, 1_000_000)

    @property
    def floors(self) -> dict[str, float]:
        wanted = {"simple": self.min_simple, "explained": self.min_explained}
        return {name: floor for name, floor in wanted.items() if floor is not None}


@dataclass(frozen=True, kw_only=True)
class DeliveryOptions:
    """Where the verdicts of all the models go."""

    junit: Path | None = option(None, "Write JUnit XML here.", metavar="FILE")
    summary: Path | None = option(None, "Write a Markdown summary here.", metavar="FILE")
    webhook: str | None = option(None, "Post the verdict here.", metavar="URL")
    webhook_format: str | None = option(
        None, f"{', '.join(WEBHOOK_FORMATS)}. [default: as the URL shows]", metavar="NAME"
    )
    notify: str = option("always", "When to post: always, failure or change.", metavar="WHEN")

    def __post_init__(self) -> None:
        require_choice("--notify", self.notify, ("always", "failure", "change"))
        if self.webhook_format is not None:
            require_choice("--webhook-format", self.webhook_format, WEBHOOK_FORMATS)
