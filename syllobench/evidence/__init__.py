"""The kinds of explanation. Each is one file: its form in a reply, its check and its view."""

from .diagram import Diagram
from .diagrams import Diagrams
from .individuals import Individuals
from .kind import Entry, Evidence, Terms, View
from .trace import CaseTrace, Trace

__all__ = [
    "CaseTrace",
    "Diagram",
    "Diagrams",
    "Entry",
    "Evidence",
    "Individuals",
    "Terms",
    "Trace",
    "View",
]
