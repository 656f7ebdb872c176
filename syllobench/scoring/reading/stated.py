"""Finds the decisions that a reply states. Only the task knows its words, so each candidate is put to it."""

import re
from collections.abc import Callable, Iterator

from .hedges import asserted, doubted_after

Decide = Callable[[str], str | None]
"""From a decision as a reply writes it to the task's own wording; None if it is no decision of the task."""

LONGEST = 1000
"""The most characters in a decision."""

_KEY = re.compile(
    rf"""
    ["']decision["'] \s*+ : \s*+
    (?: "([^"\n]{{1,{LONGEST}}}+)" | '([^'\n]{{1,{LONGEST}}}+)'(?!\w) | ([^"'{{}}\n]{{1,{LONGEST}}}+)\s*+}} )
    (?! \s*+ (?:or\b|[|/]) )  # A reply that echoes "this" or "that" has not decided.
    """,
    re.VERBOSE,
)
_LABEL = re.compile(r"^[^\w\n]*+(?:final )?(?:decision|answer|verdict)\b", re.MULTILINE)
_PHRASE = re.compile(
    r"\b(?:(?:the|my|our) )?(?:(?:final|correct) )?(?:decision|answer|verdict)[* ]*+(?::|is\b)"
)
_CONCLUSION = re.compile(r"^[^\w\n]*+(?:conclusion|result)\b", re.MULTILINE)
_NEXT_LINE = re.compile(
    rf"""
    (?: [^\w\n]*+ (?:(?<=```)(?:json|text))? \n )*+  # Lines with no words, and code fences.
    [ \t*:=]*+ (?P<line> [^\n]{{1,{LONGEST}}}+ ) (?![^\n])
    """,
    re.VERBOSE,
)
_ALTERNATIVE = re.compile(r"\W*+or\b")
# A question mark, a minus or negation sign and a strikethrough are no ornaments: they change what is said.
_ORNAMENTED = re.compile(
    r"""
    (?P<before> (?: (?!-\d) [^\w?~¬] )*+ _*+ )
    (?P<words>  .*[^\W_] )
    (?P<after>  _*+ [^\w?~]*+ )
    """,
    re.VERBOSE,
)


def meaning(written: object, decide: Decide) -> str | None:
    """The decision that this is, in whole, apart from quotes, emphasis and punctuation around it."""
    if not isinstance(written, str) or len(written := written.strip()) > LONGEST:
        return None
    if (decision := decide(written)) is not None or not (found := _ORNAMENTED.fullmatch(written)):
        return decision
    words = found["words"]
    # An apostrophe that closes no quote belongs to the last term.
    if found["after"].startswith("'") and found["after"].count("'") > found["before"].count("'"):
        words += "'"
    return decide(words) or decide(f"{words}.")


def under_key(text: str, decide: Decide) -> set[str]:
    """The values of `"decision"` keys, which can be read even where the JSON around them is broken."""
    values = {"".join(found.groups("")) for found in _KEY.finditer(text)}
    return {decision for value in values if (decision := meaning(value, decide))}


def under_label(text: str, decide: Decide) -> set[str]:
    """The decisions on lines such as `Verdict: ...`, or under such a heading."""
    return {decision for decision, _ in _following(_LABEL.finditer(text), text, decide)}


def in_sentences(text: str, decide: Decide) -> set[str]:
    """The decisions in sentences such as "Therefore, the answer is ...", which may have more after them."""

    def first_sentence(written: str) -> str | None:
        sentence, _, rest = written.partition(". ")
        return decide(written) or (meaning(sentence, decide) if rest and not doubted_after(rest, 0) else None)

    phrases = (found for found in _PHRASE.finditer(text) if asserted(text, found.start()))
    return {decision for decision, _ in _following(phrases, text, first_sentence)}


def at_the_close(text: str, decide: Decide) -> set[str]:
    """A reply that is a decision and nothing else, or that ends with `Conclusion: ...`.

    Such a line earlier on may be a candidate that the model goes on to test.
    """
    if decision := meaning(text, decide):
        return {decision}
    ends = dict(_following(_CONCLUSION.finditer(text), text, decide))
    return set(ends) if ends and not text[max(ends.values()) :].strip() else set()


def _following(labels: Iterator[re.Match[str]], text: str, decide: Decide) -> Iterator[tuple[str, int]]:
    """The decision that follows each label, and where it ends. The first of a list is no decision."""
    for label in labels:
        first = _NEXT_LINE.match(text, label.end())
        if first and (decision := meaning(first["line"], decide)):
            second = _NEXT_LINE.match(text, first.end())
            line = second["line"] if second else ""
            if not _ALTERNATIVE.match(line) and meaning(line, decide) in (None, decision):
                yield decision, first.end()
