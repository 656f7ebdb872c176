"""Finds what a reply marks as its final answer."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from .hedges import asserted, doubted_after, doubted_before, retracted_before
from .objects import Span

_NOUN = "answer|decision|verdict|response|output|result|solution|conclusion|json|version"
_TAG = r"(?:final[ _-]?)?(?:answer|decision|verdict|response|output|solution)|final"
_MARK = re.compile(
    rf"""
      (?P<opens>  <(?:{_TAG})> | \[(?:{_TAG})\] | <\|(?:begin_of|start)_(?:box|solution|response)\|> )
    | (?P<closes> </(?:{_TAG})> | \[/(?:{_TAG})\] | <\|end_(?:of_)?(?:box|solution|response)\|> )
    | (?P<label>
        (?: \b(?:(?:the|my|our)[ ])? (?:final|(?P<corrects>corrected|revised)(?:[ ]final)?)
            [ _-] (?:{_NOUN}) (?:[ ](?:json|object))? (?:[ ]in[ ]json(?:[ ]format)? | [ ]\([^()\n]{{1,20}}\))?
          | ^[#* ]*+final
          | \bhere[ ]is[ ]my[ ]response  # Granite, after its thinking
        )
        [*_"' ]*+ (?: : | (?=[\r\n{{]) | (?P<verb>is\b:?) )
      )
    """,
    re.VERBOSE | re.MULTILINE,
)
# One kind of mark can stand within another, as "Final answer:" does in a <response>, and then says more.
_KINDS = [re.compile(kind) for kind in ("final.answer", "final", "answer|decision|verdict|box", "")]
_ANY_MARK = re.compile(r"<|\[[a-z]|final|corrected|revised|my response")  # Far quicker to rule out.
_MOST_MARKS = 1000


class Final(NamedTuple):
    """In both texts a plain label stands for each mark, so a decision that follows one is a stated one."""

    marked: str
    """All that is marked. A tag's mark ends with the tag, and a label's runs to the end of the reply."""
    onwards: str
    """The reply from the first mark on."""


def final_parts(text: str, objects: list[Span]) -> Iterator[Final]:
    """What is marked from the last correction on, and from the first mark of each kind on: the latest first.

    A mark inside one of the objects is only a key or a string. A reply with too many marks has none.
    """
    if not _ANY_MARK.search(text):
        return
    marks = []
    for count, mark in enumerate(_MARK.finditer(text)):
        if count == _MOST_MARKS:
            return
        if not _inside(objects, mark.start()) and _is_meant(mark, text):
            marks.append(mark)
    starts = [(place, mark) for place, mark in enumerate(marks) if not mark["closes"]]
    corrections = [
        place for place, mark in starts if mark["corrects"] or retracted_before(text, mark.start())
    ]
    firsts = set(corrections[-1:])
    for kind in _KINDS:
        firsts.update([place for place, mark in starts if kind.search(mark[0])][:1])
    for first in sorted(firsts, reverse=True):
        yield _from_marks(marks[first:], text)


def _inside(spans: list[Span], position: int) -> bool:
    before = bisect(spans, position, key=lambda span: span[0])
    return before > 0 and position < spans[before - 1][1]


def _is_meant(mark: re.Match[str], text: str) -> bool:
    if mark["verb"]:
        return asserted(text, mark.start())
    return bool(mark["closes"]) or not doubted_before(text, mark.start())


def _from_marks(marks: list[re.Match[str]], text: str) -> Final:
    marked, onwards = [], []
    to_the_end = False
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        if not mark["closes"]:
            stand_in, to_the_end = "\nanswer: ", to_the_end or bool(mark["label"])
        elif doubted_after(text, mark.end()):
            stand_in, to_the_end = "?", True  # The doubt is part of the answer.
        else:
            stand_in = "\n"
        piece = stand_in + text[mark.end() : end]
        onwards.append(piece)
        marked.append(piece if to_the_end or not mark["closes"] else stand_in)
    return Final("".join(marked), "".join(onwards))
