"""Finds the answer in a reply. Generous about wrapping, never guessing at meaning, linear in the text."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..items.tasks import Task
from ..subjects.protocol import Finish

Unreadable = Literal["refusal", "cut_off", "conflicting_answers", "no_decision"]

_THINKING = re.compile(
    r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]|<\|channel\|>(analysis|final)(?=<\|| )"
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_QUOTED = r"'(?:[^'\\\n]|\\.)*+'?"
# A quote opens a string only where JSON could have one, so an inch mark in the prose does no harm.
_TOKEN = re.compile(rf"[{{}}]|(?<=[{{\[,:])\s*+(?:{_STRING}|{_QUOTED})|[\"']?\bdecision\b")
_SLIPS = re.compile(
    rf"{_STRING}|({_QUOTED})|(//[^\n]*+|,(?=\s*+(?://[^\n]*+\s*+)*+[\]}}]))|\b(none)\b|(\w++)(?=\s*+:)"
)
_WORD = r"((?:not )?(?:un|in)?(?:satisfiable|valid))\b"
# A reply that echoes "satisfiable" or "unsatisfiable" has not decided.
_DECISION_KEY = re.compile(rf"[\"']decision[\"']\s*+:\s*+[\"']?{_WORD}(?![\"']?\s*+(?:or\b|[|/]))")
_DECISION_LINE = re.compile(
    rf"^[^\w\n]*+(?:(?:final )?(?:decision|answer)[^\w\n]*+\n?[^\w\n]*+){_WORD}[^\w\n?]*+$", re.M
)
_BARE_DECISION = re.compile(rf"\W*+{_WORD}[^\w?]*+")
_REFUSAL = re.compile(
    r"\W*+(?:(?:i['\u2019]m |i am )?sorry|i (?:can['\u2019]?t|cannot|won['\u2019]t|(?:am|['\u2019]m) unable))"
)
_MOST_ANSWERS = 32


class Reading(NamedTuple):
    satisfiable: bool | None
    answers: list[dict[str, Any] | None]
    """Each object that states the decision, in lower case; None for one that is not JSON."""
    unreadable: Unreadable | None = None


def read_reply(text: str, task: Task, finish: Finish = "stop") -> Reading:
    if finish == "refusal":
        return Reading(None, [], "refusal")
    # Letter case matters nowhere: not in keys, relations or terms.
    text, unclosed = text.lower(), False
    whole = _loads(text) if text.count("decision") == 1 else None
    if isinstance(whole, dict) and "decision" in whole:
        answers: list[dict[str, Any] | None] = [whole]
        words = [whole["decision"]]
    else:
        text, unclosed = _without_thinking(whole if isinstance(whole, str) else text)
        spans = list(_objects_with_decision(text))
        if finish == "length" and not (spans and text[spans[-1][1] :].strip() in ("", "`", "``", "```")):
            return Reading(None, [], "cut_off")
        words = _DECISION_KEY.findall(text)
        stated = list(dict.fromkeys(text[start:end] for start, end in spans[:_MOST_ANSWERS]))
        answers = [_loads_loosely(part) for part in stated]
        words += [answer["decision"] for answer in answers if answer]
        if (
            len(spans) > _MOST_ANSWERS
            and len({text[start:end] for start, end in spans if end - start < 10_000}) != 1
        ):
            answers = [None]
        # An object with no usable decision is an echo of the format, not a second answer.
        answers = [
            answer
            for answer, part in zip(answers, stated, strict=False)
            if (_meaning(answer["decision"], task) is not None if answer else _DECISION_KEY.search(part))
        ]
        if words and not answers:
            answers = [None]
        words += _DECISION_LINE.findall(text)
        if bare := _BARE_DECISION.fullmatch(text):
            words.append(bare[1])
        if words and not answers:
            answers = _explanation_alone(text)

    decisions = {_meaning(word, task) for word in words} - {None}
    if len(decisions) == 1:
        return Reading(decisions.pop(), answers)
    if decisions:
        return Reading(None, [], "conflicting_answers")
    if (
        unclosed
        or finish == "length"
        or (text.count("{") > text.count("}") and '{"' in "".join(text.split()))
    ):
        return Reading(None, [], "cut_off")
    return Reading(None, [], "refusal" if _REFUSAL.match(text) else "no_decision")


def _meaning(word: object, task: Task) -> bool | None:
    if not isinstance(word, str):
        return None
    word = word.strip(" .*`\"'")
    stated = {task.when_satisfiable: True, task.when_unsatisfiable: False}.get(word.removeprefix("not "))
    return None if stated is None else stated != word.startswith("not ")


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


def _objects_with_decision(text: str) -> Iterator[tuple[int, int]]:
    """Where each pair of braces is that has a `decision` key directly inside it."""
    opened: list[int] = []
    deciding: set[int] = set()
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            opened.append(token.start())
        elif opened and token[0] == "}":
            if (start := opened.pop()) in deciding:
                yield start, token.end()
        elif opened and token[0].strip().strip("\"'") == "decision":
            deciding.add(opened[-1])


def _explanation_alone(text: str) -> list[dict[str, Any] | None]:
    """The JSON of a reply that gives its decision on a line of its own."""
    found = _loads(text[text.find("{") : text.rfind("}") + 1])
    return [found] if isinstance(found, dict) else []


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _loads_loosely(text: str) -> dict[str, Any] | None:
    """Allows the slips that have one reading: single quotes, bare keys, comments and trailing commas."""

    def mend(slip: re.Match[str]) -> str:
        quoted, needless, none, key = slip.groups()
        if quoted or key:
            return json.dumps(key or quoted[1:-1].replace("\\'", "'"))
        return "" if needless else "null" if none else slip[0]

    found = _loads(text) or _loads(_SLIPS.sub(mend, text))
    return found if isinstance(found, dict) and "decision" in found else None
