"""Reads the ordinary English spellings of statements."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from ..errors import UsageError
from ..logic import Side, Statement, side_of, term_key
from .assumptions import Question, refuse_assumptions
from .grammar import QUANTIFIER, Clause, parse
from .terms import ONE_WAY, Mention, made_plural, name_terms, quoted

MAX_STATEMENTS = 1000
MAX_SENTENCE_CHARACTERS = 500

_NUMBERING = r"\(?\d{1,4}[.):]|(?:premise|p) ?\d{1,4}[.):]|(?:premise|conclusion) ?:"
_CONNECTIVES = (
    "therefore|hence|thus|so|then|consequently|accordingly|ergo|as a result|as a consequence|in conclusion"
    "|for this reason|from this|and|but|also|moreover|furthermore|additionally|in addition"
    "|(?:it (?:logically |necessarily |therefore |then )?follows(?: from this)?|does it follow"
    "|(?:we|one|you) (?:can |may |must )?(?:conclude|infer|deduce)|it can be (?:concluded|inferred|deduced)"
    "|(?:this|that|which) (?:means|implies)|it (?:is|must be) (?:also )?(?:true|the case)) that"
)
_LEAD_IN = rf"(?:{_NUMBERING}|[-*•∴]|(?:{_CONNECTIVES})\b[,:]?)"
_OPENING = rf"(?:{QUANTIFIER}|there|(?:every|any|some|no)thing) "

_LEAD = re.compile(rf"(?:{_LEAD_IN} ?){{0,3}}", re.I)
_UNBROKEN = re.compile(r"(?:All|No|Some|Every) [\w' -]++\.?", re.I)
_BREAK = re.compile(
    # A comma may be inside a list of terms, so it ends a statement only where the next is plain to see.
    rf"[.?!] (?={_LEAD_IN})|[.,?!] ?(?=(?:{_LEAD_IN} ){{0,2}}{_OPENING})|[;|]",
    re.I,
)
_STRESS = re.compile("(?:every|each) (single |last )")
_ANYTHING = re.compile(r"(every|any|some|no)(thing (?:that|which) .*)", re.I)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u02bc\u2032\u201c\u201d\u2010\u2011", "''''\"\"--")


def read_statements(
    sentences: Sequence[str],
    *,
    exact: bool = False,
    names: bool = False,
    plural: bool = False,
    question: Question | None = None,
) -> tuple[Statement, ...]:
    """One statement for each sentence. The spellings of one term, singular or plural, get one name.

    `exact` is for sentences that `str` wrote, in which each spelling is known to be a term of its own.
    With `names`, "non-smokers" is a plain term unless "smokers" is there too, or something else is compound.
    With `plural`, a noun that is written only in the singular is named by its plural.
    With a `question`, a doubt that cannot change its answer is no reason to refuse.
    """
    if len(sentences) > MAX_STATEMENTS:
        raise UsageError(f"There are {len(sentences):,} statements, and the limit is {MAX_STATEMENTS:,}.")
    clauses = [_clause(sentence) for sentence in sentences]
    for stress in set(_STRESS.findall(" ".join(sentences).lower())):
        if any(one.text.lower().startswith(stress) for one in _mentions(clauses)):
            raise UsageError(
                f'After "every", {quoted(stress.strip())} may or may not be a part of the term. Write "All".'
            )
    if names and _names_will_do(clauses):
        if not exact:  # A complement is as easily confused as its term: "non-mortal" beside "mortal men".
            _named(_changed(clauses, lambda one: one._replace(doubtful=False)), False, question)
        clauses = _changed(clauses, Mention.as_name)
    return _as_spelled(clauses) if exact else _named(clauses, plural, question)


def _as_spelled(clauses: Sequence[Clause]) -> tuple[Statement, ...]:
    return tuple([Statement(mood, _side(a), _side(b)) for mood, a, b in clauses])


def _named(clauses: Sequence[Clause], plural: bool, question: Question | None) -> tuple[Statement, ...]:
    """Refuses the statements unless it is plain which spellings are one term."""
    mentions, spelled = _mentions(clauses), _as_spelled(clauses)
    name = name_terms(mentions)
    statements = tuple([one.renamed(name) for one in spelled])
    for _, (a, *_), (b, *_) in clauses:
        # Two spellings in one statement may well be two terms: "No coops are co-ops".
        if name[a.text] == name[b.text] and term_key(a.text) != term_key(b.text):
            raise UsageError(f"{quoted(a.text)} and {quoted(b.text)} may be one term or two. {ONE_WAY}")
    sure = {name[one.text] for one in mentions if not one.doubtful}
    if doubt := next((one for one in mentions if name[one.text] not in sure), None):
        raise UsageError(
            f"{quoted(doubt.whole or doubt.text)} may or may not mean everything but {quoted(doubt.text)}. "
            f"If it does, write {quoted(f'non-({doubt.text})')}. If not, give the term another name."
        )
    only_narrowed = set(name.values()) - {name[one.text] for one in mentions if not one.narrowed}
    refuse_assumptions(statements, only_narrowed, question)
    if plural and (plurals := made_plural(mentions, name)) != name:
        return tuple([one.renamed(plurals) for one in spelled])
    return statements


def _names_will_do(clauses: Sequence[Clause]) -> bool:
    """Whether there are complements, and nothing is lost by taking each as a term of its own."""
    mentions = _mentions(clauses)
    if len(mentions) > 2 * len(clauses) or not any(one.whole for one in mentions):
        return False
    named = [one.as_name() for one in mentions]
    root, name = name_terms(mentions), name_terms(named)
    pairs = {(root[one.text], name[other.text]) for one, other in zip(mentions, named, strict=True)}
    return all(one.member for one in named) and len(pairs) == len(dict(pairs))


def _mentions(clauses: Sequence[Clause]) -> list[Mention]:
    return [mention for _, subject, predicate in clauses for mention in subject + predicate]


def _changed(clauses: Sequence[Clause], change: Callable[[Mention], Mention]) -> list[Clause]:
    return [Clause(mood, tuple(map(change, a)), tuple(map(change, b))) for mood, a, b in clauses]


def split_sentences(text: str) -> list[str]:
    """Cuts only where a statement can begin, so "St. Bernards" stays whole. The rest fails when read."""
    if _UNBROKEN.fullmatch(text):
        return [text]
    pieces = [piece.strip() for line in text.splitlines() for piece in _BREAK.split(" ".join(line.split()))]
    # "2. All ..." and "Therefore, all ..." are cut too, which leaves their lead-in on its own.
    return [piece for piece in pieces if piece and not _LEAD.fullmatch(re.sub(r"(?<=\d)$", ".", piece))]


def _clause(sentence: str) -> Clause:
    try:
        return parse(_bare(sentence))
    except UsageError as reason:
        raise UsageError(f"Cannot read {quoted(sentence)}: {reason}") from None


def _bare(sentence: str) -> str:
    """The sentence without its number, lead-in, quotes, final mark and typography."""
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise UsageError(f"it is over the limit of {MAX_SENTENCE_CHARACTERS} characters for a statement.")
    if not sentence.isascii():
        sentence = unicodedata.normalize("NFC", sentence).translate(_TYPOGRAPHY)
    text = " ".join(sentence.split())
    if not text.startswith(("All ", "No ", "Some ", "all ", "no ", "some ")):
        text = text.lstrip('" ')
        text = _ANYTHING.sub(r"\1 \2", _LEAD.sub("", text, count=1).lstrip('" '), count=1)
    return text.rstrip('.;,?!" ')


def _side(mentions: tuple[Mention, ...]) -> Side:
    if len(mentions) == 1 and mentions[0].member:
        return mentions[0].text
    return side_of(*[(mention.text, mention.member) for mention in mentions])
