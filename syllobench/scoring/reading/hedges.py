"""Tells an answer that is given from one that is supposed, doubted or only mentioned."""

import re

_REACH = 200  # How far to look from an answer, so that a reply with many costs no more than its length.

_DOUBT = (
    r"if|unless|whether|either|suppos\w++|assum\w++|maybe|perhaps|possibl[ey]|might|doubt|unsure|not sure"
    r"|at first|initially|for example"
)
_DOUBT_BEFORE = re.compile(
    rf"\b(?:{_DOUBT})\b|(?:\b(?:or|not|never|cannot)|n['\u2019]t)(?: (?:my|the|a|be))?\W*+$"
)
_DOUBT_AFTER = re.compile(rf"\b(?:{_DOUBT}|or|but|however|though|wait|actually)\b|\?")
_RETRACTION = re.compile(
    r"\b(?:wait|oops|mistake|correction|th(?:at|is)(?: is| was|['\u2019]s) (?:wrong|incorrect))\b"
)
_CLAUSE_START = re.compile(r"(?:^|[,:;>]|\b(?:so|therefore|thus|hence|conclude that))[\s*_#-]*+$")


def doubted_before(text: str, position: int) -> bool:
    """Whether the sentence so far makes what comes next a supposition, or denies it."""
    return bool(_DOUBT_BEFORE.search(_sentence_before(text, position)))


def doubted_after(text: str, position: int) -> bool:
    """Whether the rest of the line questions what came before, or offers something else."""
    line = text[position : position + _REACH].partition("\n")[0]
    return bool(_DOUBT_AFTER.search(line.partition("{")[0]))


def retracted_before(text: str, position: int) -> bool:
    """Whether the model has just taken back what it said."""
    return bool(_RETRACTION.search(text[max(0, position - _REACH) : position].rpartition("}")[2]))


def asserted(text: str, position: int) -> bool:
    """Whether a clause in the model's own voice starts here, which it does not after "some say"."""
    before = _sentence_before(text, position)
    return bool(_CLAUSE_START.search(before)) and not _DOUBT_BEFORE.search(before)


def _sentence_before(text: str, position: int) -> str:
    before = text[max(0, position - _REACH) : position]
    return before[max(map(before.rfind, ("\n", ". ", "! ", "? ", "}"))) + 1 :]
