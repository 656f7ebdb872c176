"""Finds the answer in a reply. Generous about wrapping, never guessing at meaning, linear in the text."""

import json
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ..subjects.protocol import Finish

Unreadable = Literal["refusal", "cut_off", "conflicting_answers", "no_decision"]
Decide = Callable[[str], str | None]
"""From a decision as a reply writes it to the task's own wording; None if it is no decision of the task."""
Answer = dict[str, Any] | None
"""An object that states the decision, in lower case; None for one that is not JSON."""

_THINKING = re.compile(
    r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]|<\|channel\|>(analysis|final)(?=<\|| )"
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_QUOTED = r"'(?:[^'\\\n]|\\.)*+'?"
# A quote opens a string only where JSON could have one, so an inch mark in the prose does no harm.
_TOKEN = re.compile(rf"[{{}}]|(?<=[{{\[,:])\s*+(?:{_STRING}|{_QUOTED})|[\"']?\bdecision\b")
_SLIPS = re.compile(
    rf"{_STRING}|(?P<quoted>{_QUOTED})|(?P<key>\b\w++)(?=\s*+:)|(?P<none>\bnone\b)"
    r"|(?P<blank>//[^\n]*+|,(?=\s*+(?://[^\n]*+\s*+)*+[\]}])|[^\S\x00-\x7f])"
)
_WORD = r"((?:not )?(?:un|in)?(?:satisfiable|valid))\b"
# The word must be the whole value: a reply that echoes "satisfiable" or "unsatisfiable" has not decided.
_DECISION_KEY = re.compile(
    rf"[\"']decision[\"']\s*+:\s*+[\"']?{_WORD}[ .]*+(?:[\"'](?!\s*+(?:or\b|[|/]))|\s*+}})"
)
_DECISION_LINE = re.compile(
    rf"^[^\w\n]*+(?:(?:final )?(?:decision|answer)[^\w\n]*+\n?[^\w\n]*+){_WORD}[^\w\n?]*+$", re.M
)
_BARE_DECISION = re.compile(rf"\W*+{_WORD}[^\w?]*+")
_REFUSAL = re.compile(
    r"\W*+(?:(?:i['\u2019]m |i am )?sorry|i (?:can['\u2019]?t|cannot|won['\u2019]t|(?:am|['\u2019]m) unable))"
)
_MOST_ANSWERS = 32


class Reading(NamedTuple):
    decision: str | None
    answers: list[Answer]
    unreadable: Unreadable | None = None


def read_reply(text: str, decide: Decide, finish: Finish = "stop") -> Reading:
    if finish == "refusal":
        return Reading(None, [], "refusal")
    # Letter case matters nowhere: not in keys, relations or terms.
    text = text.lower()
    whole = _loads(text)
    if isinstance(whole, dict) and text.count('"decision"') == 1:
        decision = _meaning(whole.get("decision"), decide)
        if decision is not None:
            return Reading(decision, [whole])
    return _read_wrapped(whole if isinstance(whole, str) else text, decide, cut_off=finish == "length")


def _read_wrapped(text: str, decide: Decide, *, cut_off: bool) -> Reading:
    text, still_thinking = _without_thinking(text)
    parts, after = _objects_with_decision(text)
    # More words after an answer may have been about to take it back.
    if cut_off and after.strip().strip("`"):
        return Reading(None, [], "cut_off")

    words: list[object] = [*_DECISION_KEY.findall(text)]
    answers: list[Answer] = []
    for part in parts:
        answer = _loads_loosely(part)
        # An object with no usable decision is an echo of the format, not a second answer.
        if answer and _meaning(answer["decision"], decide) is not None:
            answers.append(answer)
            words.append(answer["decision"])
        elif not answer and _DECISION_KEY.search(part):
            answers.append(None)
    if words and (not answers or len(parts) > _MOST_ANSWERS):
        answers = [None]
    words += _DECISION_LINE.findall(text)
    if bare := _BARE_DECISION.fullmatch(text):
        words.append(bare[1])

    decisions = {_meaning(word, decide) for word in words} - {None}
    if len(decisions) == 1:
        return Reading(decisions.pop(), answers or [_explanation_alone(text)])
    if decisions:
        return Reading(None, [], "conflicting_answers")
    if cut_off or still_thinking or (text.count("{") > text.count("}") and re.search(r'{\s*+"', text)):
        return Reading(None, [], "cut_off")
    return Reading(None, [], "refusal" if _REFUSAL.match(text) else "no_decision")


def _meaning(word: object, decide: Decide) -> str | None:
    if not isinstance(word, str):
        return None
    return decide(word.strip(" .*`\"'"))


def _without_thinking(text: str) -> tuple[str, bool]:
    """The text outside thinking blocks, and whether the last was never closed."""
    kept: list[str] = []
    position, thinking = 0, False
    for tag in _THINKING.finditer(text):
        closes = tag[1] == "/" or tag[2] == "final"
        if closes and not thinking:
            kept.clear()  # The chat template opened the block, so all before this was thinking.
        elif not thinking:
            kept.append(text[position : tag.start()])
        position, thinking = tag.end(), not closes
    return "\n".join(kept if thinking else [*kept, text[position:]]), thinking


def _objects_with_decision(text: str) -> tuple[list[str], str]:
    """Each different pair of braces with a `decision` key directly inside it, and the text after the last."""
    parts: dict[str, None] = {}
    opened: list[int] = []
    deciding: set[int] = set()
    end = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            opened.append(token.start())
        elif opened and token[0] == "}":
            if (start := opened.pop()) in deciding and len(parts) <= _MOST_ANSWERS:
                end = token.end()
                parts[text[start:end]] = None
        elif opened and token[0].strip().strip("\"'") == "decision":
            deciding.add(opened[-1])
    return list(parts), text[end:]


def _explanation_alone(text: str) -> Answer:
    """The JSON of a reply that gives its decision on a line of its own."""
    found = _loads(text[text.find("{") : text.rfind("}") + 1])
    return found if isinstance(found, dict) else {}


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _loads_loosely(text: str) -> Answer:
    """Allows the slips that have one reading: single quotes, bare keys, comments and trailing commas."""

    def mend(slip: re.Match[str]) -> str:
        if slip["quoted"] or slip["key"]:
            return json.dumps(slip["key"] or slip["quoted"][1:-1].replace("\\'", "'"))
        return " " if slip["blank"] else "null" if slip["none"] else slip[0]

    found = _loads(text) or _loads(_SLIPS.sub(mend, text))
    return found if isinstance(found, dict) and "decision" in found else None
