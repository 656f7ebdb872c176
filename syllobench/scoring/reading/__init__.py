"""Finds the answer in a reply: the last answer stands. The work is linear in the text.

`reader` holds the rule. `wrapping` takes off thinking and LaTeX, `objects` finds JSON, and `marks` finds
decisions outside JSON.
"""

from .reader import Reading, Unreadable, read_reply

__all__ = ["Reading", "Unreadable", "read_reply"]
