"""One sentence as a mood and two lists of terms. Whatever would take a guess is refused."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..errors import UsageError
from ..logic import Mood
from .plurals import is_symbol
from .terms import COMPLEMENT, EVERYTHING, Mention, Number, check_term, quoted, spelled_as_complement

_EACH = "(?:each and every|every|each)(?: single| last)?"
_QUANTIFIERS: dict[Mood, str] = {
    "O": f"not all|not {_EACH}(?: one(?= of))?",
    "A": f"all|{_EACH}(?: one(?= of))?|any",
    "E": "none(?= of)|not (?:a single|one single|one)(?: one(?= of))?|no",
    "I": "some|at least one|at least some|a certain|certain|one",
}
QUANTIFIER = "|".join(_QUANTIFIERS.values())
"""A pattern for the words that a statement can begin with, "there" apart."""

_NAMED_QUANTIFIER = "|".join(f"(?P<{mood}>{words})" for mood, words in _QUANTIFIERS.items())
_VERB = r"(?P<verb>is|are)(?P<negated>n't| not)?(?: also)? (?P<terms>.+)"
_THAT = "(?:that|who|which)"
_QUANTIFIED = re.compile(
    # The main verb is the first that does not follow "that".
    rf"(?:{_NAMED_QUANTIFIER})(?P<of> of)?(?: the)? (?P<subject>.+?) (?<! that )(?<! who )(?<! which ){_VERB}",
    re.I,
)
_THERE_IS = re.compile(
    rf"there (?:is|are|exists?) (?:(?P<E>no) |(?:an?|some|at least one) )?(?P<subject>.+?) {_THAT} {_VERB}",
    re.I,
)
_NARROWED = re.compile(rf"(?P<head>.+?) {_THAT} {_VERB}", re.I)
_AND = re.compile(rf",? (?:and(?: {_THAT} (?:is|are))?|but(?= not ))(?: also)? ", re.I)
_OR = re.compile(",? or ", re.I)
_NOR = re.compile(",? nor ", re.I)


class Clause(NamedTuple):
    mood: Mood
    subject: tuple[Mention, ...]
    predicate: tuple[Mention, ...]


def parse(text: str) -> Clause:
    """`text` has single spaces, and no lead-in or full stop. A refusal is the second half of a sentence."""
    match = _QUANTIFIED.fullmatch(text) or _THERE_IS.fullmatch(text)
    if not match:
        raise UsageError(_why_no_statement(text))
    left, verb, negated, right = match.group("subject", "verb", "negated", "terms")
    mood: Mood = "E" if match["E"] else "I"
    if match.re is _QUANTIFIED:
        mood = "A" if match["A"] else "O" if match["O"] else mood
    singular = len(verb) == 2
    if not singular and text[:8].lower().startswith(("one ", "not one ")):
        raise UsageError('it counts, and a statement says only "all", "no" or "some".')
    subject = _subject(left, singular and not match.groupdict().get("of"))  # "One of the cats is"
    neither, predicate = _predicate(right, singular)

    if negated and len(predicate) > 1:
        raise UsageError('"not" may cover one term or all. Write "neither Y nor Z", or "non-Y or Z".')
    if negated and mood == "A":
        raise UsageError(
            f'it can mean "No {left} are {right}" or "Some {left} are not {right}". '
            "Write the one that is meant."
        )
    if negated or neither:
        if mood in ("E", "O"):
            raise UsageError('it is negated twice. Write it with "All" or "Some" and no negation.')
        mood = "E" if mood == "A" else "O"
    return Clause(mood, subject, predicate)


@lru_cache(maxsize=1 << 16)
def _subject(text: str, singular: bool) -> tuple[Mention, ...]:
    match = _NARROWED.fullmatch(text) if " " in text else None
    head = match["head"] if match else text
    if " " in text and _OR.search(text):
        raise UsageError('"or" in a subject makes it two statements in one. Write each by itself.')
    noun = _mention(head, "one" if singular else "many")
    if not match:
        return (noun,)

    singular, terms = len(match["verb"]) == 2, match["terms"]
    if terms.lower().startswith("neither ") and not match["negated"]:
        narrowing = tuple(map(_denied, _neither(terms, singular)))
    else:
        both = terms.lower().startswith("both ") and _AND.search(terms)
        narrowing = _listed(("not " if match["negated"] else "") + terms[5 if both else 0 :], _AND, singular)
    return narrowing if head.lower() in EVERYTHING else (noun._replace(narrowed=True), *narrowing)


@lru_cache(maxsize=1 << 16)
def _predicate(text: str, singular: bool) -> tuple[bool, tuple[Mention, ...]]:
    """Whether it says "neither", and its alternatives."""
    if " " not in text:
        return False, (_predicated(text, singular),)
    lower = text.lower()
    if lower.startswith("neither "):
        return True, _neither(text, singular)
    if lower.startswith("either "):
        raise UsageError('"either" may or may not rule out both. Write "Y or Z", which allows both.')
    if lower.startswith("not "):
        raise UsageError('it is negated twice. Write it with "All" or "Some" and no negation.')
    if " and " in lower:
        raise UsageError('"and" makes its predicate compound. Write two statements, or "X that are Y are Z".')
    return False, _listed(text, _OR, singular)


def _neither(text: str, singular: bool) -> tuple[Mention, ...]:
    if not _NOR.search(text):
        raise UsageError('"neither" needs "nor".')
    return _listed(text[len("neither ") :], _NOR, singular)


def _listed(text: str, joint: re.Pattern[str], singular: bool) -> tuple[Mention, ...]:
    """The terms of "X, Y or not Z"."""
    *first, last = joint.split(text)
    first = [part for several in first for part in several.split(", ")]
    if any(part.lower().startswith("not ") for part in first):
        raise UsageError('"not" may cover one term or all that follow. Write "non-Y" for one.')
    negated = last.lower().startswith("not ")
    mentions = [_predicated(part, singular) for part in (*first, last[4 if negated else 0 :])]
    return (*mentions[:-1], _denied(mentions[-1]) if negated else mentions[-1])


def _predicated(text: str, singular: bool) -> Mention:
    """In "All X are A levels" the capital shows that "A" is no article."""
    if article := re.match("an? ", text.lower() if singular else text):
        return _mention(text[article.end() :], "one")
    return _mention(text, "after is" if singular else "after are")


def _denied(mention: Mention) -> Mention:
    return mention._replace(member=not mention.member, whole="")


def _mention(text: str, number: Number) -> Mention:
    term = text.rstrip("'")
    flips = len(text) - len(term)
    possessive = flips == 1 and term.lower().endswith("s") and not is_symbol(term)
    while prefix := COMPLEMENT.match(term):
        term, flips = term[prefix.end() :], flips + 1
    doubtful = flips > 0 and (possessive or " " in term)
    whole = text if flips else ""
    if flips and term.startswith("(") and term.endswith(")"):
        term, doubtful, whole = term[1:-1], False, ""
    check_term(term)
    if spelled_as_complement(term):
        raise UsageError(f"{quoted(term)} would be read as the complement of another term.")
    return Mention(term, number, flips % 2 == 0, doubtful, whole)


def _why_no_statement(text: str) -> str:
    words = re.findall(r"[a-z']+", text.lower())
    if re.match(rf"(?:{QUANTIFIER}) ", text, re.I):
        return 'it needs two terms joined by "is" or "are", as in "All birds are flyers".'
    if {"if", "either", "or", "unless"} & set(words):
        return "it is propositional (if, either, or), not a statement about terms."
    if re.match(r"an? .+ is ", text, re.I):
        return '"A ..." can mean every one or some one. Begin with "Every" or "Some".'
    return 'a statement is "All X are Y", "No X are Y", "Some X are Y" or "Some X are not Y".'
