"""What may be a term, and when two spellings are the same term."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Literal, NamedTuple

from ..errors import UsageError
from .plurals import is_symbol, plural_keys, plural_of, spelling_key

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
_ABBREVIATION = re.compile(r"\b(?:St|Dr|Mr|Mrs|Ms|Mt|(?:[A-Z]\.)+[A-Z])\. ")
COMPLEMENT = re.compile(r"non[- _]|not[-_]", re.I)
EVERYTHING = ("thing", "things")
ONE_WAY = "Spell one term one way, or give two terms clearly different names."

Number = Literal["one", "many", "after is", "after are"]
"""A subject's verb, or "a", shows a noun to be one or many. A bare predicate may be an adjective."""


class Mention(NamedTuple):
    """A term as one sentence uses it."""

    text: str
    number: Number
    member: bool = True
    """False for its complement."""
    doubtful: bool = False
    """Whether it may be no complement at all: "non-red apples", "girls'"."""
    whole: str = ""
    """The spelling of a complement, if it would do as the name of a term: "non-smokers"."""
    narrowed: bool = False
    """Whether "that" follows it."""

    def as_name(self) -> "Mention":
        return Mention(self.whole, self.number) if self.whole else self


def quoted(text: str) -> str:
    """A user's text for a message: short, on one line, with invisible characters spelled out."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:120])
    return f'"{shown}..."' if len(text) > 120 else f'"{shown}"'


def spelled_as_complement(term: str) -> bool:
    return bool(COMPLEMENT.match(term)) or term.endswith("'")


def check_term(term: str) -> None:
    """Raises the reason, as the second half of a sentence, if this is more than the name of a set."""
    if len(term) > MAX_TERM_CHARACTERS:
        raise UsageError(f"a term is over the limit of {MAX_TERM_CHARACTERS} characters.")
    words = term.lower().split()
    for word in words:
        if why := _LOGICAL_WORDS.get(word.strip(".,")):
            raise UsageError(f"{quoted(word)} {why}.")
    for character in filterfalse(str.isalnum, term):
        if character not in " _-'.+#" and unicodedata.category(character)[0] not in "LMN":
            raise UsageError(f"a term cannot contain {quoted(character)}.")
    if not term[:1].isalnum() or term.endswith((" ", "..")):
        raise UsageError("a term must begin with a letter or a digit, and end with its last word.")
    if ". " in term and ". " in _ABBREVIATION.sub("", term):
        raise UsageError("it is more than one sentence.")
    if term.startswith(("a ", "an ")) or words[0] in ("of", "also"):
        raise UsageError(f"a term cannot begin with {quoted(words[0])}.")
    if term.lower() in _PRONOUNS or words[0] == "the":
        raise UsageError(f"{quoted(term)} points at something, and a term names a kind of thing.")


def name_terms(mentions: Sequence[Mention]) -> dict[str, str]:
    """The name of the term behind each spelling: its first plural spelling, or else its first."""
    keys = {one.text: spelling_key(one.text) for one in mentions if one.number in ("many", "after are")}
    with_are = set(keys.values())
    keys.update({one.text: spelling_key(one.text) for one in mentions})
    spelling: dict[str, str] = {}
    for text, key in keys.items():
        spelling.setdefault(key, text)

    name = dict(spelling)
    singular_of: dict[str, str] = {}
    for key, text in spelling.items():
        plurals = [plural for plural in plural_keys(text) if plural in spelling]
        for plural in plurals:
            many, other = quoted(spelling[plural]), singular_of.setdefault(plural, text)
            if other != text:
                raise UsageError(
                    f"{many} can be the plural of {quoted(other)} or of {quoted(text)}. {ONE_WAY}"
                )
            # "As" is the plural of "A" in "All As are Bs. Some A is a C", but beside "All A are" who knows?
            if is_symbol(text) and (key in with_are or plural not in with_are):
                raise UsageError(f"{quoted(text)} and {many} may be one term or two. {ONE_WAY}")
            name[key] = name[plural] = spelling[plurals[0]]
    return {text: name[key] for text, key in keys.items()}


def made_plural(mentions: Sequence[Mention], name: Mapping[str, str]) -> dict[str, str]:
    """The same names, but in the plural where one is a singular noun, so that it can go with "are"."""
    numbers = {(spelling_key(one.text), one.number) for one in mentions}
    plural = {}
    for term in dict.fromkeys(name.values()):
        key = spelling_key(term)
        if (key, "one") in numbers and (key, "many") not in numbers and not is_symbol(term):
            if not (found := plural_of(term)):
                raise UsageError(
                    f"the plural of {quoted(term)} would take a guess. Write it once in the plural."
                )
            plural[term] = found
    return {text: plural.get(term, term) for text, term in name.items()}
