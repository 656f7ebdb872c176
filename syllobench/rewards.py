"""Rewards for reinforcement learning, in the shapes that TRL and verl call."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import UsageError
from .items.item import GROUND_TRUTH, Item
from .items.typed import exported_item
from .scoring.judge import solves

__all__ = ["reward", "trl", "verl"]

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A reply's text, a message, or a conversation whose last assistant message is the reply."""


def reward(item: Item | Mapping[str, Any], reply: Completion) -> float:
    """1 for a right decision with a correct explanation, else 0. A bare decision would pay for guessing."""
    if not isinstance(item, Item | Mapping):
        raise UsageError(f"A reward needs an item or its export(), not {type(item).__name__}.")
    return float(solves(item if isinstance(item, Item) else exported_item(item), _text(reply)))


def trl(
    prompts: object = None,
    completions: Sequence[Completion] = (),
    completion_ids: object = None,
    **columns: Any,
) -> list[float]:
    """One of a TRL trainer's `reward_funcs`, for a dataset of exported items."""
    known = {name: columns[name] for name in (*GROUND_TRUTH, "statements") if name in columns}
    if any(len(column) != len(completions) for column in known.values()):
        raise UsageError("Each column needs one entry for each completion.")
    return [
        reward({name: column[place] for name, column in known.items()}, completion)
        for place, completion in enumerate(completions)
    ]


def verl(
    data_source: object,
    solution_str: str,
    ground_truth: str | Mapping[str, Any],
    extra_info: object = None,
    **_: object,
) -> float:
    """verl's `compute_score`. The ground truth is an export's `reward_model.ground_truth`, or a whole export."""
    try:
        row = json.loads(ground_truth) if isinstance(ground_truth, str) else ground_truth
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, Mapping) or not row.keys() & {"problem", "statements"}:
        raise UsageError("The ground truth is not the reward_model.ground_truth of an exported item.")
    return reward(row, solution_str)


def _text(reply: Completion) -> str:
    if isinstance(reply, str):
        return reply
    try:
        messages = [reply] if isinstance(reply, Mapping) else reply
        own = [one for one in messages if one.get("role", "assistant") == "assistant"]
        # A turn that only thinks, or only calls a tool, has no content.
        content = (own[-1].get("content") if own else None) or ""
        if isinstance(content, str):
            return content
        return "".join([part["text"] for part in content if part.get("type") == "text"])
    except (AttributeError, KeyError, TypeError):
        raise UsageError('A reply is text, or a list of messages that have "role" and "content".') from None
