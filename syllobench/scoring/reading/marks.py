"""Finds the last decision that a reply marks as one, outside its JSON."""

import re
from collections import deque
from typing import NamedTuple

from ...tasks import Answer, Problem
from .objects import MOST_TRIED

LONGEST = 1000
"""The most characters in a decision, or in the passage that a mark points to."""

_NOUN = "(?:answer|decision|verdict)"
_MARK = re.compile(
    rf"""
      (?P<key> {_NOUN} ["'] \s*+ : )  # As in JSON that is broken.
    | (?P<enclosing> \\boxed\s*+\{{ | [<\[] (?:final[ _])? {_NOUN} [>\]] )
    | {_NOUN} [*_ ]*+ :
    | final [ ] {_NOUN} [*_ ]++ is\b
    # With neither a colon nor "final", it must open its sentence, which "if the answer is" does not.
    | (?: ^ | [.!}}][ ] ) [^\w\n]{{0,8}}+ (?:\w{{1,20}},[ ] | so[ ])? (?:the[ ] | my[ ])? (?:final[ ])?
      {_NOUN} [*_ ]*+ (?: is\b | \r?$ )
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_VALUE = re.compile(rf"""\s*+(["']?)(?P<words>[^"\n,}}]{{1,{LONGEST}}}?)\1[ \t\r]*+(?=[,}}\n]|\Z)""")
_ENCLOSED = re.compile(rf"(?P<words>[^<\[}}]{{1,{LONGEST}}})")
_NEXT_LINE = re.compile(rf"(?:[^\w\n]*+(?:(?<=```)\w+)?\n)*+(?P<words>[^<\n]{{1,{LONGEST}}})")
_CLAUSE_END = re.compile(r"[,;.(]")
_EMPHASIS = r"""[\s*_`"'\u2018\u2019\u201c\u201d$]*+"""
_NOT = r"(?:not|n['\u2019]t)\b"
_VERB = rf"(?:is|are|must|can?(?={_NOT}))"
_SURELY = "(?:logically|deductively|jointly|clearly|definitely|actually|indeed|therefore)"
"""Other words, such as "hardly" or "possibly", leave the decision in doubt."""
_LEADS_TO_DECISION = re.compile(
    rf"""
    (?: ^ | [,;.(:] )
    (?: (?: (?!{_NOT}) [^,;.(:] )*? \b{_VERB} )?  # What an earlier "not" denies is in doubt.
    {_EMPHASIS} (?P<denied> {_NOT} )? {_EMPHASIS} (?: be\b )? {_EMPHASIS} {_SURELY}? {_EMPHASIS} \Z
    """,
    re.VERBOSE,
)
_FOLLOWS_DECISION = re.compile(rf"{_EMPHASIS}(?:\Z|[^\w?]|(?:because|since|but|and)\b)")
_ORNAMENTS = ' \t\r\n*_`"\u2018\u2019\u201c\u201d.!:$#()[]…'


class Marked(NamedTuple):
    decision: str
    end: int


def meaning(written: object, model: type[Answer], problem: Problem) -> str | None:
    """The decision that this is, in whole, apart from quotes, emphasis and punctuation around it."""
    if not isinstance(written, str) or len(written) > LONGEST:
        return None
    written = written.lower()
    if decision := model.meaning(written, problem):
        return decision
    bare = written.strip(_ORNAMENTS)
    if bare.startswith("'"):  # An apostrophe that closes no quote belongs to the last term.
        bare = bare[1:].removesuffix("'")
    return model.meaning(bare, problem)


def last_marked(text: str, start: int, model: type[Answer], problem: Problem) -> Marked | None:
    """A mark that points to no decision, as in "Final answer: see above", is passed over."""
    for mark in reversed(deque(_MARK.finditer(text, start), maxlen=MOST_TRIED)):
        if mark["key"]:
            value = _VALUE.match(text, mark.end())
            if value and (decision := meaning(value["words"], model, problem)):
                return Marked(decision, value.end())
        elif passage := (_ENCLOSED if mark["enclosing"] else _NEXT_LINE).match(text, mark.end()):
            words = passage["words"]
            if found := _opening(words, model, problem) or _stated(words, model, problem):
                return Marked(found.decision, passage.start("words") + found.end)
    return None


def _opening(passage: str, model: type[Answer], problem: Problem) -> Marked | None:
    """The decision that the passage is, or that its first clause is: "invalid, because ..."."""
    for words in (passage, _CLAUSE_END.split(passage, maxsplit=1)[0]):
        if decision := meaning(words, model, problem):
            return Marked(decision, len(words))
    return None


def _stated(passage: str, model: type[Answer], problem: Problem) -> Marked | None:
    """A decision that is a clause, or ends one after a verb such as "is": "It is not logically valid".

    A passage that also names another decision gives neither.
    """
    choices = {choice.lower().rstrip("."): choice for choice in model.choices(problem)}
    any_choice = "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))
    passage = passage.lower()
    named: set[str | None] = set()
    end = 0
    for found in re.finditer(rf"(?<![\w-])(?:{any_choice})(?![\w-])", passage):
        lead = _LEADS_TO_DECISION.search(passage, 0, found.start())
        denied = lead and lead["denied"]
        named.add(model.meaning(f"not {found[0]}", problem) if denied else choices[found[0]])
        if lead and _FOLLOWS_DECISION.match(passage, found.end()):
            end = found.end()
    decision = named.pop() if end and len(named) == 1 else None
    return Marked(decision, end) if decision else None
