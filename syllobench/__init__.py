"""A syllogism benchmark that verifies the explanation as well as the answer."""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__

__all__ = [
    "Item",
    "Result",
    "UsageError",
    "Verdict",
    "__version__",
    "arun",
    "arun_study",
    "check",
    "check_study",
    "compare",
    "contrasts",
    "figure",
    "history",
    "horizon",
    "horizon_study",
    "make_items",
    "render",
    "report",
    "reward",
    "rewards",
    "run",
    "run_study",
    "score",
    "training_items",
    "verify",
]

if TYPE_CHECKING:
    from . import rewards
    from .api import (
        Result,
        arun,
        arun_study,
        check,
        check_study,
        compare,
        contrasts,
        figure,
        history,
        horizon,
        horizon_study,
        make_items,
        render,
        report,
        run,
        run_study,
        score,
        training_items,
        verify,
    )
    from .errors import UsageError
    from .items.item import Item
    from .rewards import reward
    from .scoring.judge import Verdict
else:

    def __getattr__(name: str) -> object:
        """The API is imported when first used, so that the command line starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'syllobench' has no attribute {name!r}")
        # A trainer's workers need the rewards, and none of the rest.
        home = import_module(".rewards" if name in ("reward", "rewards") else ".api", __name__)
        globals()[name] = value = home if name == "rewards" else getattr(home, name)
        return value
