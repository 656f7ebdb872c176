"""Takes off what surrounds an answer: a model's thinking, and LaTeX."""

import re

from .objects import STRING_VALUE

_THINKING_TAG = re.compile(
    rf"{STRING_VALUE}|(?P<tag></?(?:\w{{1,20}}:)?(?:think|thinking|thought)>|\[/?think\])", re.IGNORECASE
)
_GAP = "\n…\n"
"""Stands where thinking was, so that an answer before it does not seem to end the reply."""

_FONT = re.compile(r"\\(?:text|math)[a-z]{0,6}\{([^{}]*+)\}")
_LAYOUT = re.compile(
    r"""\\(?:left|right|q?quad)\b | \\\\(?=\s) | \\[ ,;!] | (?<!\w)&(?=\s*+["\\])""", re.VERBOSE
)
_ESCAPE = re.compile(r"(?<!\\)\\(?=[{}_])")


def without_thinking(text: str) -> tuple[str, bool]:
    """The text outside thinking tags, and whether the last of them was never closed."""
    kept: list[str] = []
    position, thinking = 0, False
    for found in _THINKING_TAG.finditer(text):
        if not found["tag"]:
            continue
        closes = "/" in found["tag"]
        if closes and position == 0 and text[found.end() :].strip():
            thinking = True  # The chat template opened it, in the prompt.
        if not thinking:
            kept.append(text[position : found.start()])
        if not closes:
            kept.append(_GAP)
        position, thinking = found.end(), not closes
    if not thinking:
        kept.append(text[position:])
    return "".join(kept), thinking


def without_latex(text: str) -> str:
    """Models trained on mathematics typeset their answers, JSON included. A box stays, since it is a mark."""
    if "\\" not in text:
        return text
    return _ESCAPE.sub("", _LAYOUT.sub(" ", _FONT.sub(r"\1", text)))
