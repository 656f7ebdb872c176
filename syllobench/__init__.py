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
    from .api.asking import (
        arun,
        arun_study,
        check,
        check_study,
        horizon,
        horizon_study,
        run,
        run_study,
        score,
    )
    from .api.judging import make_items, training_items, verify
    from .api.result import Result
    from .api.stored import compare, contrasts, figure, history, render, report
    from .errors import UsageError
    from .items.item import Item
    from .rewards import reward
    from .scoring.judge import Verdict
else:
    # Loading the package `horizon` binds its name here, once. That name is the function's.
    import_module(".horizon", __name__)
    del globals()["horizon"]

    # The lightest first: a trainer's workers need the rewards, and none of the rest.
    _HOMES = ("errors", "rewards", "api.judging", "api.stored", "api.asking")

    def __getattr__(name: str) -> object:
        """The API is imported when first used, so that the command line starts quickly."""
        if name == "rewards":
            return import_module(".rewards", __name__)
        for home in _HOMES:
            if name in __all__ and hasattr(module := import_module(f".{home}", __name__), name):
                globals()[name] = value = getattr(module, name)
                return value
        raise AttributeError(f"module 'syllobench' has no attribute {name!r}")
