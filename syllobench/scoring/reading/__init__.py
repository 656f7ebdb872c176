"""Finds the answer in a reply. Generous about wrapping, never guessing at meaning, linear in the text.

`reader` takes a reply through the other files: `thinking` and `latex` leave plain text, `final` finds what
is marked as final, and `objects` and `stated` find the answers in it. All of them work in lower case.
"""

from .objects import Answer
from .reader import Reading, Unreadable, read_reply
from .stated import Decide

__all__ = ["Answer", "Decide", "Reading", "Unreadable", "read_reply"]
