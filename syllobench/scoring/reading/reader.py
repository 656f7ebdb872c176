"""Settles which answer a reply gives, or why it gives none."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ...subjects.protocol import Finish
from . import stated
from .final import final_parts
from .objects import (
    MOST_ANSWERS,
    Answer,
    Objects,
    objects_with_decision,
    outermost_objects,
    parse_leniently,
    parse_strictly,
)
from .stated import Decide, meaning
from .thinking import without_thinking
from .typesetting import without_latex

Unreadable = Literal["refusal", "cut_off", "conflicting_answers", "no_decision"]

_CONTROL_TOKEN = re.compile(r"<\|\w++\|>|<(?:end_of_turn|turn\||/s|seed:eos)>|\[end final response\]")
_CLOSING_MARKUP = re.compile(r"(?:[\s`$]|\\[\])]|</\w++>|\[/\w++\]|<\|\w++\|>)*+")
_REFUSAL = re.compile(
    r"""
    \W*+ (?: (?:i['\u2019]m[ ] | i[ ]am[ ])? sorry
           | i[ ] (?:can['\u2019]?t | cannot | won['\u2019]t)
           | i (?:[ ]am | ['\u2019]m) [ ]unable )
    """,
    re.VERBOSE,
)


class Reading(NamedTuple):
    decision: str | None
    answers: list[Answer]
    unreadable: Unreadable | None = None


class _Offer(NamedTuple):
    """What a stretch of a reply says: its decisions, and the objects that state each."""

    decisions: set[str]
    answers: list[tuple[str, Answer]]
    explains: bool
    """Whether any of the objects holds more than a decision."""

    def answers_for(self, decisions: set[str]) -> list[Answer]:
        return [answer for decision, answer in self.answers if decision in decisions]


def read_reply(text: str, decide: Decide, finish: Finish = "stop") -> Reading:
    if finish == "refusal":
        return Reading(None, [], "refusal")
    # Letter case matters nowhere: not in keys, relations or terms.
    text = text.lower()
    whole = parse_strictly(text)
    if isinstance(whole, dict) and text.count('"decision"') == 1:
        decision = meaning(whole.get("decision"), decide)
        if decision is not None:
            return Reading(decision, [whole])
    # A model that loops writes one candidate thousands of times, and the task may have to parse it.
    decide = lru_cache(maxsize=256)(decide)
    return _read_wrapped(whole if isinstance(whole, str) else text, decide, capped=finish == "length")


def _read_wrapped(text: str, decide: Decide, *, capped: bool) -> Reading:
    text, still_thinking = without_thinking(text)
    text = without_latex(text)
    objects = objects_with_decision(text)
    # More words after an answer may have been about to take it back.
    if capped and (still_thinking or not _CLOSING_MARKUP.fullmatch(text, objects.end)):
        return Reading(None, [], "cut_off")

    decisions, answers = _judged(text, objects, decide)
    if len(decisions) == 1:
        return Reading(decisions.pop(), answers)
    if decisions:
        return Reading(None, [], "conflicting_answers")
    if capped or still_thinking or (text.count("{") > text.count("}") and re.search(r'{\s*+"', text)):
        return Reading(None, [], "cut_off")
    return Reading(None, [], "refusal" if _REFUSAL.match(text) else "no_decision")


def _judged(text: str, objects: Objects, decide: Decide) -> tuple[set[str], list[Answer]]:
    """The decisions and answers that count: those marked as final if there are any, or else all.

    A final decision that comes with no explanation takes the ones that the reply gave for it elsewhere.
    """
    decisions: set[str] = set()
    for final in final_parts(text, objects.spans):
        marked = _offer(final.marked, objects_with_decision(final.marked), decide)
        if marked.decisions and not decisions:
            decisions = marked.decisions
            if not marked.explains:  # Then it withdraws only what came before it.
                decisions |= _offer(final.onwards, objects_with_decision(final.onwards), decide).decisions
        if marked.explains:
            answers = marked.answers_for(decisions)
        else:  # An object with no list in it is a fragment quoted in passing, and replaces no explanation.
            alone = _explanations_alone(final.marked, decide)
            answers = [one for one in alone if one and any(isinstance(part, list) for part in one.values())]
        if decisions and answers:
            return decisions, answers
    whole = _offer(text, objects, decide)
    decisions = decisions or whole.decisions
    if len(decisions) != 1:
        return decisions, []
    answers = whole.answers_for(decisions)
    return decisions, answers or _explanations_alone(text, decide) or [{}]


def _offer(text: str, objects: Objects, decide: Decide) -> _Offer:
    answers: list[tuple[str, Answer]] = []
    for source in objects.sources:
        answer = parse_leniently(source)
        if answer is None or "decision" not in answer:
            answers += [(decision, None) for decision in stated.under_key(source, decide)]
        # An object with no usable decision is an echo of the format, not a second answer.
        elif decision := meaning(answer["decision"], decide):
            answers.append((decision, answer))

    explains = objects.too_many or any(answer is None or len(answer) > 1 for _, answer in answers)
    decisions = stated.under_key(text, decide) | {decision for decision, _ in answers}
    if objects.too_many or not answers:
        answers = [(decision, None) for decision in decisions]
    # Prose before an object is the model's way to its answer, and may take wrong turns.
    prose = text[objects.end :] if answers else text
    text, prose = _CONTROL_TOKEN.sub("\n", text), _CONTROL_TOKEN.sub("\n", prose)
    decisions |= stated.under_label(text, decide) | stated.in_sentences(prose, decide)
    return _Offer(decisions or stated.at_the_close(text, decide), answers, explains)


def _explanations_alone(text: str, decide: Decide) -> list[Answer]:
    """The JSON of a reply that states its decision outside it."""
    sources = outermost_objects(text)
    if len(sources) > MOST_ANSWERS:
        return []
    parsed = filter(None, map(parse_leniently, sources))
    return [answer for answer in parsed if not meaning(answer.get("decision"), decide)]
