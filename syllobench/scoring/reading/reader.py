"""The last answer stands: the last complete JSON answer, or a later decision that is marked as one."""

import re
from typing import Any, Literal, NamedTuple

from ...subjects.protocol import Finish
from ...tasks import Answer, Problem
from .marks import last_marked, meaning
from .objects import objects_from_last, parse_strictly
from .wrapping import without_latex, without_thinking

Unreadable = Literal["refusal", "cut_off", "no_decision"]

_TAG = r"<[^\s<>]{1,40}>|\[/\w{1,40}\]"
_CLOSING = re.compile(rf"""(?:[\s`$*_.!"'\\)\]}}]|{_TAG})*+""")
_REFUSAL = re.compile(
    r"\W*+(?:(?:i.m |i am )?sorry|i (?:can.?t|cannot|won.t)|i(?: am|.m) unable)", re.IGNORECASE
)


class Reading(NamedTuple):
    decision: str
    stated: dict[str, Any] | None
    """The object that holds its explanation. It is empty if there is none, and None if it is not JSON."""
    ends_text: bool = True
    """Whether only closing fences, tags and end tokens follow the answer."""


def read_reply(
    text: str, model: type[Answer], problem: Problem, finish: Finish = "stop"
) -> Reading | Unreadable:
    if finish != "stop":
        return "cut_off" if finish == "length" else "refusal"
    whole = parse_strictly(text)
    if isinstance(whole, dict) and (decision := meaning(whole.get("decision"), model, problem)):
        return Reading(decision, whole)

    text, still_thinking = without_thinking(whole if isinstance(whole, str) else text)
    text = without_latex(text)
    if reading := _last_answer(text, model, problem):
        return reading
    if decision := meaning(re.sub(_TAG, "", text), model, problem):  # The decision is all that it says.
        return Reading(decision, {}, not still_thinking)
    if still_thinking or (text.count("{") > text.count("}") and re.search(r'{\s*+"', text)):
        return "cut_off"
    return "refusal" if _REFUSAL.match(text) else "no_decision"


def _last_answer(text: str, model: type[Answer], problem: Problem) -> Reading | None:
    decision, end = None, 0
    stated: dict[str, Any] | None = None
    undecided = None  # An explanation that leaves its decision to the prose.
    for candidate, candidate_end in objects_from_last(text):
        if decision := meaning(candidate.get("decision"), model, problem):
            stated, end = candidate, candidate_end
            break
        if not undecided and candidate.keys() & model.evidence().keys():
            undecided = candidate

    if marked := last_marked(text, end, model, problem):
        if marked.decision != decision:
            is_broken_json = '"decision"' in text[end:]
            stated = undecided or (None if is_broken_json else {})
        decision, end = marked
    return Reading(decision, stated, bool(_CLOSING.fullmatch(text, end))) if decision else None
