"""Reads the ordinary English spellings of the four statements, and refuses whatever would take a guess."""

import re
import unicodedata
from collections.abc import Sequence

from ..errors import UsageError
from ..logic import Mood, Statement
from .terms import Mention, check_term, name_terms, quoted

MAX_STATEMENTS = 1000
MAX_SENTENCE_CHARACTERS = 500

_QUANTIFIERS: dict[Mood, str] = {
    "O": "not all|not every",
    "A": "all|every one(?= of)|each one(?= of)|every|each|any",
    "E": "none(?= of)|no",
    "I": "some|at least one|a certain|certain|one",
}
_ANY_QUANTIFIER = "|".join(_QUANTIFIERS.values())
_NAMED_QUANTIFIER = "|".join(f"(?P<{mood}>{words})" for mood, words in _QUANTIFIERS.items())
_NUMBERING = r"\(?\d{1,4}[.):]|(?:premise|p) ?\d{1,4}[.):]|(?:premise|conclusion) ?:"
_LEAD_IN = rf"(?:{_NUMBERING}|[-*•∴]|(?:therefore|hence|thus|so)\b,?)"
_VERB = r"(?P<verb>is|are)(?P<negated>n't| not)?(?: also)? (?P<predicate>.+)"

_LEAD = re.compile(rf"(?:{_LEAD_IN} ?){{0,2}}", re.I)
_QUANTIFIED = re.compile(rf"(?:{_NAMED_QUANTIFIER})(?: of)?(?: the)? (?P<subject>.+?) {_VERB}", re.I)
_THERE_IS = re.compile(
    rf"there (?:is|are|exists?) (?:(?P<E>no) |(?:an?|some|at least one) )?(?P<subject>.+?) "
    rf"(?:that|who|which) {_VERB}",
    re.I,
)
_BREAK = re.compile(rf"[.,](?: ?(?=(?:{_ANY_QUANTIFIER}|there) )| (?={_LEAD_IN}))|[;|]", re.I)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011", "'''\"\"--")


def read_statements(sentences: Sequence[str]) -> tuple[Statement, ...]:
    """One statement for each sentence. The spellings of one term, singular or plural, get one name."""
    if len(sentences) > MAX_STATEMENTS:
        raise UsageError(f"There are {len(sentences):,} statements, and the limit is {MAX_STATEMENTS:,}.")
    parsed = []
    for sentence in sentences:
        try:
            parsed.append(_parse(sentence))
        except UsageError as reason:
            raise UsageError(f"Cannot read {quoted(sentence)}: {reason}") from None
    name = name_terms([mention for _, *mentions in parsed for mention in mentions])
    return tuple(Statement(mood, name[a.text], name[b.text]) for mood, a, b in parsed)


def split_sentences(text: str) -> list[str]:
    """Cuts only where a statement can begin, so "St. Bernards" stays whole. The rest fails when read."""
    pieces = (piece.strip() for line in text.splitlines() for piece in _BREAK.split(" ".join(line.split())))
    # "2. All ..." and "Therefore, all ..." are cut too, which leaves their lead-in on its own.
    return [piece for piece in pieces if piece and not _LEAD.fullmatch(piece + ("." * piece[-1].isdigit()))]


def _parse(sentence: str) -> tuple[Mood, Mention, Mention]:
    text = _bare(sentence)
    match = _QUANTIFIED.fullmatch(text) or _THERE_IS.fullmatch(text)
    if not match:
        raise UsageError(_why_no_statement(text))
    mood: Mood = next((mood for mood in _QUANTIFIERS if match.groupdict().get(mood)), "I")
    singular = match["verb"].lower() == "is"
    subject, predicate = match["subject"], match["predicate"]
    predicate = re.sub(r"^an? ", "", predicate, flags=re.I if singular else re.NOFLAG)
    if not singular and text.lower().startswith("one "):
        raise UsageError('it counts, and a statement says only "all", "no" or "some".')
    check_term(subject)
    check_term(predicate)

    if match["negated"]:
        if mood == "A":
            raise UsageError(
                f'it can mean "No {subject} are {predicate}" or "Some {subject} are not {predicate}". '
                "Write the one that is meant."
            )
        if mood != "I":
            raise UsageError('it is negated twice. Write it with "All" or "Some" and no negation.')
        mood = "O"
    return mood, Mention(subject, singular), Mention(predicate, singular)


def _bare(sentence: str) -> str:
    """The sentence without its number, quotes, full stop and typography."""
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise UsageError(f"it is over the limit of {MAX_SENTENCE_CHARACTERS} characters for a statement.")
    text = " ".join(unicodedata.normalize("NFC", sentence).translate(_TYPOGRAPHY).split())
    return _LEAD.sub("", text, count=1).strip('" ').rstrip('.;," ')


def _why_no_statement(text: str) -> str:
    words = re.findall(r"[a-z']+", text.lower())
    if {"if", "either", "or", "unless"} & set(words):
        return "it is propositional (if, either, or), not a statement about two terms."
    if re.match(r"an? .+ is ", text, re.I):
        return '"A ..." can mean every one or some one. Begin with "Every" or "Some".'
    if re.match(rf"(?:{_ANY_QUANTIFIER}) ", text, re.I):
        return 'it needs two terms joined by "is" or "are", as in "All birds are flyers".'
    return 'a statement is "All X are Y", "No X are Y", "Some X are Y" or "Some X are not Y".'
