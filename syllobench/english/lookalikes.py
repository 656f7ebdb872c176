"""Refuses terms that a reader would connect, and that the solver would take as unrelated."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

from ..errors import UsageError
from ..logic import Statement, facts_of, terms_of
from ..resources import DATASETS
from .assumptions import Question, harmless, refuse_everything
from .plurals import PREPOSITIONS, is_symbol, stem, words_of
from .terms import EVERYTHING, Mention, quoted

# A slip leaves one or two odd terms. Comparing every pair of hundreds would be slow and find only chance.
MAX_TERMS_COMPARED = 6

_NEGATIVE = re.compile(
    r"(?:non|un-?|in|im(?=[mp])|il(?=l)|ir(?=r)|dis|ab|a(?=\w{6}))(?P<rest>[^\W\d]{3,})|(?P<root>.{3,})less"
)
_KIND_OF = {"kind", "type", "sort", "member", "instance", "example"}
_ANYONE = {
    "people",
    "persons",
    "person",
    "individuals",
    "individual",
    "objects",
    "object",
    "entities",
    "entity",
}
_ONE_WAY = "Spell it one way, or give two terms clearly different names."


class _Kin(NamedTuple):
    """A term's key, and the keys of the terms that it would be confused with."""

    key: frozenset[str]
    """Its words, in any order and number: "Taro's friends" is "friend of Taro"."""
    shorter: tuple[frozenset[str], ...]
    opposite: tuple[frozenset[str], ...]


def plainly_apart(mentions: Sequence[Mention]) -> bool:
    """A quick test that most arguments pass: single words, none of them lone, that begin differently."""
    terms = {mention.text.lower() if not mention.doubtful else " " for mention in mentions}
    # A plural leaves a word's first letter alone, and all but its last six: "salesperson", "salespeople".
    kept = max(1, min(map(len, terms), default=0) - 6)
    starts = terms if all(term[-1].isdigit() for term in terms) else {term[:kept] for term in terms}
    return (
        len(starts) == len({mention.text for mention in mentions}) <= len(mentions) // 2
        and (letters := "".join(terms)).isalnum()
        and letters.isascii()
        and terms.isdisjoint(_ANYONE)
        and terms.isdisjoint(EVERYTHING)
        and not any(map(_NEGATIVE.fullmatch, terms))
    )


def refuse_lookalikes(
    statements: Sequence[Statement],
    mentions: Sequence[Mention],
    name: Mapping[str, str],
    question: Question | None,
) -> None:
    """`name` gives the term of each mention."""
    for mention in mentions:
        if mention.doubtful:
            _refuse_doubtful(mention, mentions, name)
    refuse_everything(statements, question)
    _refuse_unsaid_universe(statements)
    kin = {term: _kin(term) for term in name.values()}
    term_of = {relatives.key: term for term, relatives in kin.items()}
    for term, (key, shorter, opposite) in kin.items():
        if (other := term_of[key]) != term and not _together(term, other, statements):
            raise UsageError(f"{quoted(term)} and {quoted(other)} look like one term. {_ONE_WAY}")
        for other in (term_of[key] for key in opposite if key in term_of) if opposite else ():
            if not _together(term, other, statements):
                raise UsageError(
                    f"{quoted(term)} looks like the opposite of {quoted(other)}. If it is, write "
                    f"{quoted('non-' + other)}. If not, give the two clearly different names."
                )
        for other in (term_of[key] for key in shorter if key in term_of) if shorter else ():
            if not _told_apart(term, other, statements, question):
                raise UsageError(
                    f"{quoted(term)} and {quoted(other)} look like one term, or like a part and its whole. "
                    f"Spell it one way, add {quoted(f'All {term} are {other}')}, or write "
                    f"{quoted(term.replace(' ', '_'))} for an unrelated term."
                )
    for a, b, how in _slips(statements, mentions, name):
        if not _together(a, b, statements):
            raise UsageError(f"{quoted(a)} and {quoted(b)} {how}. {_ONE_WAY}")


def lone_terms(statements: Sequence[Statement]) -> list[str]:
    """The terms that occur once. One that only narrows or widens a side is in no need of a second mention."""
    lone: dict[str, bool] = {}
    for _, subject, predicate in statements:
        for side in (subject, predicate):
            if isinstance(side, str):
                lone[side] = side not in lone
            else:
                for term, _ in side:
                    lone[term] = term not in lone and len(side) == 1
    return [term for term, once in lone.items() if once]


def only_once(lone: Sequence[str]) -> str:
    listed = ", ".join(map(quoted, lone[:20])) + (" and more" if len(lone) > 20 else "")
    return f"{listed} occur{'s' if len(lone) == 1 else ''} only once."


def _refuse_doubtful(mention: Mention, mentions: Sequence[Mention], name: Mapping[str, str]) -> None:
    if not any(name[other.text] == name[mention.text] and not other.doubtful for other in mentions):
        raise UsageError(
            f"{quoted(mention.whole or mention.text)} may or may not mean everything but {quoted(mention.text)}. "
            f"If it does, write {quoted(f'non-({mention.text})')}. If not, give the term another name."
        )


def _refuse_unsaid_universe(statements: Sequence[Statement]) -> None:
    """After "All people who are bakers are ...", a reader takes "Some bakers" for people too."""
    narrowed = [subject for _, subject, _ in statements if not isinstance(subject, str) and len(subject) > 1]
    for head in sorted({subject[0][0] for subject in narrowed if subject[0][0].lower() in _ANYONE}):
        mentioning = [one for one in statements if head in terms_of([one])]
        if len(mentioning) < len(statements) and all(one.subject in narrowed for one in mentioning):
            raise UsageError(
                f"{quoted(head)} may or may not cover every other term. If it does, leave it out, as in "
                '"All X that are Y are Z". If not, give it another name.'
            )


@lru_cache(maxsize=1 << 16)
def _kin(term: str) -> _Kin:
    # A hyphen parts words only where spaces do too: "sharp-eyed birds", but not "T-shirts".
    words = words_of(term) if " " in term else [term.casefold()]
    stems = [stem(word) for word in words]
    key = _key(stems)
    parts = [stems]
    for cut in range(1, len(stems)):
        parts += [stems[:cut], stems[:cut] + stems[cut + 1 :]]
        if stems[0] in _KIND_OF or PREPOSITIONS.isdisjoint(
            words[cut - 1 : cut + 1]
        ):  # Owners of dogs are not a kind of dog.
            parts.append(stems[cut:])
    if len(stems) > 1 and "-" in term:
        parts += [[stem(word)] for word in term.casefold().split()]
    opposite = [
        [stem(plain) if one == stem(word) else one for one in part]
        for word in words
        for plain in _affirmed(word)
        for part in parts
        if stem(word) in part
    ]
    shorter = [found for part in parts[1:] if (found := _key(part)) != key]
    return _Kin(key, tuple(shorter), tuple(map(_key, opposite)))


def _affirmed(word: str) -> list[str]:
    """The words that this one may be the denial of."""
    if not (match := _NEGATIVE.fullmatch(word)):
        return ["with"] if word == "without" else []
    return [match["rest"]] if match["rest"] else [f"{match['root']}ful", f"{match['root']}ed"]


def _key(stems: list[str]) -> frozenset[str]:
    if len(stems) > 1 and any(map(str.isdigit, stems)):  # "row 1 seat 2" is not "row 2 seat 1".
        return frozenset([" ".join(stems)])
    return frozenset(stems).difference(("of", "the")) if len(stems) > 1 else frozenset(stems)


def _together(a: str, b: str, statements: Sequence[Statement]) -> bool:
    """Whoever puts two spellings in one statement means two terms."""
    return any(
        {a, b} <= {term for term, _ in facts_of(subject) + facts_of(predicate)}
        for _, subject, predicate in statements
    )


def _told_apart(
    longer: str, shorter: str, statements: Sequence[Statement], question: Question | None
) -> bool:
    if (inside := Statement("A", longer, shorter)) in statements:
        return True
    named = is_symbol(shorter) or {longer, shorter} <= _own_nouns()
    return _together(longer, shorter, statements) and (named or harmless([inside], statements, question))


@cache
def _own_nouns() -> set[str]:
    """The benchmark's own items set "polo shirts" against "shirts", as two names."""
    return {line.split("\t")[0] for line in (DATASETS / "taxonomy.tsv").read_text("utf-8").splitlines()}


def _slips(
    statements: Sequence[Statement], mentions: Sequence[Mention], name: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    """Pairs with nearly the same letters: an irregular plural that is not listed, or a typo."""
    plural = {name[mention.text]: None for mention in mentions if not mention.singular}
    singular = [term for term in dict.fromkeys(name.values()) if term not in plural and not is_symbol(term)]
    for one in singular[:MAX_TERMS_COMPARED]:
        for many in plural:
            if one[0].lower() == many[0].lower() and many[-1] not in "sS" and _nearness(one, many) >= 0.7:
                yield one, many, "look like the singular and the plural of one term"
    # With three statements or more, and no more terms than statements, there is seldom a lone one.
    if len(statements) > 2 and len(plural) + len(singular) > len(statements):
        lone = [term for term in lone_terms(statements) if not is_symbol(term)]
        for a, b in combinations(lone, 2) if len(lone) <= MAX_TERMS_COMPARED else ():
            if _nearness(a, b) > 0.75:
                yield a, b, "occur once each and look like one term"


def _nearness(a: str, b: str) -> float:
    return SequenceMatcher(None, a.casefold(), b.casefold()).ratio()
