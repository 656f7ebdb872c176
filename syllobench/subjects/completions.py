"""A conversation as one text, for a base model to continue."""

from collections.abc import Sequence

from ..items.item import Message

STOP = ["\nQuestion:"]
"""After its answer, a base model goes on to make up the next question."""
_HEADINGS = {"user": "Question:\n", "assistant": "Answer:\n"}


def completion_text(messages: Sequence[Message]) -> str:
    turns = [_HEADINGS.get(turn["role"], "") + turn["content"].strip() for turn in messages]
    return "\n\n".join([*turns, _HEADINGS["assistant"]])
