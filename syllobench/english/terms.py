"""What may be a term, and when two spellings are the same term."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import UsageError
from ..logic import term_key

MAX_TERM_CHARACTERS = 100

# Words that carry logic of their own. Inside a term the solver would not see it, and a reader would.
_LOGICAL_WORDS = {
    word: why
    for why, words in {
        "makes it compound or propositional": "and or nor either neither both but if then unless because "
        "while when whenever although except iff therefore",
        "starts a second clause": "is are isn't aren't was were that which who whom whose where",
        "negates inside a term": "not no never none nothing nobody",
        "makes it relational": "all some every each any than other others another itself themselves "
        "everyone everybody everything someone somebody something anyone anybody anything",
        "qualifies the claim": "only most many few several exactly just always usually often sometimes "
        "rarely mostly probably possibly necessarily maybe perhaps",
    }.items()
    for word in words.split()
}
_PRONOUNS = {"it", "one", "ones", "them", "these", "this", "those", "us", "you"}
_PREPOSITIONS = {"of", "in", "on", "at", "from", "with", "without", "for", "to", "by", "inside", "under"}
_ABBREVIATION = re.compile(r"\b(?:St|Dr|Mr|Mrs|Ms|Mt|(?:[A-Z]\.)+[A-Z])\. ")

# A singular ending, and the plural endings that it can have.
_ENDINGS = {
    "man": "men",
    "person": "people",
    "child": "children",
    "foot": "feet",
    "tooth": "teeth",
    "goose": "geese",
    "mouse": "mice",
    "louse": "lice",
    "ox": "oxen",
    "quiz": "quizzes",
    "f": "ves",
    "fe": "ves",
    "y": "ies",
    "us": "i",
    "um": "a",
    "ion": "ia",
    "non": "na",
    "sis": "ses",
    "xis": "xes",
    "ex": "ices",
    "ix": "ices",
    "a": "ae",
    "eau": "eaux",
}


class Mention(NamedTuple):
    text: str
    singular: bool
    """Whether the verb of its sentence is "is"."""


def quoted(text: str) -> str:
    """A user's text for a message: short, on one line, with invisible characters spelled out."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:120])
    return f'"{shown}..."' if len(text) > 120 else f'"{shown}"'


def check_term(term: str) -> None:
    """Raises the reason, as the second half of a sentence, if this is more than the name of a set."""
    if len(term) > MAX_TERM_CHARACTERS:
        raise UsageError(f"a term is over the limit of {MAX_TERM_CHARACTERS} characters.")
    words = term.lower().split()
    for word in words:
        if why := _LOGICAL_WORDS.get(word.strip(".,")):
            raise UsageError(f"{quoted(word)} {why}.")
    for character in term:
        if character not in " _-'.+#" and unicodedata.category(character)[0] not in "LMN":
            raise UsageError(f"a term cannot contain {quoted(character)}.")
    if not term[:1].isalnum():
        raise UsageError("a term must begin with a letter or a digit.")
    if ". " in _ABBREVIATION.sub("", term):
        raise UsageError("it is more than one sentence.")
    if term.startswith(("a ", "an ")) or words[0] in ("of", "also"):
        raise UsageError(f"a term cannot begin with {quoted(words[0])}.")
    if term.lower() in _PRONOUNS or words[0] == "the":
        raise UsageError(f"{quoted(term)} points at something, and a term names a kind of thing.")


def name_terms(mentions: Sequence[Mention]) -> dict[str, str]:
    """The name of the term behind each spelling: its first plural spelling, or else its first."""
    spelling: dict[str, str] = {}
    for mention in sorted(mentions, key=lambda mention: mention.singular):
        spelling.setdefault(term_key(mention.text), mention.text)
    after_are = {term_key(mention.text) for mention in mentions if not mention.singular}

    name = dict(spelling)
    singular_of: dict[str, str] = {}
    for key, text in spelling.items():
        plurals = [plural for plural in plural_keys(text) if plural in spelling]
        for plural in plurals:
            other = singular_of.setdefault(plural, text)
            if other != text:
                raise UsageError(
                    f"{quoted(spelling[plural])} can be the plural of {quoted(other)} or of {quoted(text)}. "
                    "Spell each term one way."
                )
            # "As" is the plural of "A" in "All As are Bs. Some A is a C", but beside "All A are" who knows?
            if is_symbol(text) and (key in after_are or plural not in after_are):
                raise UsageError(
                    f"{quoted(text)} and {quoted(spelling[plural])} may be one term or two. "
                    "Spell one term one way, or rename one of the two."
                )
            name[key] = name[plural] = spelling[plurals[0]]
    _refuse_complements(spelling)
    return {mention.text: name[term_key(mention.text)] for mention in mentions}


def _refuse_complements(spelling: dict[str, str]) -> None:
    """The solver would take "cats" and "non-cats" for unrelated terms."""
    negated = {
        key: text
        for text in spelling.values()
        if re.match(r"non[- _]\w", text, re.I)
        for key in (term_key(text[4:]), *plural_keys(text[4:]))
    }
    for text in spelling.values() if negated else ():
        for key in (term_key(text), *plural_keys(text)):
            if key in negated:
                raise UsageError(
                    f"{quoted(negated[key])} negates {quoted(text)}. Use only one of them as a term."
                )


def plural_keys(term: str) -> Iterator[str]:
    """The keys that this term could have in the plural. Only its head noun changes: "friends of Taro"."""
    words = term.casefold().split()
    end = next((index for index, word in enumerate(words) if index and word in _PREPOSITIONS), len(words))
    head, rest = " ".join(words[:end]), " ".join(words[end:])
    plurals = [] if head.endswith("s") and len(head) > 1 else [f"{head}s"]
    if len(head) == 1:
        plurals.append(f"{head}'s")
    elif head.endswith(("s", "x", "z", "ch", "sh", "o")):
        plurals.append(f"{head}es")
    if not is_symbol(head) or head == "ox":
        plurals += [head.removesuffix(old) + new for old, new in _ENDINGS.items() if head.endswith(old)]
    return (term_key(plural + rest) for plural in plurals)


def is_symbol(term: str) -> bool:
    return (len(term) <= 2 and term.lower() != "ox") or term[-1].isdigit()
