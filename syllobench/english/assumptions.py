"""What a reader takes for granted and the solver does not. It matters only where it changes the answer."""

from collections.abc import Callable, Sequence

from ..errors import UsageError
from ..logic import Statement, facts_of, terms_of
from .terms import EVERYTHING, quoted

Question = Callable[[tuple[Statement, ...]], object]
"""Gives the answer that is wanted of some statements, or None if it cannot be asked of them."""


def harmless(
    assumed: Sequence[Statement], statements: Sequence[Statement], question: Question | None
) -> bool:
    """Whether the answer stands with these as further premises."""
    return question is not None and question((*assumed, *statements)) == question(tuple(statements))


def refuse_everything(statements: Sequence[Statement], question: Question | None) -> None:
    """To the solver "things" is one term among others, and to a reader it covers them all."""
    terms = terms_of(statements)
    for whole in (term for term in terms if term.lower() in EVERYTHING):
        covered = [Statement("A", term, whole) for term in terms if term != whole]
        if any(one.compound for one in statements) or not harmless(covered, statements, question):
            raise UsageError(
                f"{quoted(whole)} covers everything, which may change the answer. Name one kind of thing."
            )


def unsaid_members(statements: Sequence[Statement], question: Question) -> str | None:
    """A notice for those who, with Lewis Carroll, take "All non-X are Y" to say that there is a non-X."""
    subjects = dict.fromkeys(one.subject for one in statements if one.universal)
    assumed = [Statement("I", side, side) for side in subjects if [m for _, m in facts_of(side)] == [False]]
    if not assumed or harmless(assumed, statements, question):
        return None
    needed = next(([one] for one in assumed[:10] if not harmless([one], statements, question)), assumed[:10])
    return (
        "A complement may be empty, and the answer depends on that. "
        f"If it has members, add {' and '.join(quoted(str(one)) for one in needed)}"
    )
