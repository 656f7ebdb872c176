"""What a reader takes for granted and the solver does not. It matters only where it changes the answer."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from ..errors import UsageError
from ..logic import Statement, facts_of, side_of, terms_of
from ..resources import DATASETS
from .plurals import is_symbol, word_forms
from .terms import EVERYTHING, quoted

Question = Callable[[tuple[Statement, ...]], object]
"""Gives the answer that is wanted of some statements, or None if it cannot be asked of them."""


def refuse_assumptions(
    statements: Sequence[Statement], nouns: Collection[str], question: Question | None
) -> None:
    """`nouns` occur only before "that", where "Every creature that is a cod" may mean just "Every cod"."""
    doubts = dict(_doubts(statements, nouns))
    if doubts and not _harmless(list(doubts), statements, question):
        first = next((one for one in list(doubts)[:10] if not _harmless([one], statements, question)), None)
        raise UsageError(doubts[first or next(iter(doubts))])


def _doubts(statements: Sequence[Statement], nouns: Collection[str]) -> Iterator[tuple[Statement, str]]:
    """Each statement that a reader may add, with what to say if that changes the answer."""
    terms = terms_of(statements)
    for term in terms:
        covers_all = Statement("A", side_of((term, False)), term)
        if term.lower() in EVERYTHING:
            yield covers_all, f"{quoted(term)} covers everything, which may change the answer. Name a kind."
        elif term in nouns and not is_symbol(term) and any(term not in terms_of([one]) for one in statements):
            remedy = f"If it does, leave it out. If not, write {quoted(f'things that are {term} and ...')}."
            yield covers_all, f"{quoted(term)} may or may not cover every other term. {remedy}"
    for longer in [term for term in terms if " " in term]:
        forms = set().union(*word_forms(longer))
        for other in terms:
            inside = Statement("A", longer, other)
            if other == longer or is_symbol(other) or any(map(forms.isdisjoint, word_forms(other))):
                continue
            if inside not in statements and not {longer, other} <= _own_nouns():
                doubt = (
                    f"{quoted(longer)} and {quoted(other)} look like one term, or like a part and its whole. "
                    f"Spell it one way, add {quoted(str(inside))}, or write "
                    f"{quoted(longer.replace(' ', '_'))} for an unrelated term."
                )
                yield inside, doubt


@cache
def _own_nouns() -> set[str]:
    """The benchmark's own items set "polo shirts" against "shirts", as two names."""
    return {line.split("\t")[0] for line in (DATASETS / "taxonomy.tsv").read_text("utf-8").splitlines()}


def _harmless(
    assumed: Sequence[Statement], statements: Sequence[Statement], question: Question | None
) -> bool:
    """Whether the answer stands with these as further premises."""
    return question is not None and question((*assumed, *statements)) == question(tuple(statements))


def unsaid_members(statements: Sequence[Statement], question: Question) -> str | None:
    """A notice for those who, with Lewis Carroll, take "All non-X are Y" to say that there is a non-X."""
    subjects = dict.fromkeys(one.subject for one in statements if one.universal)
    assumed = [Statement("I", side, side) for side in subjects if [m for _, m in facts_of(side)] == [False]]
    if not assumed or _harmless(assumed, statements, question):
        return None
    needed = next(([one] for one in assumed[:10] if not _harmless([one], statements, question)), assumed[:10])
    return (
        "A complement may be empty, and the answer depends on that. "
        f"If it has members, add {' and '.join(quoted(str(one)) for one in needed)}"
    )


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
    return f"{listed} {'occurs' if len(lone) == 1 else 'occur'} only once."
